//! Operations on floats, and conversions.

use std::f64::consts::TAU;

use super::division;
use super::operation::{Operation, Value, binary, ternary, unary};
use crate::operand::Type;

/// What the hardware does with a float, where the standard library differs or has nothing.
pub(crate) trait Float: Value {
    /// The biased exponent.
    fn exponent(self) -> i32;
    /// A denormal becomes a zero of its sign.
    fn flushed(self) -> Self;
    /// Ignores a NaN, and takes -0 to be less than +0.
    fn min_number(self, other: Self) -> Self;
    fn max_number(self, other: Self) -> Self;
    /// As `min_number` or `max_number`, unless either is a signalling NaN.
    fn unless_signalling(self, other: Self, result: Self) -> Self;
    /// A fraction from a half to one and a power of two, or itself and zero if there are none.
    fn split(self) -> (Self, i32);
    /// Multiplies by a power of two, rounding once.
    fn scaled(self, power: i32) -> Self;
}

macro_rules! float {
    ($table:ident, $float:ident, $bits:ty) => {
        impl Float for $float {
            #[inline(always)]
            fn exponent(self) -> i32 {
                (self.abs().to_bits() >> (Self::MANTISSA_DIGITS - 1)) as i32
            }

            #[inline(always)]
            fn flushed(self) -> Self {
                if self.exponent() == 0 { Self::copysign(0.0, self) } else { self }
            }

            #[inline(always)]
            fn min_number(self, other: Self) -> Self {
                if other.is_nan() | (self < other) | (self == other) & self.is_sign_negative() {
                    self
                } else {
                    other
                }
            }

            #[inline(always)]
            fn max_number(self, other: Self) -> Self {
                if other.is_nan() | (self > other) | (self == other) & self.is_sign_positive() {
                    self
                } else {
                    other
                }
            }

            #[inline(always)]
            fn unless_signalling(self, other: Self, result: Self) -> Self {
                let quiet = 1 << (Self::MANTISSA_DIGITS - 2);
                let or = |value: Self, otherwise| match value.is_nan() & (value.to_bits() & quiet == 0) {
                    true => Self::from_bits(value.to_bits() | quiet),
                    false => otherwise,
                };
                or(self, or(other, result))
            }

            fn split(self) -> (Self, i32) {
                if self == 0.0 || !self.is_finite() {
                    return (self, 0);
                }
                let boost = if self.is_subnormal() { 64 } else { 0 };
                let normal = self.scaled(boost);
                let mantissa = normal.to_bits() & ((1 << (Self::MANTISSA_DIGITS - 1)) - 1);
                let fraction = Self::from_bits(Self::to_bits(0.5) | mantissa).copysign(self);
                (fraction, normal.exponent() - Self::exponent(0.5) - boost)
            }

            #[inline]
            fn scaled(self, power: i32) -> Self {
                let bias = Self::MAX_EXP - 1;
                let two_to =
                    |power: i32| Self::from_bits(((power + bias) as $bits) << (Self::MANTISSA_DIGITS - 1));
                if (1 - bias..=bias).contains(&power) {
                    return self * two_to(power);
                }
                // The first product is normal and so exact.
                let (fraction, exponent) = self.split();
                let total = exponent.saturating_add(power).clamp(4 - 2 * bias, 2 * bias);
                fraction * two_to(total / 2) * two_to(total - total / 2)
            }
        }

        fn $table(stem: &str) -> Option<Operation> {
            type F = $float;
            #[inline(always)]
            fn min(a: F, b: F) -> F {
                a.unless_signalling(b, a.min_number(b))
            }
            #[inline(always)]
            fn max(a: F, b: F) -> F {
                a.unless_signalling(b, a.max_number(b))
            }
            fn minimum(a: F, b: F) -> F {
                if a.is_nan() || b.is_nan() { a + b } else { a.min_number(b) }
            }
            fn maximum(a: F, b: F) -> F {
                if a.is_nan() || b.is_nan() { a + b } else { a.max_number(b) }
            }
            fn median(a: F, b: F, c: F, min: fn(F, F) -> F) -> F {
                match a.max_number(b).max_number(c) {
                    _ if a.is_nan() || b.is_nan() || c.is_nan() => min(min(a, b), c),
                    greatest if greatest == a => b.max_number(c),
                    greatest if greatest == b => a.max_number(c),
                    _ => a.max_number(b),
                }
            }
            Some(match stem {
                "add" => binary(|a: F, b: F| a + b),
                "sub" => binary(|a: F, b: F| a - b),
                "subrev" => binary(|a: F, b: F| b - a),
                "mul" => binary(|a: F, b: F| a * b),
                "mul_legacy" | "mul_dx9_zero" => {
                    binary(|a: F, b: F| if a == 0.0 || b == 0.0 { 0.0 } else { a * b })
                }
                "fma" | "fmac" | "fmaak" | "fmamk" => ternary(F::mul_add),
                "floor" => unary(F::floor),
                "ceil" => unary(F::ceil),
                "trunc" => unary(F::trunc),
                "rndne" => unary(F::round_ties_even),
                "fract" => unary(|a: F| minimum(a - a.floor(), F::next_down(1.0))),
                "ldexp" => binary(F::scaled),
                "frexp_mant" => unary(|a: F| a.split().0),
                "frexp_exp_i32" => unary(|a: F| a.split().1),
                "min" => binary(min),
                "max" => binary(max),
                "min3" => ternary(|a, b, c| min(min(a, b), c)),
                "max3" => ternary(|a, b, c| max(max(a, b), c)),
                "minmax" => ternary(|a, b, c| max(min(a, b), c)),
                "maxmin" => ternary(|a, b, c| min(max(a, b), c)),
                "med3" => ternary(|a, b, c| median(a, b, c, min)),
                "min_num" => binary(F::min_number),
                "max_num" => binary(F::max_number),
                "min3_num" => ternary(|a: F, b, c| a.min_number(b).min_number(c)),
                "max3_num" => ternary(|a: F, b, c| a.max_number(b).max_number(c)),
                "minmax_num" => ternary(|a: F, b, c| a.min_number(b).max_number(c)),
                "maxmin_num" => ternary(|a: F, b, c| a.max_number(b).min_number(c)),
                "med3_num" => ternary(|a, b, c| median(a, b, c, F::min_number)),
                "minimum" => binary(minimum),
                "maximum" => binary(maximum),
                "minimummaximum" => ternary(|a, b, c| maximum(minimum(a, b), c)),
                "maximumminimum" => ternary(|a, b, c| minimum(maximum(a, b), c)),
                "minimum3" => ternary(|a, b, c| minimum(minimum(a, b), c)),
                "maximum3" => ternary(|a, b, c| maximum(maximum(a, b), c)),
                _ => return division::$table(stem),
            })
        }
    };
}
float!(single, f32, u32);
float!(double, f64, u64);

