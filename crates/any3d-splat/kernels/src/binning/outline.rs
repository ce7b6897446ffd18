//! Where an ellipse of 3DGS lies within a cell, which for a long slanted one is far less than its box says.

use core::f32::consts::LN_2;

use any3d_device::math::{fast_log2, fast_recip, fast_rsqrt, fma};

use crate::MIN_ALPHA;

/// The offsets from the centre at which alpha counts, and a few more, so that rounding drops none.
pub(super) struct Outline {
    conic: [f32; 3],
    /// The conic's, rounded down.
    determinant: f32,
    /// The conic's value on the outline.
    limit: f32,
}

#[inline(always)]
fn root(square: f32) -> f32 {
    let square = square.max(1e-30);
    square * fast_rsqrt(square)
}

impl Outline {
    #[inline(always)]
    pub fn new(conic @ [a, b, c]: [f32; 3], opacity: f32) -> Self {
        let limit = fma(2.0 * LN_2, fast_log2(opacity * (1.0 / MIN_ALPHA)), 0.05);
        Self { conic, determinant: fma(a * c, 1.0 - 1e-5, -b * b).max(1e-30), limit }
    }

    /// The least and the greatest offset along an axis, among offsets along the other that lie in a strip.
    #[inline(always)]
    pub fn extent(&self, axis: usize, [low, high]: [f32; 2]) -> Option<[f32; 2]> {
        let (Self { conic, determinant, limit }, own, other) =
            (self, self.conic[2 * axis], self.conic[2 - 2 * axis]);
        // The whole ellipse reaches farthest at this offset along the other axis.
        let tip = -conic[1] * root(limit * fast_recip(other) * fast_recip(*determinant));
        let room = |at: f32| fma(-determinant * at, at, own * limit);
        let reach = |side: f32| {
            let at = (side * tip).max(low).min(high);
            fma(side, root(room(at)), -conic[1] * at) * fast_recip(own)
        };
        (room(0_f32.max(low).min(high)) >= 0.0).then_some([reach(-1.0), reach(1.0)])
    }
}
