//! Some pixels on their way from front to back.

use any3d_device::math::{fast_exp2, fma};
use any3d_device::{Lane, unroll};

use super::features::for_each_feature;
use super::queue::Splat;
use super::{MAX_ALPHA, MIN_LIGHT, PIXELS, Rays, Width, each};
use crate::shape::{MIN_EXPONENT, Ray, Shape};

/// The entry in a pixel that has no such splat.
pub(super) const NO_ENTRY: u32 = u32::MAX;

/// The number of light splats that a GPU adds at once.
pub(super) const RUN: usize = 4;

pub(super) struct Pixels<W: Width, const N: usize> {
    /// The light behind the last splat that was blended.
    pub light: [f32; N],
    /// The same behind every splat so far. It only falls, so a pixel that has ended needs no flag to stay so.
    fading: [f32; N],
    /// The entry of the last splat before the pixel ended.
    pub last: [u32; N],
    pub sums: W::Array<[f32; N]>,
    /// Half the sum over all pairs of their weights times their distance in depth.
    pub distortion: [f32; N],
    pub median: [u32; N],
}

impl<W: Width, const N: usize> Pixels<W, N> {
    #[inline(always)]
    pub fn new(rays: &Rays<N>) -> Self {
        Self {
            light: [1.0; N],
            fading: rays.exists.map(|exists| if exists { 1.0 } else { 0.0 }),
            last: [NO_ENTRY; N],
            sums: W::fill([0.0; N]),
            distortion: [0.0; N],
            median: [NO_ENTRY; N],
        }
    }

    #[inline(always)]
    pub fn is_open(&self, nth: usize) -> bool {
        self.fading[nth] > MIN_LIGHT
    }

    /// The number of the wave's pixels that have not ended.
    #[inline(always)]
    pub fn count_open(&self, lane: &impl Lane) -> u32 {
        let mut count = 0;
        each::<N>(
            #[inline(always)]
            |nth| count += lane.ballot(self.is_open(nth)).count_ones(),
        );
        count
    }

    #[inline(always)]
    pub fn is_any_open(&self) -> bool {
        self.fading.iter().fold(false, |any, &light| any | (light > MIN_LIGHT))
    }

    /// Has no branch, so that it vectorises and a GPU can overlap several splats.
    #[inline(always)]
    pub fn add<S: Shape>(&mut self, rays: &Rays<N>, splat: &Splat<W>) {
        each::<N>(
            #[inline(always)]
            |nth| self.add_to::<S>(nth, alpha::<S, W>(splat, rays.get(nth)), splat),
        );
    }

    /// Adds [`RUN`] splats that are no surface, and says whether any of the wave's pixels is still open. All lanes call it.
    ///
    /// Mostly no pixel ends among them, and then none needs to ask after each whether it has.
    #[inline(always)]
    pub fn add_run<S: Shape>(&mut self, lane: &impl Lane, rays: &Rays<N>, splats: &[Splat<W>; RUN]) -> bool {
        let (mut alphas, mut lights, mut is_ending) = ([[0.0; N]; RUN], [[0.0; N]; RUN + 1], false);
        each::<N>(
            #[inline(always)]
            |nth| {
                lights[0][nth] = if self.is_open(nth) { self.fading[nth] } else { 0.0 };
                unroll::<RUN>(|at| {
                    alphas[at][nth] = alpha::<S, W>(&splats[at], rays.get(nth));
                    lights[at + 1][nth] = fma(-alphas[at][nth], lights[at][nth], lights[at][nth]);
                });
                is_ending |= self.is_open(nth) & (lights[RUN][nth] <= MIN_LIGHT);
            },
        );
        if lane.ballot(is_ending) != 0 {
            unroll::<RUN>(|at| each::<N>(|nth| self.add_to::<S>(nth, alphas[at][nth], &splats[at])));
            return lane.ballot(self.is_any_open()) != 0;
        }
        each::<N>(
            #[inline(always)]
            |nth| {
                unroll::<RUN>(|at| self.weigh(nth, alphas[at][nth] * lights[at][nth], &splats[at]));
                if self.is_open(nth) {
                    (self.light[nth], self.last[nth]) = (lights[RUN][nth], splats[RUN - 1].entry);
                }
                self.fading[nth] = lights[RUN][nth];
            },
        );
        true
    }

    #[inline(always)]
    fn weigh(&mut self, nth: usize, weight: f32, splat: &Splat<W>) {
        for_each_feature::<W>(
            #[inline(always)]
            |at| self.sums[at][nth] = fma(weight, splat.features[at], self.sums[at][nth]),
        );
    }

    #[inline(always)]
    fn add_to<S: Shape>(&mut self, nth: usize, alpha: f32, splat: &Splat<W>) {
        let light = self.fading[nth];
        let left = fma(-alpha, light, light);
        let is_open = left > MIN_LIGHT;
        let weight = if is_open { alpha * light } else { 0.0 };
        if S::IS_SURFACE {
            let (depth, nearer) = (splat.features[W::FEATURES - 1], self.sums[W::FEATURES - 1][nth]);
            self.distortion[nth] = fma(weight, fma(depth, 1.0 - light, -nearer), self.distortion[nth]);
            self.median[nth] = if (weight > 0.0) & (light > 0.5) { splat.entry } else { self.median[nth] };
        }
        self.weigh(nth, weight, splat);
        self.light[nth] = if is_open { left } else { self.light[nth] };
        self.last[nth] = if is_open { splat.entry } else { self.last[nth] };
        // A CPU would slow down once the light was denormal.
        self.fading[nth] = if is_open || N < PIXELS { left } else { 0.0 };
    }
}

/// Zero where the splat is too faint to count.
#[inline(always)]
fn alpha<S: Shape, W: Width>(splat: &Splat<W>, ray: Ray) -> f32 {
    let exponent = S::exponent(&splat.form, ray);
    let clamped = fast_exp2(exponent).min(MAX_ALPHA);
    if exponent >= MIN_EXPONENT { clamped } else { 0.0 }
}
