//! Where a pixel's ray meets a surfel.
//!
//! Blending knows only the depth of each surfel's centre, which would turn a slanted surface into steps.

use super::vector::{Vector, combination, cross, difference, dot};
use crate::formats::{Camera, SplatCloud};

/// A surfel's opacity is below 1/255 past this square of standard deviations.
const REACH_SQUARED: f64 = 11.1;

/// The bits of the float that stands for surfel 0. The next 2^29 are ordinary small numbers too.
const FIRST_LABEL: u32 = 0x2000_0000;

pub(super) struct Disc {
    centre: [f32; 3],
    /// One standard deviation along each axis.
    axes: [[f32; 3]; 2],
}

/// A colour by which to tell surfels apart.
pub(super) fn label(surfel: usize) -> f32 {
    f32::from_bits(FIRST_LABEL + surfel as u32)
}

pub(super) fn labelled(discs: &[Disc], label: f32) -> Option<&Disc> {
    discs.get(label.to_bits().checked_sub(FIRST_LABEL)? as usize)
}

impl Disc {
    pub fn of(cloud: &SplatCloud, surfel: usize) -> Self {
        let [w, x, y, z] = cloud.quats[surfel].map(f64::from);
        let first = [w * w + x * x - y * y - z * z, 2.0 * (x * y + w * z), 2.0 * (x * z - w * y)];
        let second = [2.0 * (x * y - w * z), w * w - x * x + y * y - z * z, 2.0 * (y * z + w * x)];
        let scaled = |axis: Vector, nth: usize| {
            let scale = f64::from(cloud.log_scales[surfel][nth]).exp() / (w * w + x * x + y * y + z * z);
            axis.map(|part| (part * scale) as f32)
        };
        Self { centre: cloud.means[surfel], axes: [scaled(first, 0), scaled(second, 1)] }
    }

    /// The depth at which `ray`, which is one long in depth, meets the disc. A ray that misses it, as at the
    /// blurred edge of one that is seen from the side, gets the depth of the centre.
    pub fn depth(&self, camera: &Camera, eye: Vector, ray: Vector) -> f32 {
        let [first, second] = self.axes.map(|axis| axis.map(f64::from));
        let to_centre = difference(self.centre.map(f64::from), eye);
        let normal = cross(first, second);
        let depth = dot(normal, to_centre) / dot(normal, ray);
        let offset = combination([depth, -1.0], [ray, to_centre]);
        let [u, v] = [first, second].map(|axis| dot(offset, axis) / dot(axis, axis));
        let [x, y, z, _] = camera.pose[2];
        (if depth > 0.0 && u * u + v * v <= REACH_SQUARED { depth } else { dot([x, y, z], to_centre) }) as f32
    }
}

/// The world's ray through the middle of a pixel, one long in depth.
pub(super) fn ray(camera: &Camera, pixel: usize) -> Vector {
    let width = camera.size[0] as usize;
    let slope = |axis: usize, at: usize| (at as f64 + 0.5 - camera.centre[axis]) / camera.focal[axis];
    combination(
        [slope(0, pixel % width), slope(1, pixel / width), 1.0],
        camera.pose.map(|[x, y, z, _]| [x, y, z]),
    )
}
