//! From SPZ's axes to a PLY's, and back: each way negates the same ones.

use crate::splat::{SplatCloud, terms};

/// Signs for x, y and z, and what they do to rotations and harmonics.
pub(super) struct Flip {
    axes: [f32; 3],
    terms: [f32; terms(SplatCloud::MAX_DEGREE)],
}

impl Flip {
    /// SPZ has y up and z back, where a PLY has y down and z forward.
    pub const USUAL: [f32; 3] = [1.0, -1.0, -1.0];

    pub fn new(axes: [f32; 3]) -> Self {
        let [x, y, z] = axes;
        let sign = |term: usize| {
            let degree = term.isqrt() as i32;
            let order = term as i32 - degree * (degree + 1);
            // A negative order is a sine of the angle about z, and the others are cosines.
            x.powi(order) * z.powi(degree + order) * if order < 0 { x * y } else { 1.0 }
        };
        Self { axes, terms: std::array::from_fn(sign) }
    }

    pub fn mean(&self, mean: [f32; 3]) -> [f32; 3] {
        [0, 1, 2].map(|axis| mean[axis] * self.axes[axis])
    }

    pub fn quat(&self, [w, i, j, k]: [f32; 4]) -> [f32; 4] {
        let [x, y, z] = self.axes;
        [w, i * y * z, j * x * z, k * x * y]
    }

    pub fn term(&self, nth: usize, term: [f32; 3]) -> [f32; 3] {
        term.map(|channel| channel * self.terms[nth])
    }
}
