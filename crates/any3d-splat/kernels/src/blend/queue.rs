//! A splat as a block's pixels need it, and a wave's batch of those in shared memory.

use core::marker::PhantomData;

use any3d_device::{Lane, Shared, SharedMemory, Vec4, unroll};

use super::features::{MAX_FEATURES, for_each_feature};
use super::walk::Pick;
use super::{Features, LANES, Width};
use crate::shape::{Form, Shape};

pub(super) struct Splat<W: Width> {
    pub form: Form,
    pub entry: u32,
    pub row: u32,
    pub features: W::Array<f32>,
}

impl<W: Width> Splat<W> {
    /// A picked splat, if its row exists and its form is `wanted`.
    #[inline(always)]
    pub fn fetch<S: Shape>(
        (shape, frame): (&S, &S::Frame),
        features: &Features,
        Pick { entry, row }: Pick,
        wanted: impl Fn(&Form) -> bool,
    ) -> Option<Self> {
        ((row as usize) < shape.rows()).then_some(())?;
        // A few features cost less than the wait for loading them afterwards.
        let early = (W::FEATURES < MAX_FEATURES).then(|| features.gather::<S, W>(row as usize));
        let form = shape.form(row as usize, frame);
        wanted(&form).then(|| Self {
            form,
            entry,
            row,
            features: early.unwrap_or_else(|| features.gather::<S, W>(row as usize)),
        })
    }
}

/// Room for a splat from each lane of one wave.
pub(super) struct Queue<'a, S, W, const IS_BACKWARD: bool> {
    vectors: Shared<'a, Vec4<f32>>,
    layout: PhantomData<(S, W)>,
}

impl<'a, S: Shape, W: Width, const IS_BACKWARD: bool> Queue<'a, S, W, IS_BACKWARD> {
    const FORM: usize = S::FLOATS[IS_BACKWARD as usize];

    /// A splat's floats are what a pixel needs of its form, its entry, its features, its row, and the form's rest.
    const ENTRY: usize = S::FLOATS[0];
    const ROW: usize = Self::ENTRY + 1 + W::FEATURES;
    const VECTORS: u32 = (Self::FORM + 1 + W::FEATURES + IS_BACKWARD as usize).div_ceil(4) as u32;

    /// For all waves of a group.
    pub const SHARED_BYTES: usize = 16 * (LANES * Self::VECTORS) as usize;

    #[inline(always)]
    pub fn new(lane: &impl Lane, shared: &mut SharedMemory<'a>) -> Self {
        let len = lane.wave_width() * Self::VECTORS;
        Self { vectors: shared.take(LANES * Self::VECTORS).part(lane.wave() * len, len), layout: PhantomData }
    }

    /// Replaces the contents with the lanes' splats, in order, and gives their number. All lanes call it.
    #[inline(always)]
    pub fn refill(&self, lane: &impl Lane, splat: Option<Splat<W>>) -> u32 {
        let present = lane.ballot(splat.is_some());
        lane.wave_barrier();
        if let Some(splat) = splat {
            let slot = (present & ((1 << lane.index_in_wave()) - 1)).count_ones();
            let vectors = self.vectors.part(slot * Self::VECTORS, Self::VECTORS);
            let float = |at: usize| match at {
                _ if at < Self::ENTRY => splat.form[at],
                _ if at == Self::ENTRY => f32::from_bits(splat.entry),
                _ if at < Self::ROW => splat.features[at - Self::ENTRY - 1],
                _ if at == Self::ROW => f32::from_bits(splat.row),
                _ => splat.form[(at - W::FEATURES - 2).min(Self::FORM - 1)],
            };
            unroll::<8>(|vector| {
                if vector < Self::VECTORS as usize {
                    let first = 4 * vector;
                    vectors.set(
                        vector as u32,
                        Vec4([float(first), float(first + 1), float(first + 2), float(first + 3)]),
                    );
                }
            });
        }
        lane.wave_barrier();
        present.count_ones()
    }

    /// `len` splats from `first` on.
    #[inline(always)]
    pub fn part(&self, first: u32, len: u32) -> Self {
        Self { vectors: self.vectors.part(first * Self::VECTORS, len * Self::VECTORS), layout: PhantomData }
    }

    #[inline(always)]
    pub fn get(&self, slot: u32) -> Splat<W> {
        let (vectors, mut floats) = (self.part(slot, 1).vectors, [[0.0; 4]; 9]);
        unroll::<8>(|vector| {
            if vector < Self::VECTORS as usize {
                floats[vector] = vectors.get(vector as u32).0;
            }
        });
        let float = |at: usize| floats[at / 4][at % 4];
        let (entry, row) = (float(Self::ENTRY).to_bits(), float(Self::ROW).to_bits());
        let mut splat: Splat<W> = Splat { form: Form::default(), entry, row, features: W::fill(0.0) };
        for_each_feature::<W>(|at| splat.features[at] = float(Self::ENTRY + 1 + at));
        unroll::<{ size_of::<Form>() / 4 }>(|at| {
            if at < Self::FORM {
                splat.form[at] = float(if at < Self::ENTRY { at } else { at + W::FEATURES + 2 });
            }
        });
        splat
    }
}
