//! A camera: its pose, its intrinsics and its lens.

use std::array::from_fn;

use super::Lens;
use crate::Result;
use crate::error::bail;
use crate::image::checked_pixel_count;

/// Where a photo was taken from, and how its pixels map to rays.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// The rigid map from the world to the camera, by rows. x is right, y down and z forward.
    pub pose: [[f64; 4]; 3],
    /// The width and the height in pixels.
    pub size: [u32; 2],
    /// The focal length along x and y, in pixels.
    pub focal: [f64; 2],
    /// The principal point. The first pixel's centre is at (0.5, 0.5).
    pub centre: [f64; 2],
    /// How the lens bends rays.
    pub lens: Lens,
}

impl Camera {
    /// A camera with no distortion.
    pub fn pinhole(pose: [[f64; 4]; 3], size: [u32; 2], focal: [f64; 2], centre: [f64; 2]) -> Self {
        Self { pose, size, focal, centre, lens: Lens::Pinhole }
    }

    /// The camera's place in the world.
    pub fn position(&self) -> [f64; 3] {
        from_fn(|axis| -self.pose.iter().map(|row| row[axis] * row[3]).sum::<f64>())
    }

    /// The pixel coordinates of a point of the world, which may lie outside the image. `None` unless the
    /// point is in front of the camera.
    pub fn project(&self, point: [f64; 3]) -> Option<[f64; 2]> {
        let [x, y, z] = transformed(&self.pose, point);
        (z > 0.0).then(|| self.pixel_of([x / z, y / z]))
    }

    /// The same camera for a photo that was resized.
    pub fn resized(&self, size: [u32; 2]) -> Self {
        let scale = |pair: [f64; 2]| from_fn(|i| pair[i] * (f64::from(size[i]) / f64::from(self.size[i])));
        Self { size, focal: scale(self.focal), centre: scale(self.centre), ..*self }
    }

    /// Where the ray through (x, y, 1) lands.
    #[inline]
    pub(super) fn pixel_of(&self, ray: [f64; 2]) -> [f64; 2] {
        let bent = self.lens.distort(ray);
        from_fn(|i| bent[i] * self.focal[i] + self.centre[i])
    }

    pub(super) fn validate(&self) -> Result<()> {
        checked_pixel_count(self.size)?;
        if !self.focal.iter().all(|&focal| focal.is_normal() && focal > 0.0) {
            bail!(Invalid, "the focal length {:?} is not positive and finite", self.focal);
        }
        if !self.pixel_of([1e-3; 2]).iter().all(|value| value.is_finite()) {
            bail!(Invalid, "the principal point {:?} or the lens {:?} is not finite", self.centre, self.lens);
        }
        if !self.pose.as_flattened().iter().all(|value| value.is_finite()) {
            bail!(Invalid, "the pose is not finite, or has no rotation");
        }
        Ok(())
    }
}

pub(super) fn transformed(map: &[[f64; 4]; 3], [x, y, z]: [f64; 3]) -> [f64; 3] {
    map.map(|row| row[0] * x + row[1] * y + row[2] * z + row[3])
}
