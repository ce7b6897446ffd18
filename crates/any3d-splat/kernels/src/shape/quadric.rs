//! Culls footprints whose squared distance is a ratio of two quadratics, as under a projective map.

use any3d_device::linear::Vec3;
use any3d_device::math::{fast_recip, fma, sqrt};

/// A vector that is affine in two coordinates: its value at zero, and its step along each.
pub(super) type Affine = [Vec3; 3];

#[inline(always)]
pub(super) fn evaluate([base, across, down]: Affine, x: f32, y: f32) -> Vec3 {
    base.plus_scaled(across, x).plus_scaled(down, y)
}

/// The same vector, with coordinates that count from `middle`.
#[inline(always)]
pub(super) fn centred(affine: Affine, [x, y]: [f32; 2]) -> Affine {
    [evaluate(affine, x, y), affine[1], affine[2]]
}

/// The least of `a t^2 + 2 b t + c` for `t` within `reach` of zero.
#[inline(always)]
fn least(a: f32, b: f32, c: f32, reach: f32) -> f32 {
    let t = if a * reach > b.abs() { b.abs() * fast_recip(a) } else { reach };
    fma(fma(a, t, -2.0 * b.abs()), t, c)
}

/// Whether `|above|^2 <= limit |below|^2` may hold for two affine vectors, with coordinates within the width and the
/// height of zero. `dots` gives both's inner products of two of their three parts. For NaN it does not hold.
#[inline(always)]
pub(super) fn may_hold(
    dots: impl Fn(usize, usize) -> (f32, f32),
    limit: f32,
    [width, height]: [f32; 2],
) -> bool {
    // Shrinking the squares makes up for the rounding of the sums, which cancel for thin splats.
    let term =
        |i: usize, j: usize| fma(-limit, dots(i, j).1, dots(i, j).0 * if i == j { 1.0 - 4e-6 } else { 1.0 });
    let (c, x, y, xx, xy, yy) = (term(0, 0), term(0, 1), term(0, 2), term(1, 1), term(1, 2), term(2, 2));
    let side = |at: f32| least(yy, fma(xy, at, y), fma(fma(xx, at, 2.0 * x), at, c), height);
    let end = |at: f32| least(xx, fma(xy, at, x), fma(fma(yy, at, 2.0 * y), at, c), width);
    let is_on_edge = side(-width).min(side(width)).min(end(-height)).min(end(height)) <= 0.0;

    // Else only a whole ellipse can lie within. Dividing by the trace keeps the products in range.
    let scale = fast_recip(xx + yy);
    let (x, y, xx, xy, yy) = (x * scale, y * scale, xx * scale, xy * scale, yy * scale);
    let determinant = fma(xx, yy, -xy * xy);
    let is_within = (fma(x, yy, -y * xy).abs() < width * determinant)
        & (fma(y, xx, -x * xy).abs() < height * determinant);
    (is_on_edge | is_within) & (limit >= 0.0)
}

/// The least and the greatest ratio of two affine functions over a ball around zero, whose squared radius is `limit`.
/// Each function is its slope and its constant. There are none if the second comes near zero.
#[inline(always)]
pub(super) fn outline(above: (Vec3, f32), below: (Vec3, f32), limit: f32) -> Option<[f32; 2]> {
    // Measured from the ratio at zero, the two terms of the size do not cancel.
    let middle = above.1 * fast_recip(below.1);
    let (slope, spread) = (above.0.plus_scaled(below.0, -middle), limit * below.0.dot(below.0));
    let scale = limit * fast_recip(fma(below.1, below.1, -spread));
    let offset = -slope.dot(below.0) * scale;
    let half = sqrt(fma(offset, offset, slope.dot(slope) * scale));
    (spread < 0.5 * below.1 * below.1 && half >= 0.0)
        .then_some([middle + offset - half, middle + offset + half])
}
