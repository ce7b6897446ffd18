//! Some pixels on their way from back to front.
//!
//! A pixel needs no sum for each channel. Its features' gradients make each splat one number, its worth, and the
//! gradient of a splat's alpha is its light times its worth less that of what lies behind it.

use any3d_device::math::{fast_exp2, fast_recip, fma};

use super::features::for_each_feature;
use super::queue::Splat;
use super::{MAX_ALPHA, Rays, Width, each};
use crate::shape::{MIN_EXPONENT, Shape};

pub(super) struct Pixels<W: Width, const N: usize> {
    /// The light behind the next splat.
    pub light: [f32; N],
    /// The worth of what lies there, for each unit of that light.
    pub behind: [f32; N],
    pub end: [u32; N],
    pub by_features: W::Array<[f32; N]>,
    pub depth: DepthTerms<N>,
}

/// What the gradients of a surface's distortion and median need.
pub(super) struct DepthTerms<const N: usize> {
    /// Doubled.
    pub by_distortion: [f32; N],
    pub by_median: [f32; N],
    pub median: [u32; N],
    pub last_light: [f32; N],
    /// The blended depth of the splats still to come, less that of those passed.
    pub balance: [f32; N],
}

/// One splat's part in each pixel.
pub(super) struct Shares<const N: usize> {
    /// The factor of its features.
    pub weights: [f32; N],
    /// The gradient of its alpha's logarithm.
    pub pulls: [f32; N],
    /// The gradient of its depth through the distortion and the median.
    pub by_depth: [f32; N],
}

/// The number of features that have gradients of their own.
#[inline(always)]
pub(super) const fn pulled<S: Shape, W: Width>() -> usize {
    W::FEATURES - S::IS_SURFACE as usize
}

impl<W: Width, const N: usize> Pixels<W, N> {
    /// Pixels that no splat reaches.
    #[inline(always)]
    pub fn empty() -> Self {
        let zeros = [0.0; N];
        let depth = DepthTerms {
            by_distortion: zeros,
            by_median: zeros,
            median: [0; N],
            last_light: zeros,
            balance: zeros,
        };
        Self { light: zeros, behind: zeros, end: [0; N], by_features: W::fill(zeros), depth }
    }

    #[inline(always)]
    pub fn last_end(&self) -> u32 {
        self.end.iter().fold(0, |last, &end| last.max(end))
    }

    /// Steps in front of a splat.
    #[inline(always)]
    pub fn pass<S: Shape>(&mut self, rays: &Rays<N>, splat: &Splat<W>, has_depth_terms: bool) -> Shares<N> {
        let mut shares = Shares { weights: [0.0; N], pulls: [0.0; N], by_depth: [0.0; N] };
        each::<N>(
            #[inline(always)]
            |nth| {
                let (exponent, light_behind) = (S::exponent(&splat.form, rays.get(nth)), self.light[nth]);
                let (unclamped, is_hit) =
                    (fast_exp2(exponent), (exponent >= MIN_EXPONENT) & (splat.entry < self.end[nth]));
                let clamped = unclamped.min(MAX_ALPHA);
                let alpha = if is_hit { clamped } else { 0.0 };
                let light = if is_hit { light_behind * fast_recip(1.0 - clamped) } else { light_behind };
                let (weight, mut gain) = (alpha * light, -self.behind[nth]);
                for_each_feature::<W>(
                    #[inline(always)]
                    |at| {
                        if at < pulled::<S, W>() {
                            gain = fma(self.by_features[at][nth], splat.features[at], gain);
                        }
                    },
                );
                if S::IS_SURFACE && has_depth_terms {
                    let (terms, depth) = (&mut self.depth, splat.features[W::FEATURES - 1]);
                    // The weight in front of the splat less that behind it, and the same for the blended depth.
                    let lean = (1.0 - light) - (light_behind - terms.last_light[nth]);
                    let balance = fma(-weight, depth, terms.balance[nth]);
                    gain = fma(fma(depth, lean, -balance), terms.by_distortion[nth], gain);
                    terms.balance[nth] = fma(-weight, depth, balance);
                    let by_median = if splat.entry == terms.median[nth] { terms.by_median[nth] } else { 0.0 };
                    shares.by_depth[nth] = fma(weight * lean, terms.by_distortion[nth], by_median);
                }
                (self.light[nth], self.behind[nth]) = (light, fma(alpha, gain, self.behind[nth]));
                shares.weights[nth] = weight;
                shares.pulls[nth] = if unclamped <= MAX_ALPHA { weight * gain } else { 0.0 };
            },
        );
        shares
    }
}
