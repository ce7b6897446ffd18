//! COLMAP's sparse models. `images` holds each photo's whole pose, so `rigs` and `frames` are not needed.

mod binary;
mod cameras;
mod layout;
mod text;

use std::path::Path;

pub(super) use layout::Model;

use super::finder::{self, Finder};
use super::{Camera, Capture, View, points};
use crate::Result;
use crate::error::{error, quoted};
use crate::io::has_suffix;

/// A photo that the model has placed.
struct Shot {
    name: String,
    camera: u32,
    pose: [[f64; 4]; 3],
}

impl Shot {
    /// From a quaternion of any length, w first, and a translation.
    fn new(name: &str, camera: u32, pose: [f64; 7]) -> Self {
        Self { name: finder::normalized(name), camera, pose: crate::rigid::from_quaternion(pose) }
    }
}

pub(super) fn read(model: &Model) -> Result<Capture> {
    let mut capture = Capture { warnings: model.warning.iter().cloned().collect(), ..Capture::default() };
    let posed = read_cameras(model, &mut capture.warnings)?;
    let mut finder = Finder::default();
    let (project, folder) = model.find_photos(&mut finder, &posed, &mut capture.warnings)?;
    let mut missing = Vec::new();
    for (name, camera) in posed {
        match finder.image(&folder, &name) {
            Some(photo) => capture.views.push(View::new(name, photo, camera)),
            None => missing.push(name),
        }
    }
    missing.sort();
    capture.warnings.extend(finder::skipped(&folder, &missing, capture.views.len()));
    finder.add_masks(&project, &mut capture);
    read_points(model, &mut capture)?;
    Ok(capture)
}

/// The name and the camera of each photo.
fn read_cameras(model: &Model, warnings: &mut Vec<String>) -> Result<Vec<(String, Camera)>> {
    let (cameras_path, images_path) = (model.required("cameras")?, model.required("images")?);
    let read = if is_binary(&cameras_path) { binary::cameras } else { text::cameras };
    let cameras = read(&cameras_path).map_err(|error| error.in_file(&cameras_path))?;
    let shots = read_shots(&images_path, warnings)?;
    if shots.is_empty() {
        return Err(error!(Invalid, "the model has no images").in_file(&images_path));
    }
    let posed = |shot: &Shot| {
        let lacking = || error!(Invalid, "camera {} is not in {}", shot.camera, cameras_path.display());
        let camera = Camera { pose: shot.pose, ..*cameras.get(&shot.camera).ok_or_else(lacking)? };
        camera.validate().map(|()| (shot.name.clone(), camera))
    };
    let blame = |shot: &Shot, error: crate::Error| error.at(format!("image {}", quoted(&shot.name)));
    shots.iter().map(|shot| posed(shot).map_err(|error| blame(shot, error).in_file(&images_path))).collect()
}

fn read_shots(path: &Path, warnings: &mut Vec<String>) -> Result<Vec<Shot>> {
    let shots = if is_binary(path) { binary::shots(path) } else { text::shots(path, warnings) };
    shots.map_err(|error| error.in_file(path))
}

pub(super) fn read_points(model: &Model, capture: &mut Capture) -> Result<()> {
    // Converters often leave an empty table beside the PLY file that holds the points.
    for path in model.files("points3D") {
        let read = if is_binary(&path) {
            binary::points
        } else if has_suffix(&path, ".ply") {
            points::read_ply
        } else {
            text::points
        };
        read(&path, capture).map_err(|error| error.in_file(&path))?;
        if !capture.points.is_empty() {
            break;
        }
    }
    Ok(())
}

fn is_binary(path: &Path) -> bool {
    has_suffix(path, ".bin")
}