/// The approximate instructions take and give no `f32` denormal, whatever the mode.
fn approximate(function: impl Fn(f32) -> f32 + Send + 'static) -> Operation {
    unary(move |a: f32| function(a.flushed()).flushed())
}

fn transcendental(stem: &str) -> Option<Operation> {
    Some(match stem {
        "rcp" | "rcp_iflag" => approximate(f32::recip),
        "sqrt" => approximate(f32::sqrt),
        "rsq" => approximate(|a| f64::from(a).sqrt().recip() as f32),
        "exp" => approximate(f32::exp2),
        "log" => approximate(f32::log2),
        // The angle is in turns.
        "sin" => unary(|a: f32| (f64::from(a % 1.0) * TAU).sin() as f32),
        "cos" => unary(|a: f32| (f64::from(a % 1.0) * TAU).cos() as f32),
        _ => return None,
    })
}

/// Makes an operation on `f32` one on `f16`. Rounding twice does no harm to a single operation at these widths.
pub(super) fn on_halves(operation: Operation) -> Operation {
    let narrow = |kind| if kind == Type::Float32 { Type::Float16 } else { kind };
    Operation { sources: operation.sources.map(narrow), result: narrow(operation.result), ..operation }
}

/// Rounds to odd, so that the later rounding to `f16` is as if it were the only one.
fn fused_for_half(a: f32, b: f32, c: f32) -> f32 {
    let precise = f64::from(a).mul_add(b.into(), c.into());
    match precise as f32 {
        rounded if rounded.to_bits() & 1 == 1 => rounded,
        rounded if precise > rounded.into() => rounded.next_up(),
        rounded if precise < rounded.into() => rounded.next_down(),
        rounded => rounded,
    }
}

