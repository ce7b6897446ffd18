//! The phase function of Henyey and Greenstein. Cosines are those of the angle by which light turns.

use core::f32::consts::PI;

use any3d_device::math::{fma, sqrt};

#[inline(always)]
pub fn density(anisotropy: f32, cosine: f32) -> f32 {
    let spread = fma(anisotropy, fma(-2.0, cosine, anisotropy), 1.0);
    fma(-anisotropy, anisotropy, 1.0) / (4.0 * PI * spread * sqrt(spread))
}

/// The usual inverse divides by the anisotropy. This form of it holds at zero too.
#[inline(always)]
pub fn draw(anisotropy: f32, u: f32) -> f32 {
    let even = fma(2.0, u, -1.0);
    let share = 1.0 / fma(anisotropy, even, 1.0);
    let pulled = (even + anisotropy) * share;
    fma(0.5 * anisotropy, fma(-pulled, pulled, 1.0), pulled)
}
