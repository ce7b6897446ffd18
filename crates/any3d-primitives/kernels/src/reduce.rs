//! Reduces each tile to one value, in an order that no device or wave width changes.
//!
//! Each lane folds every 256th value of the tile, and a tree in shared memory then folds the lanes.
//! The CPU keeps the 256 partial results in an array, which vectorises.

use any3d_device::{Element, GroupKernel, In, Lane, Out, SharedMemory, arguments, entry_point, math};

const LANES: u32 = 256;
const PER_LANE: usize = 16;

/// The number of values that a group reduces.
pub const TILE: usize = LANES as usize * PER_LANE;

arguments! {
    /// How two values combine.
    #[non_exhaustive]
    pub enum Reduction {
        /// The sum, which saturates for integers.
        Sum,
        /// The smallest value that is not NaN.
        Min,
        /// The largest value that is not NaN.
        Max,
    }
}

/// A type that can be reduced.
pub trait Reducible: Element {
    /// The result for no values.
    fn identity(reduction: Reduction) -> Self;
    /// The result for two values.
    fn combine(self, other: Self, reduction: Reduction) -> Self;
}

macro_rules! reducible {
    ($type:ty: $($reduction:ident => $identity:expr, $combine:expr;)*) => {
        impl Reducible for $type {
            #[inline(always)]
            fn identity(reduction: Reduction) -> Self {
                match reduction { $(Reduction::$reduction => $identity,)* }
            }

            #[inline(always)]
            fn combine(self, other: Self, reduction: Reduction) -> Self {
                match reduction { $(Reduction::$reduction => $combine(self, other),)* }
            }
        }
    };
}

reducible!(u32: Sum => 0, u32::saturating_add; Min => u32::MAX, u32::min; Max => 0, u32::max;);
reducible!(f32: Sum => 0.0, core::ops::Add::add; Min => f32::INFINITY, math::min; Max => f32::NEG_INFINITY, math::max;);

arguments! {
    /// Reduces each tile.
    pub struct ReduceTiles<'a, T: Reducible> {
        /// The input.
        pub values: In<'a, T>,
        /// How values combine.
        pub reduction: Reduction,
        /// One result a tile.
        pub results: Out<'a, T>,
    }
}

impl<T: Reducible> GroupKernel for ReduceTiles<'_, T> {
    const LANES: u32 = LANES;
    const SHARED_BYTES: usize = LANES as usize * size_of::<T>();

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let (partials, own) = (shared.take::<T>(LANES), lane.index());
        let identity = T::identity(self.reduction);
        let values: [T; PER_LANE] = core::array::from_fn(|row| {
            let index = lane.group() * TILE + row * LANES as usize + own as usize;
            if index < self.values.len() { self.values.get(index) } else { identity }
        });
        let mut partial =
            values.iter().copied().fold(identity, |partial, value| partial.combine(value, self.reduction));
        for half in (0..LANES.ilog2()).rev().map(|level| 1 << level) {
            if (half..2 * half).contains(&own) {
                partials.set(own, partial);
            }
            lane.barrier();
            if own < half {
                partial = partial.combine(partials.get(own + half), self.reduction);
            }
        }
        if own == 0 {
            self.results.set(lane.group(), partial);
        }
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        let mut partials = [T::identity(self.reduction); LANES as usize];
        let end = self.values.len().min((group + 1) * TILE);
        for start in (group * TILE..end).step_by(LANES as usize) {
            let row = self.values.slice(start..end);
            for (own, partial) in partials.iter_mut().enumerate().take(row.len()) {
                *partial = partial.combine(row.get(own), self.reduction);
            }
        }
        for half in (0..LANES.ilog2()).rev().map(|level| 1 << level) {
            for own in 0..half {
                partials[own] = partials[own].combine(partials[own + half], self.reduction);
            }
        }
        self.results.set(group, partials[0]);
    }
}

entry_point!(group reduce_u32: ReduceTiles<'_, u32>);
entry_point!(group reduce_f32: ReduceTiles<'_, f32>);