fn half(stem: &str) -> Option<Operation> {
    Some(on_halves(match stem {
        "fma" | "fmac" | "fmaak" | "fmamk" => ternary(fused_for_half),
        "ldexp" => binary(|a: f32, power: i16| a.scaled(power.into())),
        // Its bound is that of `f32`.
        "fract" => return None,
        _ => single(stem).or_else(|| transcendental(stem))?,
    }))
}

/// Like Rust's casts, conversions to integers saturate and take NaN to zero.
fn conversion(name: &str) -> Option<Operation> {
    Some(match name {
        "f32_i32" => unary(|a: i32| a as f32),
        "f32_u32" => unary(|a: u32| a as f32),
        "f64_i32" => unary(|a: i32| f64::from(a)),
        "f64_u32" => unary(|a: u32| f64::from(a)),
        "i32_f32" => unary(|a: f32| a as i32),
        "u32_f32" => unary(|a: f32| a as u32),
        "i32_f64" => unary(|a: f64| a as i32),
        "u32_f64" => unary(|a: f64| a as u32),
        "f32_f64" => unary(|a: f64| a as f32),
        "f64_f32" => unary(|a: f32| f64::from(a)),
        "flr_i32_f32" | "floor_i32_f32" => unary(|a: f32| a.floor() as i32),
        "rpi_i32_f32" | "nearest_i32_f32" => unary(|a: f32| (a + 0.5).floor() as i32),
        "f32_f16" => Operation { result: Type::Float32, ..on_halves(unary(|a: f32| a)) },
        "f16_f32" => Operation { result: Type::Float16, ..unary(|a: f32| a) },
        "f16_u16" => on_halves(unary(|a: u16| f32::from(a))),
        "f16_i16" => on_halves(unary(|a: i16| f32::from(a))),
        "u16_f16" => on_halves(unary(|a: f32| a as u16)),
        "i16_f16" => on_halves(unary(|a: f32| a as i16)),
        "u32_u16" => unary(|a: u16| u32::from(a)),
        "i32_i16" => unary(|a: i16| i32::from(a)),
        "pk_u16_u32" => binary(|a: u32, b: u32| a.min(0xffff) | b.min(0xffff) << 16),
        "pk_i16_i32" => {
            binary(|a: i32, b: i32| a.clamp(-0x8000, 0x7fff) & 0xffff | b.clamp(-0x8000, 0x7fff) << 16)
        }
        _ => {
            let byte: u32 = name.strip_prefix("f32_ubyte")?.parse().ok()?;
            unary(move |a: u32| f32::from(a.wrapping_shr(8 * byte) as u8))
        }
    })
}

pub(super) fn find(name: &str) -> Option<Operation> {
    if let Some(types) = name.strip_prefix("cvt_") {
        return conversion(types);
    }
    match name.rsplit_once('_')? {
        ("rcp", "f64") => Some(unary(f64::recip)),
        ("sqrt", "f64") => Some(unary(f64::sqrt)),
        ("rsq", "f64") => Some(unary(|a: f64| a.sqrt().recip())),
        // These round twice and keep no denormal.
        ("mad" | "mac" | "madak" | "madmk", "f32") => Some(ternary(|a: f32, b: f32, c: f32| {
            ((a.flushed() * b.flushed()).flushed() + c.flushed()).flushed()
        })),
        (stem, "f16") => half(stem),
        (stem, "f32") => single(stem).or_else(|| transcendental(stem)),
        (stem, "f64") => double(stem),
        _ => None,
    }
}
