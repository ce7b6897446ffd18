//! The three instructions around the Newton steps of a correctly rounded division.
//!
//! `v_div_scale` moves the operands away from the ends of the range, and flags a quotient that is thereby scaled.
//! `v_div_fmas` makes the last step and undoes that scaling. `v_div_fixup` deals with special values.
//!
//! The guides' pseudocode cannot be taken to the letter, since it scales a flagged quotient in both directions and
//! undoes only one, by half the power. Three places follow the purpose that the guides state instead, and say so.

use super::float::Float;
use super::operation::{Lane, Operation, general, ternary};

macro_rules! division {
    ($table:ident, $float:ty, power $power:literal, huge $huge:literal, tiny $tiny:literal, lost $lost:literal) => {
        pub(super) fn $table(stem: &str) -> Option<Operation> {
            type F = $float;

            /// `value` is one of the two others.
            fn scale(value: F, denominator: F, numerator: F, _: Lane) -> (F, bool) {
                if numerator == 0.0 || denominator == 0.0 {
                    return (F::NAN, false);
                }
                let only =
                    |chosen: F, power| (if value == chosen { value.scaled(power) } else { value }, true);
                let is_below_normal = |value: F| value.abs() < F::MIN_POSITIVE;
                match (is_below_normal(denominator.recip()), is_below_normal(numerator / denominator)) {
                    _ if numerator.exponent() - denominator.exponent() >= $huge => only(denominator, $power),
                    _ if denominator.is_subnormal() => (value.scaled($power), false),
                    // The pseudocode scales up here, which would overflow.
                    (true, true) => only(denominator, -$power),
                    (true, false) => (value.scaled(-$power), false),
                    (false, true) => only(numerator, $power),
                    _ if numerator.exponent() <= $tiny => (value.scaled($power), false),
                    _ => (value, false),
                }
            }

            /// Rounds only once, even to a denormal.
            fn unscale(residual: F, reciprocal: F, quotient: F) -> F {
                let sum = residual.mul_add(reciprocal, quotient);
                // The pseudocode has one factor. A large quotient was scaled down, and a small one up.
                if quotient.abs() >= 1.0 {
                    return sum.scaled($power);
                }
                let rounded = sum.scaled(-$power);
                let dropped = sum - rounded.scaled($power);
                let was_tie = dropped.abs() == F::from_bits(1).scaled($power - 1);
                let error = f64::from(residual).mul_add(reciprocal.into(), (quotient - sum).into());
                match was_tie {
                    true if dropped > 0.0 && error > 0.0 => rounded.next_up(),
                    true if dropped < 0.0 && error < 0.0 => rounded.next_down(),
                    _ => rounded,
                }
            }

            fn fix_up(quotient: F, denominator: F, numerator: F) -> F {
                let is_special = |value: F| value == 0.0 || !value.is_finite();
                let magnitude = match () {
                    // The pseudocode lists IEEE's results for these.
                    _ if is_special(numerator) || is_special(denominator) => return numerator / denominator,
                    _ if numerator.exponent() - denominator.exponent() < -$lost => 0.0,
                    // The pseudocode tests the denominator again, but only the quotient can have overflowed.
                    _ if !quotient.is_finite() => F::INFINITY,
                    _ => quotient.abs(),
                };
                if numerator.is_sign_negative() == denominator.is_sign_negative() {
                    magnitude
                } else {
                    -magnitude
                }
            }

            Some(match stem {
                "div_scale" => general(scale).giving_mask(),
                "div_fmas" => general(|a: F, b, c, lane: Lane| {
                    (if lane.flag { unscale(a, b, c) } else { a.mul_add(b, c) }, false)
                })
                .taking_mask(),
                "div_fixup" => ternary(fix_up),
                _ => return None,
            })
        }
    };
}
division!(single, f32, power 64, huge 96, tiny 23, lost 150);
division!(double, f64, power 128, huge 768, tiny 53, lost 1075);
