//! Writes neighbours out.

use core::ops::ControlFlow;

use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use super::{Reach, Search};
use crate::index::Key;

arguments! {
    /// Lists each query's nearest neighbours, up to [`FEW`](super::FEW), in a row of its own.
    pub struct ListFew<'a> {
        /// The index and the queries.
        pub search: Search<'a>,
        /// Its count is the width of a row.
        pub reach: Reach,
        /// Filled up with -1.
        pub indices: Out<'a, i32>,
        /// The squared distances, filled up with infinity.
        pub squares: Out<'a, f32>,
        /// The number of neighbours in each row.
        pub counts: Out<'a, u32>,
    }
}

impl<'a> ListFew<'a> {
    #[inline(always)]
    fn row(&self, index: usize) -> (Out<'a, i32>, Out<'a, f32>) {
        let width = self.reach.count as usize;
        let row = index * width..(index + 1) * width;
        (self.indices.slice(row.clone()), self.squares.slice(row))
    }
}

impl MapKernel for ListFew<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let (query, index) = self.search.query(position);
        let ((indices, squares), mut count) = (self.row(index), 0);
        query.nearest_few(
            self.reach,
            #[inline(always)]
            |key| {
                indices.set(count, key.index() as i32);
                squares.set(count, key.square());
                count += 1;
            },
        );
        self.counts.set(index, count as u32);
        for at in count..indices.len() {
            indices.set(at, -1);
            squares.set(at, f32::INFINITY);
        }
    }
}

arguments! {
    /// The same for any number, after [`FindLimits`](super::limits::FindLimits) has listed the distances.
    pub struct ListMany<'a> {
        /// The rows.
        pub list: ListFew<'a>,
        /// The limit at each position.
        pub limits: In<'a, u64>,
    }
}

impl MapKernel for ListMany<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let (query, index) = self.list.search.query(position);
        let ((indices, squares), count) = (self.list.row(index), self.list.counts.get(index) as usize);
        (0..indices.len()).for_each(|at| indices.set(at, -1));
        (count..squares.len()).for_each(|at| squares.set(at, f32::INFINITY));
        query.below(
            Key(self.limits.get(position)),
            #[inline(always)]
            |_, _, key| {
                let (mut at, mut len) = (0, count);
                while len > 1 {
                    at += if squares.get(at + len / 2 - 1) < key.square() { len / 2 } else { 0 };
                    len -= len / 2;
                }
                // Among equal distances, it pushes the higher indices along to a free place.
                let mut moving = key.index();
                while moving != u32::MAX {
                    let held = indices.get(at) as u32;
                    indices.set(at, moving.min(held) as i32);
                    (moving, at) = (moving.max(held), at + 1);
                }
                ControlFlow::Continue(())
            },
        );
    }
}

arguments! {
    /// Counts each query's neighbours within a distance.
    pub struct CountWithin<'a> {
        /// The index and the queries.
        pub search: Search<'a>,
        /// The squared distance.
        pub square: f32,
        /// The result. It may have one more element, which is left alone.
        pub counts: Out<'a, u32>,
    }
}

impl MapKernel for CountWithin<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let (query, index) = self.search.query(position);
        self.counts.set(index, query.count_within(self.square, u32::MAX));
    }
}

arguments! {
    /// Lists each query's neighbours within a distance, ready to be sorted.
    pub struct ListWithin<'a> {
        /// The index and the queries.
        pub search: Search<'a>,
        /// The squared distance.
        pub square: f32,
        /// Where each query's list starts.
        pub starts: In<'a, u32>,
        /// Each neighbour's index.
        pub indices: Out<'a, u32>,
        /// The query's index, above the bits of the squared distance.
        pub keys: Out<'a, u64>,
    }
}

impl MapKernel for ListWithin<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let (query, index) = self.search.query(position);
        let mut at = self.starts.get(index) as usize;
        query.within(
            self.square,
            #[inline(always)]
            |_, _, key| {
                self.indices.set(at, key.index());
                self.keys.set(at, (index as u64) << 32 | key.square().to_bits() as u64);
                at += 1;
                ControlFlow::Continue(())
            },
        );
    }
}

arguments! {
    /// Takes the squared distances out of the keys of [`ListWithin`].
    pub struct TakeSquares<'a> {
        /// The input.
        pub keys: In<'a, u64>,
        /// The result.
        pub squares: Out<'a, f32>,
    }
}

impl MapKernel for TakeSquares<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        self.squares.set(index, f32::from_bits(self.keys.get(index) as u32));
    }
}

entry_point!(map list_few: ListFew<'_>);
entry_point!(map list_many: ListMany<'_>);
entry_point!(map count_within: CountWithin<'_>);
entry_point!(map list_within: ListWithin<'_>);
entry_point!(map take_squares: TakeSquares<'_>);
