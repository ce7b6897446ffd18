//! The end of the backward pass, the penalties, Adam and MCMC's noise, with a splat at each index.
//!
//! It is bound by memory: each value and moment is read once and written once.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{fast_rsqrt, fma, sqrt};
use any3d_device::{In, MapKernel, Out, Vec4, arguments, entry_point, unroll};
use any3d_splat_kernels::project::{Ewa, Surfel, Views};

use super::pull::{MAX_VECTORS, Pull};
use super::{AlongRays, Pulling, Sight};
use crate::position_noise::{displacement, sigmoid};
use crate::table::{Layout, Part, Shape, Splat};
use any3d_device::Random;

/// Smaller first moments become zero before they are denormal, which is slow on a CPU.
const LEAST_MOMENT: f32 = 1e-30;

/// The noise of a more opaque splat is less than a rounding error.
const STILL_OPACITY: f32 = 0.3;

arguments! {
    /// Adam's settings for one step, with its correction of bias folded in.
    pub struct Rates {
        /// That of the means.
        pub means: f32,
        /// That of the opacities' logits.
        pub logits: f32,
        /// That of the quaternions.
        pub quats: f32,
        /// That of the scales' logarithms.
        pub log_scales: f32,
        /// That of the constant term of the harmonics, and that of the others.
        pub harmonics: [f32; 2],
        /// The share of each moment that a step keeps.
        pub betas: [f32; 2],
        /// What is added to the second moment, under the root.
        pub floor: f32,
    }
}

arguments! {
    /// The random walk of nearly transparent splats.
    pub struct Noise {
        /// This step's.
        pub random: Random,
        /// Zero for none.
        pub strength: f32,
    }
}

arguments! {
    /// Takes an index for each splat.
    pub struct Update<'a, P: Pulling> {
        /// The method.
        pub pulling: P,
        /// As in the forward pass.
        pub views: Views<'a>,
        /// As in the forward pass.
        pub sight: Sight,
        /// What the forward pass wrote.
        pub radii: In<'a, [i32; 2]>,
        /// That too.
        pub colors: In<'a, [f32; 3]>,
        /// What blending summed, which is set to zero for the next step.
        pub sums: Out<'a, Vec4<f32>>,
        /// One flag. Nothing changes if it is zero.
        pub is_running: In<'a, u8>,
        /// What is added to the gradient of each opacity, and to that of each scale.
        pub penalties: [f32; 2],
        /// The settings.
        pub rates: Rates,
        /// What follows Adam.
        pub noise: Noise,
        /// The tables'.
        pub layout: Layout,
        /// The values, and their two moments.
        pub tables: [Out<'a, Vec4<f32>>; 3],
    }
}

