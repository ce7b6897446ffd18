//! Exponentials, logarithms and angles, made of IEEE operations so that they give the same bits everywhere.
//!
//! Each narrows its argument to a short interval and sums a Taylor series there, within 3e-7 relatively.

use core::f32::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2};

use super::{floor, fma};
use crate::unroll;

/// The polynomial with these coefficients, lowest first.
#[inline(always)]
pub fn polynomial<const N: usize>(coefficients: [f32; N], x: f32) -> f32 {
    let mut sum = coefficients[N - 1];
    unroll::<N>(
        #[inline(always)]
        |step| {
            if step > 0 {
                sum = fma(sum, x, coefficients[N - 1 - step]);
            }
        },
    );
    sum
}

/// What rounding to `f32` takes from a constant.
const fn remainder(exact: f64) -> f32 {
    (exact - exact as f32 as f64) as f32
}

/// e^x for `x` within ln(2) / 2 of zero.
#[inline(always)]
pub(crate) fn exp_near_zero(x: f32) -> f32 {
    polynomial([1.0, 1.0, 0.5, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0], x)
}

/// e to the power `x`.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    let x = x.clamp(-105.0, 89.0);
    let twos = floor(fma(x, LOG2_E, 0.5));
    let rest = fma(twos, -const { remainder(core::f64::consts::LN_2) }, fma(twos, -LN_2, x));
    // Two factors reach the denormals and infinity, which one exponent cannot.
    let power = |exponent: i32| f32::from_bits(((exponent + 127) as u32) << 23);
    let half = twos as i32 >> 1;
    exp_near_zero(rest) * power(half) * power(twos as i32 - half)
}

/// The natural logarithm.
#[inline(always)]
pub fn ln(x: f32) -> f32 {
    let (normal, bias) = if x < f32::MIN_POSITIVE { (x * (1 << 24) as f32, 24) } else { (x, 0) };
    let twos = (normal.to_bits().wrapping_sub((SQRT_2 / 2.0).to_bits()) as i32) >> 23;
    let near_one = f32::from_bits(normal.to_bits().wrapping_sub((twos as u32) << 23));
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    let series = ratio * polynomial([2.0, 2.0 / 3.0, 2.0 / 5.0, 2.0 / 7.0, 2.0 / 9.0], ratio * ratio);
    match x {
        0.0 => f32::NEG_INFINITY,
        f32::INFINITY => x,
        _ if x > 0.0 => fma((twos - bias) as f32, LN_2, series),
        _ => f32::NAN,
    }
}

/// The angle of the finite point (`x`, `y`), from -pi to pi. The origin's is zero.
#[inline(always)]
pub fn atan2(y: f32, x: f32) -> f32 {
    let is_steep = y.abs() > x.abs();
    let (short, long) = if is_steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    let slope = if long == 0.0 { 0.0 } else { short / long };
    let (start, rest) =
        if slope > SQRT_2 - 1.0 { (FRAC_PI_4, (slope - 1.0) / (slope + 1.0)) } else { (0.0, slope) };
    let terms = [1.0, -1.0 / 3.0, 1.0 / 5.0, -1.0 / 7.0, 1.0 / 9.0, -1.0 / 11.0, 1.0 / 13.0, -1.0 / 15.0];
    let angle = fma(rest, polynomial(terms, rest * rest), start);
    let angle = if is_steep { FRAC_PI_2 - angle } else { angle };
    (if x < 0.0 { PI - angle } else { angle }).copysign(y)
}

/// The sine and the cosine. Up to an angle of 1000 each is within 3e-7 absolutely.
#[inline(always)]
pub fn sin_cos(angle: f32) -> (f32, f32) {
    let quarters = floor(fma(angle, FRAC_2_PI, 0.5));
    let rest = fma(quarters, -FRAC_PI_2, angle);
    let rest = fma(quarters, -const { remainder(core::f64::consts::FRAC_PI_2) }, rest);
    let sin = rest * polynomial([1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0], rest * rest);
    let cos = polynomial([1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0], rest * rest);
    let (sin, cos) = if quarters as i32 & 1 == 0 { (sin, cos) } else { (cos, -sin) };
    if quarters as i32 & 2 == 0 { (sin, cos) } else { (-sin, -cos) }
}
