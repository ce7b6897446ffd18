//! A camera as a person describes it.

use super::Pinhole;
use super::vector::{Vector, combination, cross, difference, dot, unit, upright_axes};
use crate::Result;
use crate::formats::Camera;
use crate::runtime::Error;

/// An upright pinhole camera that looks at a point. [`Framing`](super::Framing) finds a good one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Viewpoint {
    /// Where the camera is.
    pub eye: [f64; 3],
    /// What lies in the middle of the picture.
    pub target: [f64; 3],
    /// Which way is up, of any length.
    pub up: [f64; 3],
    /// The vertical field of view in degrees, between 0 and 180.
    pub fov: f64,
    /// The picture's width and height.
    pub size: [u32; 2],
}

impl Viewpoint {
    /// A view from `eye` to `target`.
    pub fn new(eye: [f64; 3], target: [f64; 3], up: [f64; 3], fov: f64, size: [u32; 2]) -> Self {
        Self { eye, target, up, fov, size }
    }

    /// The view after the eye has gone round the target by so many degrees, to its right.
    pub fn orbited(self, degrees: f64) -> Self {
        let (up, arm) = (unit(self.up).unwrap_or(self.up), difference(self.eye, self.target));
        let (sin, cos) = degrees.to_radians().sin_cos();
        let weights = [1.0, cos, sin, (1.0 - cos) * dot(up, arm)];
        Self { eye: combination(weights, [self.target, arm, cross(up, arm), up]), ..self }
    }

    /// The camera for a [`Frame`](super::Frame).
    pub fn pinhole(&self) -> Result<Pinhole> {
        self.camera().map(|camera| Pinhole::new(camera.pose, camera.size, camera.focal, camera.centre))
    }

    /// The camera, with square pixels. It may look straight up or down.
    pub fn camera(&self) -> Result<Camera> {
        let up = unit(self.up).ok_or_else(|| Error::argument("up", "must be finite and not zero"))?;
        let forward = unit(difference(self.target, self.eye))
            .ok_or_else(|| Error::argument("eye", "and `target` must be finite, and differ"))?;
        if !(self.fov > 0.0 && self.fov < 180.0) {
            return Err(
                Error::argument("fov", format!("must lie between 0 and 180, not {}", self.fov)).into()
            );
        }
        let right = unit(cross(forward, up)).unwrap_or(upright_axes(up)[0]);
        let row = |axis: Vector| [axis[0], axis[1], axis[2], -dot(axis, self.eye)];
        let centre = self.size.map(|side| f64::from(side) / 2.0);
        let focal = centre[1] / (self.fov.to_radians() / 2.0).tan();
        Ok(Camera::pinhole([right, cross(forward, right), forward].map(row), self.size, [focal; 2], centre))
    }
}
