//! Some pixels on their way from front to back.

use any3d_device::math::{fast_exp2, fma};
use any3d_device::unroll;

use super::features::MAX_FEATURES;
use super::queue::Splat;
use super::{MAX_ALPHA, MIN_LIGHT, Rays, Width, each};
use crate::shape::{MIN_EXPONENT, Shape};

/// The median's entry in a pixel that has none.
pub(super) const NO_ENTRY: u32 = u32::MAX;

pub(super) struct Pixels<W: Width, const N: usize> {
    pub light: [f32; N],
    /// The least exponent that counts, and NaN once the pixel has ended.
    threshold: [f32; N],
    pub end: [u32; N],
    pub sums: W::Array<[f32; N]>,
    /// Half the sum over all pairs of their weights times their distance in depth.
    pub distortion: [f32; N],
    pub median: [u32; N],
}

impl<W: Width, const N: usize> Pixels<W, N> {
    /// `end` is that of the list.
    #[inline(always)]
    pub fn new(rays: &Rays<N>, end: u32) -> Self {
        Self {
            light: [1.0; N],
            threshold: rays.exists.map(|exists| if exists { MIN_EXPONENT } else { f32::NAN }),
            end: rays.exists.map(|exists| if exists { end } else { 0 }),
            sums: W::fill([0.0; N]),
            distortion: [0.0; N],
            median: [NO_ENTRY; N],
        }
    }

    #[inline(always)]
    pub fn is_any_open(&self) -> bool {
        self.threshold.iter().fold(false, |any, &threshold| any | !threshold.is_nan())
    }

    /// Has no branch, so that it vectorises and a GPU can overlap several splats.
    #[inline(always)]
    pub fn add<S: Shape>(&mut self, rays: &Rays<N>, splat: &Splat<W>) {
        each::<N>(
            #[inline(always)]
            |nth| {
                let (exponent, light) = (S::exponent(&splat.form, rays.get(nth)), self.light[nth]);
                let alpha = fast_exp2(exponent).min(MAX_ALPHA);
                let (left, is_hit) = (fma(-alpha, light, light), exponent >= self.threshold[nth]);
                let (blends, ends) = (is_hit & (left > MIN_LIGHT), is_hit & (left <= MIN_LIGHT));
                let weight = if blends { alpha * light } else { 0.0 };
                if S::IS_SURFACE {
                    let (depth, nearer) = (splat.features[W::FEATURES - 1], self.sums[W::FEATURES - 1][nth]);
                    self.distortion[nth] =
                        fma(weight, fma(depth, 1.0 - light, -nearer), self.distortion[nth]);
                    self.median[nth] = if blends & (light > 0.5) { splat.entry } else { self.median[nth] };
                }
                unroll::<MAX_FEATURES>(
                    #[inline(always)]
                    |at| {
                        if at < W::FEATURES {
                            self.sums[at][nth] = fma(weight, splat.features[at], self.sums[at][nth]);
                        }
                    },
                );
                self.light[nth] = if blends { left } else { light };
                self.threshold[nth] = if ends { f32::NAN } else { self.threshold[nth] };
                self.end[nth] = if ends { splat.entry } else { self.end[nth] };
            },
        );
    }
}
