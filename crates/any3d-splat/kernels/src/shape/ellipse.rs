//! The footprints of 3DGS: Gaussians in the image's plane.

use core::f32::consts::{LN_2, LOG2_E};

use any3d_device::math::{fast_exp2, fast_log2, fast_recip, fma};
use any3d_device::{In, arguments, unroll};

use super::{Bounds, Form, HALF, MIN_EXPONENT, Ray, SIDE, SLACK, Shape, Sums, padded};

arguments! {
    /// A row's gradients are those of the centre, the conic and the opacity, and the two sums of sizes.
    pub struct Ellipses<'a> {
        /// In pixels.
        pub centres: In<'a, [f32; 2]>,
        /// The upper triangles of the inverse covariances.
        pub conics: In<'a, [f32; 3]>,
        /// The alpha at the centre.
        pub opacities: In<'a, f32>,
    }
}

/// A form is the centre, the three quadratic terms of the exponent, and its constant.
impl Shape for Ellipses<'_> {
    const REGISTERS: [u32; 2] = [80, 80];
    const FLOATS: [usize; 2] = [6; 2];
    const SUMS: usize = 6;
    const COLUMNS: usize = 8;

    type Frame = [f32; 2];

    #[inline(always)]
    fn rows(&self) -> usize {
        self.opacities.len()
    }

    #[inline(always)]
    fn frame(&self, _: u32, middle: [f32; 2]) -> [f32; 2] {
        middle
    }

    #[inline(always)]
    fn form(&self, row: usize, middle: &[f32; 2]) -> Form {
        let (centres, conics) = (self.centres.slice(row..row + 1), self.conics.slice(row..row + 1));
        let (opacity, centre, conic) = (self.opacities.get(row), centres.get(0), conics.get(0));
        let (x, y) = (centre[0] - middle[0], centre[1] - middle[1]);
        let (xx, xy, yy) = (-0.5 * LOG2_E * conic[0], -LOG2_E * conic[1], -0.5 * LOG2_E * conic[2]);
        padded([x, y, xx, xy, yy, fast_log2(opacity)])
    }

    /// The exponent is greatest on one of the two lines through the box's point nearest to the centre.
    #[inline(always)]
    fn may_reach(form: &Form, &Bounds { middle, reach }: &Bounds) -> bool {
        let [x, y, xx, xy, yy, ..] = *form;
        let hold = |axis: usize, at: f32| at.max(middle[axis] - reach[axis]).min(middle[axis] + reach[axis]);
        let (near_x, near_y) = (hold(0, x), hold(1, y));
        let best_y = hold(1, fma((x - near_x) * xy, fast_recip(2.0 * yy), y));
        let best_x = hold(0, fma((y - near_y) * xy, fast_recip(2.0 * xx), x));
        let at = |x, y| Self::exponent(form, [x, y, 0.0, 0.0]);
        at(near_x, best_y).max(at(best_x, near_y)) >= MIN_EXPONENT - SLACK
    }

    #[inline(always)]
    fn exponent(&[x, y, xx, xy, yy, constant, ..]: &Form, ray: Ray) -> f32 {
        let (x, y) = (x - ray[0], y - ray[1]);
        fma(fma(yy, y, xy * x), y, fma(xx * x, x, constant))
    }

    /// The pulls' moments about the centre, up to the second.
    #[inline(always)]
    fn sum_column(&[x, y, ..]: &Form, ray: impl Fn(usize) -> Ray, pulls: &[f32; SIDE]) -> Sums {
        let (mut sum, mut first, mut second) = (-0.0, -0.0, -0.0);
        unroll::<{ SIDE / 2 }>(|line| {
            let (offset, above, below) = (HALF - line as f32, pulls[line], pulls[SIDE - 1 - line]);
            sum += above + below;
            (first, second) =
                (fma(below - above, offset, first), fma(above + below, offset * offset, second));
        });
        let (x, down) = (x - ray(0)[0], fma(y, sum, -first));
        padded([sum, x * sum, down, x * x * sum, x * down, fma(y, down - first, second)])
    }

    #[inline(always)]
    fn sum_sizes(&[x, y, xx, xy, yy, ..]: &Form, column: f32, pulls: &[f32; SIDE]) -> [f32; 2] {
        let (x, mut sums) = (x - column, [0.0; 2]);
        unroll::<SIDE>(|line| {
            let (y, pull) = (y - (line as f32 - HALF), pulls[line].abs());
            sums = [
                fma(fma(xy, y, 2.0 * xx * x).abs(), pull, sums[0]),
                fma(fma(2.0 * yy, y, xy * x).abs(), pull, sums[1]),
            ];
        });
        sums.map(|sum| LN_2 * sum)
    }

    #[inline(always)]
    fn gradients(&self, _: usize, _: &[f32; 2], form: &Form, sums: &Sums, sizes: [f32; 2]) -> Sums {
        let ([_, _, xx, xy, yy, constant, ..], [sum, across, down, by_xx, by_xy, by_yy, ..]) = (*form, *sums);
        let (by_x, by_y) = (LN_2 * fma(2.0 * xx, across, xy * down), LN_2 * fma(2.0 * yy, down, xy * across));
        padded([
            by_x,
            by_y,
            -0.5 * by_xx,
            -by_xy,
            -0.5 * by_yy,
            sum * fast_exp2(-constant),
            sizes[0],
            sizes[1],
        ])
    }
}