impl<P: Pulling> Update<'_, P> {
    /// Takes the sums of a row that is seen. Gradients that are not finite are dropped, as they would stay for good.
    #[inline(always)]
    fn pull(&self, row: usize, splat: &Splat) -> Pull {
        let (vectors, mut sums, mut bits) =
            (self.sums.slice(row * P::VECTORS..(row + 1) * P::VECTORS), [[0.0; 4]; MAX_VECTORS], 0);
        unroll::<MAX_VECTORS>(|vector| {
            if vector < P::VECTORS {
                sums[vector] = vectors.get(vector).0;
                unroll::<4>(|column| bits |= sums[vector][column].to_bits());
            }
        });
        if bits == 0 {
            return Pull::default();
        }
        unroll::<MAX_VECTORS>(|vector| {
            if vector < P::VECTORS {
                vectors.set(vector, Vec4([0.0; 4]));
            }
        });
        let (mut pull, color) = (self.pulling.gradients(&self.views, splat, &sums), self.colors.get(row));
        let unless_clamped = |channel: usize, by: f32| if color[channel] > 0.0 { by } else { 0.0 };
        pull.color = vec3(
            unless_clamped(0, pull.color.x),
            unless_clamped(1, pull.color.y),
            unless_clamped(2, pull.color.z),
        );
        let squares = pull.mean.dot(pull.mean)
            + pull.quat.dot(pull.quat)
            + pull.scales.dot(pull.scales)
            + pull.color.dot(pull.color);
        if fma(pull.opacity, pull.opacity, squares).is_finite() { pull } else { Pull::default() }
    }

    #[inline(always)]
    fn get(&self, row: usize, part: usize) -> [Part; 3] {
        let get = |table: usize| self.layout.get(self.tables[table], row, part);
        [get(0), get(1), get(2)]
    }

    #[inline(always)]
    fn set(&self, row: usize, part: usize, parts: [Part; 3]) {
        unroll::<3>(|table| self.layout.set(self.tables[table], row, part, parts[table]));
    }

    /// Steps the first `N` floats.
    #[inline(always)]
    fn adam<const N: usize>(
        &self,
        [values, first, second]: &mut [Part; 3],
        gradients: Part,
        rate: impl Fn(usize) -> f32,
    ) {
        let Rates { betas, floor, .. } = self.rates;
        unroll::<N>(
            #[inline(always)]
            |at| {
                let kept = if first[at].abs() < LEAST_MOMENT { 0.0 } else { first[at] };
                first[at] = fma(betas[0], kept, (1.0 - betas[0]) * gradients[at]);
                second[at] = fma(betas[1], second[at], (1.0 - betas[1]) * gradients[at] * gradients[at]);
                values[at] = fma(-rate(at), first[at] * fast_rsqrt(second[at] + floor), values[at]);
            },
        );
    }

    /// Steps the harmonics, and gives the gradient that the mean has through their direction.
    #[inline(always)]
    fn step_colors(&self, row: usize, mean: Vec3, by_color: Vec3) -> Vec3 {
        let ((direction, nearness), mut turn) = (self.sight.toward(mean), Vec3::ZERO);
        self.sight.for_each_quad(
            direction,
            #[inline(always)]
            |quad, functions| {
                let (mut parts, mut gradients) = (self.get(row, 1 + quad), [Vec3::ZERO; 4]);
                let terms: [Vec3; 4] = bytemuck::cast(parts[0]);
                unroll::<4>(|term| {
                    turn = turn.plus_scaled(functions[term].1, terms[term].dot(by_color));
                    gradients[term] = by_color * functions[term].0;
                });
                self.adam::<12>(&mut parts, bytemuck::cast(gradients), |at| {
                    self.rates.harmonics[(quad > 0 || at >= 3) as usize]
                });
                self.set(row, 1 + quad, parts);
            },
        );
        turn.plus_scaled(direction, -turn.dot(direction)) * nearness
    }

    #[inline(always)]
    fn shape_gradients(&self, Splat { scales, opacity, .. }: &Splat, pull: &Pull) -> Shape {
        let [for_opacity, for_scale] = self.penalties;
        Shape {
            mean: pull.mean,
            logit: (pull.opacity + for_opacity) * opacity * (1.0 - opacity),
            quat: pull.quat,
            log_scales: (pull.scales + vec3(for_scale, for_scale, if P::IS_FLAT { 0.0 } else { for_scale }))
                .times(*scales),
            tally: 0.0,
        }
    }
}

impl<P: Pulling> MapKernel for Update<'_, P> {
    #[inline(always)]
    fn run(&self, row: usize) {
        if self.is_running.get(0) == 0 {
            return;
        }
        let (splat, is_seen) =
            (self.layout.get::<Shape>(self.tables[0], row, 0).activated(), self.radii.get(row)[0] > 0);
        let mut pull = if is_seen { self.pull(row, &splat) } else { Pull::default() };
        pull.mean = pull.mean + self.step_colors(row, splat.mean, pull.color);

        let (mut parts, Rates { means, logits, quats, log_scales, .. }) = (self.get(row, 0), self.rates);
        self.adam::<11>(&mut parts, bytemuck::cast(self.shape_gradients(&splat, &pull)), |at| match at {
            0..3 => means,
            3 => logits,
            4..8 => quats,
            _ => log_scales,
        });
        let [mut shape, mut first, mut second]: [Shape; 3] = bytemuck::cast(parts);
        // In units of half the image, so that a threshold suits any size.
        let (across, down) =
            (0.5 * self.views.size[0] * pull.shift[0], 0.5 * self.views.size[1] * pull.shift[1]);
        first.tally += sqrt(fma(across, across, down * down));
        second.tally += is_seen as u32 as f32;
        if self.noise.strength > 0.0 && sigmoid(shape.logit) < STILL_OPACITY {
            let (Splat { quat, scales, opacity, .. }, noise) =
                (shape.activated(), self.noise.random.at(row as u32).normals());
            shape.mean = shape.mean + displacement(quat, scales, opacity, noise * self.noise.strength);
        }
        self.set(row, 0, bytemuck::cast([shape, first, second]));
    }
}

entry_point!(map update_ewa: Update<'_, Ewa>);
entry_point!(map update_surfel: Update<'_, Surfel>);
entry_point!(map update_along_rays: Update<'_, AlongRays>);
