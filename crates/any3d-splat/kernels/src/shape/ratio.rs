//! The ratio of the squared lengths of two affine vectors, in the fewest operations that lose no precision.
//!
//! Expanding the squares would cancel for thin splats. Instead each vector is turned, by Gram and Schmidt, until its
//! first part alone depends on x, and its third on neither coordinate.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{fast_recip, fast_rsqrt, fma};

use super::quadric::Affine;

/// The first part's three terms, the second's two, and the third's square.
type Triangle = [f32; 6];

#[inline(always)]
fn triangle([base, across, down]: Affine) -> Triangle {
    // The filler keeps a vector of zeros from giving NaN.
    let unit = |vector: Vec3| vector * fast_rsqrt(vector.dot(vector) + f32::MIN_POSITIVE);
    let first = unit(across);
    let (x, xy, x0) = (first.dot(across), first.dot(down), first.dot(base));
    let (down, base) = (down.plus_scaled(first, -xy), base.plus_scaled(first, -x0));
    let second = unit(down);
    let rest = base.plus_scaled(second, -second.dot(base));
    [x, xy, x0, second.dot(down), second.dot(base), rest.dot(rest)]
}

#[inline(always)]
fn square([xx, xy, x0, yy, y0, rest]: Triangle, x: f32, y: f32) -> f32 {
    let (first, second) = (fma(xx, x, fma(xy, y, x0)), fma(yy, y, y0));
    fma(first, first, fma(second, second, rest))
}

pub(super) struct Ratio([Triangle; 2]);

impl Ratio {
    /// The size of [`Self::to_floats`].
    pub const FLOATS: usize = 11;

    /// The values of `above` lie in a plane through zero.
    #[inline(always)]
    pub fn new(above: Affine, below: Affine) -> Self {
        Self([triangle(above), triangle(below)])
    }

    #[inline(always)]
    pub fn to_floats(&self) -> [f32; Self::FLOATS] {
        let [[a, b, c, d, e, _], [f, g, h, i, j, k]] = self.0;
        [a, b, c, d, e, f, g, h, i, j, k]
    }

    #[inline(always)]
    pub fn from_floats([a, b, c, d, e, f, g, h, i, j, k]: [f32; Self::FLOATS]) -> Self {
        Self([[a, b, c, d, e, -0.0], [f, g, h, i, j, k]])
    }

    /// `constant` less the ratio.
    #[inline(always)]
    pub fn taken_from(&self, constant: f32, x: f32, y: f32) -> f32 {
        fma(-square(self.0[0], x, y), fast_recip(square(self.0[1], x, y)), constant)
    }

    /// Both vectors' inner products of two of their parts, with coordinates that count from a point.
    #[inline(always)]
    pub fn dots(&self, [x, y]: [f32; 2], i: usize, j: usize) -> (f32, f32) {
        let dot = |[xx, xy, x0, yy, y0, rest]: Triangle| {
            let parts = [
                vec3(fma(xx, x, fma(xy, y, x0)), fma(yy, y, y0), 0.0),
                vec3(xx, 0.0, 0.0),
                vec3(xy, yy, 0.0),
            ];
            let first = fma(parts[i].x, parts[j].x, if i + j == 0 { rest } else { -0.0 });
            if i == 1 || j == 1 { first } else { fma(parts[i].y, parts[j].y, first) }
        };
        (dot(self.0[0]), dot(self.0[1]))
    }
}
