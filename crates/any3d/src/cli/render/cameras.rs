//! The options that say from where `any3d render` looks.

use std::path::PathBuf;

use crate::cli::content::read_capture;
use crate::cli::parse::{finite, triple};
use crate::formats::{Camera, Lens};
use crate::rendering::{Model, View};
use crate::view::{Framing, Viewpoint};

const DEFAULT_SIZE: [u32; 2] = [1280, 720];
const MAX_SIDE: u32 = 16384;

#[derive(clap::Args)]
#[command(next_help_heading = "Camera")]
pub(super) struct CameraChoice {
    /// The picture's width and height [default: 1280x720, or a capture's own]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,
    /// The vertical field of view [default: 30, or 50 for splats]
    #[arg(long, value_name = "DEGREES", value_parser = |text: &str| angle(text, 0.1, 179.0))]
    fov: Option<f64>,
    /// How far to go round the scene from its front, to the right [default: fitted, or 0 for splats]
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true, value_parser = finite)]
    azimuth: Option<f64>,
    /// How far to rise above the horizon [default: fitted, or 15 for splats]
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true, value_parser = |text: &str| angle(text, -90.0, 90.0))]
    elevation: Option<f64>,
    /// Where the camera is [default: where it sees the scene's subject]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point, conflicts_with_all = ["azimuth", "elevation"])]
    eye: Option<[f64; 3]>,
    /// What it looks at [default: the middle of the subject]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    target: Option<[f64; 3]>,
    /// Which way is up [default: as the file says, or 0,-1,0 for splats]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    pub up: Option<[f64; 3]>,
    /// Write N numbered frames, once round the target
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    orbit: Option<u32>,
    /// Write a numbered frame for each camera of a capture, without its distortion
    #[arg(long, value_name = "CAPTURE", conflicts_with_all = ["fov", "azimuth", "elevation", "eye", "target", "up", "orbit"])]
    cameras: Option<PathBuf>,
    /// Which of a glTF file's cameras to look through, from 0 [default: its first, unless an option moves the camera]
    #[arg(long, value_name = "N", conflicts_with_all = ["azimuth", "elevation", "eye", "target", "up", "cameras"])]
    pub camera: Option<usize>,
}

impl CameraChoice {
    pub fn has_numbered_frames(&self) -> bool {
        self.orbit.is_some() || self.cameras.is_some()
    }

    /// The camera of each frame. `frame` finds the view that the options leave open.
    pub fn cameras(&self, frame: impl FnOnce(&Framing) -> Viewpoint) -> crate::Result<Vec<Camera>> {
        if let Some(cameras) = self.of_capture()? {
            return Ok(cameras);
        }
        let view = frame(&self.framing(Framing::new(self.size())));
        self.frames(view).map(|view| view.camera()).collect()
    }

    /// Those of `--cameras`.
    pub fn of_capture(&self) -> crate::Result<Option<Vec<Camera>>> {
        let Some(path) = &self.cameras else { return Ok(None) };
        let cameras = read_capture(path)?.views.into_iter().map(|view| view.camera);
        let cameras = Vec::from_iter(cameras.map(|camera| camera.resized(self.size.unwrap_or(camera.size))));
        if cameras.iter().any(|camera| camera.lens != Lens::Pinhole) {
            eprintln!("warning: {}: the frames leave out the distortion of its lenses", path.display());
        }
        Ok(Some(cameras))
    }

    /// The view of each frame of a model, unless a capture gives them.
    pub fn views(&self, model: &Model) -> Result<Vec<View>, Box<dyn std::error::Error>> {
        let is_moved =
            self.azimuth.or(self.elevation).is_some() || self.eye.or(self.target).or(self.up).is_some();
        let own = model.own_views(self.size());
        let mut view = match (own.get(self.camera.unwrap_or(0)), self.camera) {
            (Some(&own), _) if !is_moved => own,
            (None, Some(number)) => {
                return Err(
                    format!("there is no camera {number}: there are {}, counted from 0", own.len()).into()
                );
            }
            _ if self.orbit.is_some() => {
                model.orbit_viewpoint(&self.framing(model.framing(self.size())?)).into()
            }
            _ => model.viewpoint(&self.framing(model.framing(self.size())?)).into(),
        };
        view.viewpoint.fov = self.fov.unwrap_or(view.viewpoint.fov);
        Ok(self.frames(view.viewpoint).map(|viewpoint| View { viewpoint, ..view }).collect())
    }

    fn size(&self) -> [u32; 2] {
        self.size.unwrap_or(DEFAULT_SIZE)
    }

    fn framing(&self, mut framing: Framing) -> Framing {
        framing.up = self.up.or(framing.up);
        framing.fov = self.fov.unwrap_or(framing.fov);
        framing.azimuth = self.azimuth.unwrap_or(framing.azimuth);
        framing.elevation = self.elevation.unwrap_or(framing.elevation);
        framing
    }

    fn frames(&self, mut view: Viewpoint) -> impl Iterator<Item = Viewpoint> {
        if let Some(target) = self.target {
            view.eye = [0, 1, 2].map(|axis| view.eye[axis] - view.target[axis] + target[axis]);
            view.target = target;
        }
        view.eye = self.eye.unwrap_or(view.eye);
        let frames = self.orbit.unwrap_or(1);
        (0..frames).map(move |nth| view.orbited(360.0 * f64::from(nth) / f64::from(frames)))
    }
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let (width, height) = text.split_once(['x', ',']).unwrap_or((text, text));
    let size = side(width).zip(side(height)).map(Into::into);
    size.ok_or_else(|| format!("give a width and a height from 1 to {MAX_SIDE}, as in 1920x1080"))
}

fn angle(text: &str, least: f64, most: f64) -> Result<f64, String> {
    let angle = Some(finite(text)?).filter(|angle| (least..=most).contains(angle));
    angle.ok_or_else(|| format!("give an angle from {least} to {most}"))
}

fn point(text: &str) -> Result<[f64; 3], String> {
    triple(text, finite)
}
