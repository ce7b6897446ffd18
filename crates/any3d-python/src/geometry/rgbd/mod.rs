//! Images, RGB-D frames, laser scans, fusion and tracking.

mod files;
mod frame;
mod fusion;
mod raster;
mod scans;
mod tracking;

use any3d::cloud::Transform;
use any3d::image::{Bilateral, Intrinsics};
pub use files::{
    image_from_message, image_to_message, read_camera, read_depth, read_image, write_camera, write_image,
};
pub use frame::Frame;
pub use fusion::Tsdf;
use pyo3::prelude::*;
pub use raster::Raster;
pub use scans::Scans;
pub use tracking::{Alignment, Tracker};

use super::{Matrix, count};
use crate::error::Result;

/// A width, a height, fx, fy, cx and cy.
type Camera = (i64, i64, f64, f64, f64, f64);
/// A bilateral filter's radius, and its sigmas in value and in space.
type Smoothing = (i64, f64, f64);

fn intrinsics((width, height, fx, fy, cx, cy): Camera) -> Result<Intrinsics> {
    Ok(Intrinsics { width: count("width", width)?, height: count("height", height)?, fx, fy, cx, cy })
}

fn camera(Intrinsics { width, height, fx, fy, cx, cy }: Intrinsics) -> Camera {
    (width as i64, height as i64, fx, fy, cx, cy)
}

fn bilateral((radius, sigma_value, sigma_space): Smoothing) -> Result<Bilateral> {
    Ok(Bilateral { radius: count("radius", radius)?, sigma_value, sigma_space })
}

/// PrimeSense's camera, and the second Kinect's for depth and for colour.
#[pyfunction]
pub fn known_cameras() -> [Camera; 3] {
    [Intrinsics::PRIME_SENSE, Intrinsics::KINECT2_DEPTH, Intrinsics::KINECT2_COLOR].map(camera)
}

/// The map back.
#[pyfunction]
pub fn inverted(transform: Matrix) -> Result<Matrix> {
    Ok(Transform::from_matrix(transform)?.inverse()?.matrix())
}
