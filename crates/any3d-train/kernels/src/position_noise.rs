//! The random walk of nearly transparent splats, one splat a lane.

use any3d_device::linear::{Quat, Vec3, vec3};
use any3d_device::math::exp;
use any3d_device::{In, MapKernel, Out, arguments, entry_point};

/// The opacity at which the gate is half open, and how sharply it closes above that.
const GATE_OPACITY: f32 = 0.005;
const GATE_SLOPE: f32 = 100.0;

/// The logistic function.
#[inline(always)]
pub fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + exp(-x))
}

/// A splat's covariance times `noise`, gated by its opacity. Zero where that is not finite.
#[inline(always)]
pub fn displacement(quat: Quat, scales: Vec3, opacity: f32, noise: Vec3) -> Vec3 {
    let axes = quat.rotation().scale_columns(scales);
    let step = axes * axes.transposed_times(noise * sigmoid(GATE_SLOPE * (GATE_OPACITY - opacity)));
    if step.is_finite() { step } else { Vec3::ZERO }
}

arguments! {
    /// Adds each splat's [`displacement`] to its mean.
    pub struct AddPositionNoise<'a> {
        /// The positions.
        pub means: Out<'a, [f32; 3]>,
        /// Rotations as w, x, y, z, of any length.
        pub quats: In<'a, [f32; 4]>,
        /// The logarithms of the scales.
        pub log_scales: In<'a, [f32; 3]>,
        /// The logits of the opacities.
        pub opacity_logits: In<'a, f32>,
        /// Standard normal values.
        pub noise: In<'a, [f32; 3]>,
        /// The factor of all the noise.
        pub strength: f32,
    }
}

impl MapKernel for AddPositionNoise<'_> {
    #[inline(always)]
    fn run(&self, splat: usize) {
        let (mean, quat, [x, y, z]) =
            (self.means.get(splat), self.quats.get(splat), self.log_scales.get(splat));
        let (logit, noise) = (self.opacity_logits.get(splat), Vec3::from(self.noise.get(splat)));
        let step =
            displacement(quat.into(), vec3(exp(x), exp(y), exp(z)), sigmoid(logit), noise * self.strength);
        self.means.set(splat, (Vec3::from(mean) + step).to_array());
    }
}

entry_point!(map add_position_noise: AddPositionNoise<'_>);
