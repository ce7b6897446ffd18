//! Neighbourhoods that are found once, and then walked as often as needed with no list and no sorting.
//!
//! Each is all points below one key, its limit.

use core::ops::ControlFlow;

use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use super::nearest::ROUND;
use super::{Reach, Search};
use crate::index::{Entry, Key};

arguments! {
    /// The neighbourhood of each point of an index.
    pub struct Around<'a> {
        /// The index, with its own points as the queries.
        pub search: Search<'a>,
        /// The limit at each position. If this is empty, the distance alone counts.
        pub limits: In<'a, u64>,
        /// The squared distance.
        pub square: f32,
    }
}

impl Around<'_> {
    /// The point at a position.
    #[inline(always)]
    pub fn entry(&self, position: usize) -> Entry {
        self.search.queries.get(position)
    }

    /// The key that all neighbours of the point at a position are below.
    #[inline(always)]
    pub fn limit(&self, position: usize) -> Key {
        if self.limits.is_empty() { Key::within(self.square) } else { Key(self.limits.get(position)) }
    }

    /// Visits each neighbour with its position and squared distance, in an order that is the same on every device.
    #[inline(always)]
    pub fn for_each(&self, position: usize, mut visit: impl FnMut(usize, Entry, f32)) {
        self.search.query(position).0.below(
            self.limit(position),
            #[inline(always)]
            |position, entry, key| {
                visit(position as usize, entry, key.square());
                ControlFlow::Continue(())
            },
        );
    }
}

arguments! {
    /// Finds the limit of each query's neighbourhood.
    pub struct FindLimits<'a> {
        /// The index and the queries.
        pub search: Search<'a>,
        /// The neighbourhood, which has a count.
        pub reach: Reach,
        /// The result, by position.
        pub limits: Out<'a, u64>,
        /// A row for each query, to start with its squared distances. It may be empty.
        pub squares: Out<'a, f32>,
        /// If there are rows, the number of neighbours in each.
        pub counts: Out<'a, u32>,
    }
}

impl MapKernel for FindLimits<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let ((query, index), Reach { count, square }) = (self.search.query(position), self.reach);
        let (is_listing, mut limit, mut listed) = (!self.counts.is_empty(), Key::within(square), 0);
        // One count is quicker than several rounds.
        let may_take_all = !is_listing && count > ROUND && square < f32::INFINITY;
        if !may_take_all || query.count_within(square, count + 1) > count {
            limit = query.limit(
                self.reach,
                #[inline(always)]
                |square| {
                    if is_listing {
                        self.squares.set(index * count as usize + listed as usize, square);
                    }
                    listed += 1;
                },
            );
        }
        if is_listing {
            self.counts.set(index, listed);
        }
        self.limits.set(position, limit.0);
    }
}

entry_point!(map find_limits: FindLimits<'_>);
