//! The opacity and the size at which several copies of a splat look like the one.
//!
//! This is equation 9 of Kheradmand et al., "3D Gaussian Splatting as Markov Chain Monte Carlo" (2024). Its
//! alternating binomial sum loses every digit for many copies of an opaque splat. So the integral that the sum
//! expands is taken directly: that of the copies' joint opacity along a line through their centre.

use any3d_device::{In, MapKernel, Out, arguments, entry_point, math};

/// The most copies for which the integral is accurate.
pub const MAX_COPIES: u32 = 1024;

/// The trapezoid rule converges geometrically on this integrand, and is exact to rounding with these.
const SPACING: f32 = 0.125;
const NODES: u32 = 40;

/// The joint opacity of some layers, as a multiple of that of one layer.
#[inline(always)]
fn layering_gain(transparency: f32, layers: u32) -> f32 {
    (1..layers).fold(1.0, |gain, _| math::fma(gain, transparency, 1.0))
}

/// The opacity of each of 1 to [`MAX_COPIES`] copies of a splat, and the factor of their scales.
#[inline(always)]
pub fn share_among(opacity: f32, copies: u32) -> (f32, f32) {
    let gain = layering_gain(math::exp(math::ln(1.0 - opacity) / copies as f32), copies);
    let shared = opacity / gain;
    // Both integrals are even, so they are taken over half the line.
    let (mut original, mut joint) = (0.0, 0.0);
    for node in (0..NODES).rev() {
        let distance = (node as f32 + 0.5) * SPACING;
        let falloff = math::exp(-distance * distance);
        original += falloff;
        joint += falloff * layering_gain(1.0 - shared * falloff, copies);
    }
    (shared, gain * original / joint)
}

arguments! {
    /// Applies [`share_among`] to each splat.
    pub struct Relocate<'a> {
        /// From 0 to 1.
        pub opacities: In<'a, f32>,
        /// The standard deviations along each splat's axes.
        pub scales: In<'a, [f32; 3]>,
        /// How many copies each splat becomes.
        pub copies: In<'a, i32>,
        /// Counts are clamped between 1 and this.
        pub max_copies: u32,
        /// The copies' opacities.
        pub new_opacities: Out<'a, f32>,
        /// The copies' scales.
        pub new_scales: Out<'a, [f32; 3]>,
    }
}

impl MapKernel for Relocate<'_> {
    #[inline(always)]
    fn run(&self, splat: usize) {
        let copies = (self.copies.get(splat).max(1) as u32).min(self.max_copies);
        let (opacity, factor) = share_among(self.opacities.get(splat), copies);
        let [x, y, z] = self.scales.get(splat);
        self.new_opacities.set(splat, opacity);
        self.new_scales.set(splat, [factor * x, factor * y, factor * z]);
    }
}

entry_point!(map relocate: Relocate<'_>);
