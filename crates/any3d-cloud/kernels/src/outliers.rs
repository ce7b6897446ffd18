//! Tells the points that lie among others from those that lie apart.

use any3d_device::math::{fma, sqrt};
use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use crate::search::{Reach, Search};
use crate::sum_kernel;
use crate::sums::Tiles;

arguments! {
    /// Marks the points that have enough neighbours.
    pub struct MarkSurrounded<'a> {
        /// The cloud's index, with its own points as the queries.
        pub search: Search<'a>,
        /// How many there must be, the point among them, and how near.
        pub reach: Reach,
        /// The result.
        pub flags: Out<'a, u8>,
    }
}

impl MapKernel for MarkSurrounded<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let ((query, index), Reach { count, square }) = (self.search.query(position), self.reach);
        self.flags.set(index, (query.count_within(square, count) >= count) as u8);
    }
}

arguments! {
    /// Finds each point's mean distance to its neighbours, which is NaN if it has none.
    pub struct MeanDistances<'a> {
        /// The cloud's index, with its own points as the queries.
        pub search: Search<'a>,
        /// The neighbourhood.
        pub reach: Reach,
        /// Whether to take the mean of the squares instead.
        pub is_squared: bool,
        /// The result.
        pub means: Out<'a, f32>,
    }
}

impl MapKernel for MeanDistances<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let ((query, index), mut sum, mut count) = (self.search.query(position), 0.0, 0.0);
        query.squares(
            self.reach,
            #[inline(always)]
            |square| (sum, count) = (sum + if self.is_squared { square } else { sqrt(square) }, count + 1.0),
        );
        self.means.set(index, sum / count);
    }
}

arguments! {
    /// Counts the values that are not NaN, and adds up the positive ones' offsets from a centre and their squares.
    pub struct SumSpread<'a> {
        /// Three sums.
        pub tiles: Tiles<'a>,
        /// The input.
        pub values: In<'a, f32>,
        /// What they are measured from.
        pub center: f32,
    }
}

impl SumSpread<'_> {
    #[inline(always)]
    fn add(&self, index: usize, [count, sum, squares]: &mut [f32; 3]) {
        let value = self.values.get(index);
        let offset = if value > 0.0 { value - self.center } else { 0.0 };
        (*count, *sum, *squares) =
            (*count + !value.is_nan() as u8 as f32, *sum + offset, fma(offset, offset, *squares));
    }
}

arguments! {
    /// Marks the positive values up to a limit.
    pub struct MarkUpTo<'a> {
        /// The input.
        pub values: In<'a, f32>,
        /// The limit.
        pub limit: f32,
        /// The result.
        pub flags: Out<'a, u8>,
    }
}

impl MapKernel for MarkUpTo<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let value = self.values.get(index);
        self.flags.set(index, ((value > 0.0) & (value <= self.limit)) as u8);
    }
}

entry_point!(map mark_surrounded: MarkSurrounded<'_>);
entry_point!(map mean_distances: MeanDistances<'_>);
sum_kernel!(sum_spread: SumSpread<'_>, 3);
entry_point!(map mark_up_to: MarkUpTo<'_>);
