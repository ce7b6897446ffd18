//! The bends of real lenses, and their inverses by Newton's method.

use any3d_device::math::{fma, polynomial};
use any3d_device::rolled;

/// A step this small, relative to one or to the value, ends a search.
const SETTLED: f32 = 1e-6;

/// OpenCV's rational, tangential and thin-prism distortion of the plane z = 1.
pub(super) struct Rational {
    pub radial: [f32; 6],
    pub tangential: [f32; 2],
    pub prism: [f32; 4],
}

impl Rational {
    /// The numerator and the denominator of the radial factor.
    #[inline(always)]
    fn radial_parts(&self, square: f32) -> (f32, f32) {
        let [k1, k2, k3, k4, k5, k6] = self.radial;
        (polynomial([1.0, k1, k2, k3], square), polynomial([1.0, k4, k5, k6], square))
    }

    /// The distorted point, and the radial factor.
    #[inline(always)]
    pub fn apply(&self, [x, y]: [f32; 2]) -> ([f32; 2], f32) {
        let ([p1, p2], [s1, s2, s3, s4], square) = (self.tangential, self.prism, fma(x, x, y * y));
        let (above, below) = self.radial_parts(square);
        let factor = above / below;
        let stretch = factor + 2.0 * fma(p1, y, p2 * x);
        let shift = [square * fma(s2, square, p2 + s1), square * fma(s4, square, p1 + s3)];
        ([fma(stretch, x, shift[0]), fma(stretch, y, shift[1])], factor)
    }

    /// The point that distorts to `target`, if a few steps find it.
    #[inline(always)]
    pub fn invert(&self, target: [f32; 2]) -> Option<[f32; 2]> {
        let ([k1, k2, k3, k4, k5, k6], [p1, p2], [s1, s2, s3, s4]) =
            (self.radial, self.tangential, self.prism);
        let [mut x, mut y] = target;
        for _ in rolled(5) {
            let ((image, factor), square) = (self.apply([x, y]), fma(x, x, y * y));
            let slope = |a, b, c| polynomial([a, 2.0 * b, 3.0 * c], square);
            let growth = 2.0 * (slope(k1, k2, k3) - factor * slope(k4, k5, k6)) / self.radial_parts(square).1;
            let stretch = factor + 2.0 * fma(p1, y, p2 * x);
            let stretch_by = [fma(growth, x, 2.0 * p2), fma(growth, y, 2.0 * p1)];
            let shift_by = [2.0 * fma(2.0 * s2, square, p2 + s1), 2.0 * fma(2.0 * s4, square, p1 + s3)];
            let (xx, xy) = (stretch + x * (stretch_by[0] + shift_by[0]), x * stretch_by[1] + y * shift_by[0]);
            let (yx, yy) = (y * stretch_by[0] + x * shift_by[1], stretch + y * (stretch_by[1] + shift_by[1]));
            let (determinant, miss) = (xx * yy - xy * yx, [image[0] - target[0], image[1] - target[1]]);
            if factor <= 0.0 || determinant.abs() < SETTLED {
                return None;
            }
            let step =
                [(miss[0] * yy - miss[1] * xy) / determinant, (miss[1] * xx - miss[0] * yx) / determinant];
            (x, y) = (x - step[0], y - step[1]);
            if step[0].abs() < SETTLED && step[1].abs() < SETTLED {
                return Some([x, y]);
            }
        }
        None
    }
}

/// OpenCV's fisheye: the distance from the centre at an angle, and its derivative.
#[inline(always)]
pub(super) fn fisheye([k1, k2, k3, k4, ..]: [f32; 6], angle: f32) -> (f32, f32) {
    let slope = polynomial([1.0, 3.0 * k1, 5.0 * k2, 7.0 * k3, 9.0 * k4], angle * angle);
    (angle * polynomial([1.0, k1, k2, k3, k4], angle * angle), slope)
}

/// A polynomial's value and derivative.
#[inline(always)]
pub(super) fn quintic(terms: [f32; 6], x: f32) -> (f32, f32) {
    let [_, a, b, c, d, e] = terms;
    (polynomial(terms, x), polynomial([a, 2.0 * b, 3.0 * c, 4.0 * d, 5.0 * e], x))
}

/// Where a function, which also gives its derivative, reaches `target`.
#[inline(always)]
pub(super) fn solve(function: impl Fn(f32) -> (f32, f32), target: f32, mut x: f32) -> Option<f32> {
    for _ in rolled(20) {
        let (value, slope) = function(x);
        let step = (value - target) / slope;
        x -= step;
        if step.abs() < SETTLED * x.abs().max(1.0) {
            return Some(x);
        }
    }
    None
}
