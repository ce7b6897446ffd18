//! The options that say from where `any3d render` looks.

use std::path::PathBuf;

use crate::cli::content::read_capture;
use crate::cli::parse::{finite, triple};
use crate::formats::{Camera, Lens};
use crate::view::{Framing, Viewpoint};

const DEFAULT_SIZE: [u32; 2] = [1280, 720];
const MAX_SIDE: u32 = 16384;

#[derive(clap::Args)]
#[command(next_help_heading = "Camera")]
pub(super) struct CameraChoice {
    /// The picture's width and height [default: 1280x720, or a capture's own]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,
    /// The vertical field of view [default: 50]
    #[arg(long, value_name = "DEGREES", value_parser = |text: &str| angle(text, 0.1, 179.0))]
    fov: Option<f64>,
    /// How far to go round the scene from its front, to the right [default: 0]
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true, value_parser = finite)]
    azimuth: Option<f64>,
    /// How far to rise above the horizon [default: 15]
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
    up: Option<[f64; 3]>,
    /// Write N numbered frames, once round the target
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    orbit: Option<u32>,
    /// Write a numbered frame for each camera of a capture, without its distortion
    #[arg(long, value_name = "CAPTURE", conflicts_with_all = ["fov", "azimuth", "elevation", "eye", "target", "up", "orbit"])]
    cameras: Option<PathBuf>,
}

impl CameraChoice {
    pub fn has_numbered_frames(&self) -> bool {
        self.orbit.is_some() || self.cameras.is_some()
    }

    /// The camera of each frame. `frame` finds the view that the options leave open.
    pub fn cameras(&self, frame: impl FnOnce(&Framing) -> Viewpoint) -> crate::Result<Vec<Camera>> {
        if let Some(path) = &self.cameras {
            let cameras = read_capture(path)?.views.into_iter().map(|view| view.camera);
            let cameras =
                Vec::from_iter(cameras.map(|camera| camera.resized(self.size.unwrap_or(camera.size))));
            if cameras.iter().any(|camera| camera.lens != Lens::Pinhole) {
                eprintln!("warning: {}: the frames leave out the distortion of its lenses", path.display());
            }
            return Ok(cameras);
        }
        let mut framing = Framing::new(self.size.unwrap_or(DEFAULT_SIZE));
        framing.up = self.up;
        framing.fov = self.fov.unwrap_or(framing.fov);
        framing.azimuth = self.azimuth.unwrap_or(framing.azimuth);
        framing.elevation = self.elevation.unwrap_or(framing.elevation);

        let mut view = frame(&framing);
        if let Some(target) = self.target {
            view.eye = [0, 1, 2].map(|axis| view.eye[axis] - view.target[axis] + target[axis]);
            view.target = target;
        }
        view.eye = self.eye.unwrap_or(view.eye);
        let frames = self.orbit.unwrap_or(1);
        (0..frames).map(|nth| view.orbited(360.0 * f64::from(nth) / f64::from(frames)).camera()).collect()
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
