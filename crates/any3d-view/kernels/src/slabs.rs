//! A ray against the planes of a lattice.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::fast_max;

#[derive(Clone, Copy)]
pub(crate) struct Slabs {
    pub origin: Vec3,
    pub direction: Vec3,
    inverse: Vec3,
}

/// The smaller of two numbers, neither of which is NaN.
#[inline(always)]
pub(crate) fn fast_min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(crate) fn least(vector: Vec3) -> f32 {
    fast_min(fast_min(vector.x, vector.y), vector.z)
}

#[inline(always)]
pub(crate) fn greatest(vector: Vec3) -> f32 {
    fast_max(fast_max(vector.x, vector.y), vector.z)
}

/// A vector from a function of the axis.
#[inline(always)]
pub(crate) fn by_axis(part: impl Fn(usize) -> f32) -> Vec3 {
    vec3(part(0), part(1), part(2))
}

impl Slabs {
    #[inline(always)]
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        // A finite reciprocal makes no NaN for a ray that lies in a plane.
        let inverse = |part: f32| 1.0 / if part.abs() < 1e-30 { 1e-30 } else { part };
        Self { origin, direction, inverse: by_axis(|axis| inverse(direction.to_array()[axis])) }
    }

    #[inline(always)]
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin.plus_scaled(self.direction, distance)
    }

    #[inline(always)]
    pub fn rises(&self, axis: usize) -> bool {
        self.inverse.to_array()[axis] > 0.0
    }

    /// Along each axis, where the ray leaves the space between two corners.
    #[inline(always)]
    pub fn exits(&self, low: Vec3, high: Vec3) -> Vec3 {
        let (low, high) = ((low - self.origin).times(self.inverse), (high - self.origin).times(self.inverse));
        vec3(fast_max(low.x, high.x), fast_max(low.y, high.y), fast_max(low.z, high.z))
    }

    /// The same for where it enters.
    #[inline(always)]
    pub fn entries(&self, low: Vec3, high: Vec3) -> Vec3 {
        let (low, high) = ((low - self.origin).times(self.inverse), (high - self.origin).times(self.inverse));
        vec3(fast_min(low.x, high.x), fast_min(low.y, high.y), fast_min(low.z, high.z))
    }
}
