//! Floating-point functions that `core` lacks or leaves open.
//!
//! The operators and all functions here but the `fast_` ones give the same bits on every device, apart
//! from the payload of a NaN. Denormals are kept, and a multiply and an add fuse only through [`fma`].

pub(crate) mod elementary;

pub use elementary::{atan2, exp, ln, polynomial, sin_cos};

use crate::platform;

/// `a * b + c` with one rounding.
#[inline(always)]
pub fn fma(a: f32, b: f32, c: f32) -> f32 {
    platform::any3d_fma(a, b, c)
}

/// The correctly rounded square root.
#[inline(always)]
pub fn sqrt(x: f32) -> f32 {
    platform::any3d_sqrt(x)
}

/// The largest integer that is not above `x`.
#[inline(always)]
pub fn floor(x: f32) -> f32 {
    platform::any3d_floor(x)
}

/// The smallest integer that is not below `x`.
#[inline(always)]
pub fn ceil(x: f32) -> f32 {
    -floor(-x)
}

/// The smaller value. A NaN loses to a number, and `a` wins a tie, such as that of 0 and -0.
#[inline(always)]
pub fn min(a: f32, b: f32) -> f32 {
    if b < a || a.is_nan() { b } else { a }
}

/// The larger value. A NaN loses to a number, and `a` wins a tie, such as that of 0 and -0.
#[inline(always)]
pub fn max(a: f32, b: f32) -> f32 {
    if b > a || a.is_nan() { b } else { a }
}

/// The larger of two numbers, in one instruction. With a NaN, or with 0 and -0, it may be either.
#[inline(always)]
pub fn fast_max(a: f32, b: f32) -> f32 {
    match platform::IS_HOST {
        true if a > b => a,
        true => b,
        false => a.max(b),
    }
}

/// One bit for each value that is at least `bound`, from the lowest.
#[inline(always)]
pub fn bits_at_least(values: [f32; 4], bound: f32) -> u32 {
    // LLVM does not find this instruction by itself.
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and the load reads the array.
    return unsafe {
        use core::arch::x86_64::{_mm_cmpge_ps, _mm_loadu_ps, _mm_movemask_ps, _mm_set1_ps};
        _mm_movemask_ps(_mm_cmpge_ps(_mm_loadu_ps(values.as_ptr()), _mm_set1_ps(bound))) as u32
    };
    #[cfg(not(target_arch = "x86_64"))]
    (0..4).fold(0, |bits, bit| bits | ((values[bit] >= bound) as u32) << bit)
}

/// The value of an IEEE half-precision number.
#[inline(always)]
pub fn from_f16_bits(bits: u16) -> f32 {
    platform::any3d_from_f16(bits as u32)
}

/// Two to the power `x`, within a relative error of 1e-6. Denormal results may be zero.
#[inline(always)]
pub fn fast_exp2(x: f32) -> f32 {
    platform::any3d_fast_exp2(x)
}

/// `1 / sqrt(x)` for a normal `x`, within a relative error of 1e-6.
#[inline(always)]
pub fn fast_rsqrt(x: f32) -> f32 {
    platform::any3d_fast_rsqrt(x)
}

/// `1 / x` within a relative error of 1e-6. Denormal operands and results may be taken for zero.
#[inline(always)]
pub fn fast_recip(x: f32) -> f32 {
    platform::any3d_fast_recip(x)
}

/// The logarithm to base 2 of a normal `x`, within 1e-6 absolutely or relatively.
#[inline(always)]
pub fn fast_log2(x: f32) -> f32 {
    platform::any3d_fast_log2(x)
}
