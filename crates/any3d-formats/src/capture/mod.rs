//! Captures: photos with their cameras, from COLMAP models and `transforms.json` files.

mod camera;
mod colmap;
mod finder;
mod lens;
mod photo;
mod points;
mod read;
mod transforms;

use std::path::PathBuf;

pub use camera::Camera;
pub use lens::Lens;
pub use photo::Photo;
pub use read::read_capture;

/// Posed photos of a scene, and points on its surfaces.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Capture {
    /// [`read_capture`] sorts these by the bytes of their names.
    pub views: Vec<View>,
    /// Positions in the cameras' world. There may be none.
    pub points: Vec<[f64; 3]>,
    /// The colour of each point.
    pub colors: Vec<[u8; 3]>,
    /// What was skipped or chosen while reading, one line each, to be shown to the user.
    pub warnings: Vec<String>,
}

/// One photo's file and camera. [`View::load`] gives its pixels.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// The photo's name in the model, with `/` between folders.
    pub name: String,
    /// The photo's file.
    pub photo: PathBuf,
    /// An image that is black where the photo must not count.
    pub mask: Option<PathBuf>,
    /// The camera as the model states it. The photo's file may have another resolution.
    pub camera: Camera,
    /// Whether the view is for evaluation, if the capture has a split of its own.
    pub is_held_out: Option<bool>,
}

impl Capture {
    /// A capture of these views, in this order, with no points.
    pub fn new(views: Vec<View>) -> Self {
        Self { views, ..Self::default() }
    }

    /// Adds a point, unless it is not finite.
    fn add_point(&mut self, point: [f64; 3], color: [u8; 3]) {
        if point.iter().all(|coordinate| coordinate.is_finite()) {
            self.points.push(point);
            self.colors.push(color);
        }
    }
}

impl View {
    /// A view with no mask, outside any split.
    pub fn new(name: impl Into<String>, photo: impl Into<PathBuf>, camera: Camera) -> Self {
        Self { name: name.into(), photo: photo.into(), mask: None, camera, is_held_out: None }
    }
}
