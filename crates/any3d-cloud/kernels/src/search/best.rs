//! The lowest ranks that a search has met, in order.
//!
//! A GPU keeps them in registers, and merges a batch in with a sorting network, which costs a quarter of as many
//! insertions and never diverges. The CPU inserts one at a time.

use any3d_device::{ON_CPU, rolled, unroll};

use crate::index::{Key, LEAF};

/// What neighbours are ordered by: a whole [`Key`], or either half of one.
pub(super) trait Rank: Copy + Ord {
    const ZERO: Self;
    const NEVER: Self;

    /// The lower of the two first.
    fn ordered(self, other: Self) -> (Self, Self);

    /// The same, as the CPU's vectors do it best, for ranks below a limit.
    #[inline(always)]
    fn between(self, low: Self, high: Self) -> Self {
        self.max(low).min(high)
    }
}

impl Rank for u32 {
    const ZERO: Self = 0;
    const NEVER: Self = Self::MAX;

    #[inline(always)]
    fn ordered(self, other: Self) -> (Self, Self) {
        (self.min(other), self.max(other))
    }
}

impl Rank for Key {
    const ZERO: Self = Key(0);
    const NEVER: Self = Key::NEVER;

    #[inline(always)]
    fn ordered(self, other: Self) -> (Self, Self) {
        // By halves, or it becomes a minimum and a maximum that each compare anew.
        let swaps = other < self;
        let pick = |a: Self, b: Self| {
            Key::new(if swaps { b.square() } else { a.square() }, if swaps { b.index() } else { a.index() })
        };
        (pick(self, other), pick(other, self))
    }

    #[inline(always)]
    fn between(self, low: Self, high: Self) -> Self {
        // AVX2 compares signed words only, and no key below a limit has its top bit set.
        Key((self.0 as i64).max(low.0 as i64).min(high.0 as i64) as u64)
    }
}

/// The wanted ranks are the last ones, behind zeros, so that the bound has a constant place.
pub(super) struct Best<R, const K: usize>([R; K]);

/// Orders each `at` for which `is_lower` holds with `at + gap`.
#[inline(always)]
fn order<R: Rank, const N: usize>(ranks: &mut [R; N], gap: usize, is_lower: impl Fn(usize) -> bool) {
    unroll::<N>(
        #[inline(always)]
        |at| {
            if gap > 0 && at + gap < N && is_lower(at) {
                (ranks[at], ranks[at + gap]) = ranks[at].ordered(ranks[at + gap]);
            }
        },
    );
}

/// Batcher's odd-even merge sort, for up to 16.
#[inline(always)]
fn sort<R: Rank, const N: usize>(ranks: &mut [R; N]) {
    const STAGES: [(usize, usize); 10] =
        [(1, 1), (2, 2), (2, 1), (4, 4), (4, 2), (4, 1), (8, 8), (8, 4), (8, 2), (8, 1)];
    unroll::<10>(
        #[inline(always)]
        |stage| {
            let (run, gap) = STAGES[stage];
            let is_lower =
                |at: usize| (at & gap == 0) == (gap == run) && at / (2 * run) == (at + gap) / (2 * run);
            order(ranks, if run < N { gap } else { 0 }, is_lower);
        },
    );
}

impl<R: Rank, const K: usize> Best<R, K> {
    #[inline(always)]
    pub fn new(wanted: u32, limit: R) -> Self {
        Self(core::array::from_fn(|at| if (K - at) as u32 <= wanted { limit } else { R::ZERO }))
    }

    /// Only a lower rank gets in.
    #[inline(always)]
    pub fn bound(&self) -> R {
        self.0[K - 1]
    }

    /// Offers a leaf's `len` ranks. Up to [`LEAF`], `rank` gives [`Rank::NEVER`] for the rest.
    #[inline(always)]
    pub fn offer(&mut self, len: u32, rank: impl Fn(usize) -> R) {
        if ON_CPU && K > 8 {
            // So many get in that a branch for each would mostly be guessed wrong.
            let (mut ranks, mut lower) = ([R::NEVER; LEAF], 0_u32);
            for (at, own) in ranks.iter_mut().enumerate() {
                *own = rank(at);
                lower |= ((*own < self.bound()) as u32) << at;
            }
            while lower != 0 {
                self.insert(ranks[lower.trailing_zeros() as usize % LEAF]);
                lower &= lower - 1;
            }
        } else if ON_CPU {
            for at in 0..len as usize {
                self.insert(rank(at));
            }
        } else if size_of::<R>() == 4 {
            self.merge::<LEAF>(rank);
        } else {
            // A batch may be no longer than the list.
            for half in rolled(2).take_while(|half| half * (LEAF as u32 / 2) < len) {
                self.merge::<{ LEAF / 2 }>(
                    #[inline(always)]
                    |at| rank((half as usize & 1) * (LEAF / 2) + at),
                );
            }
        }
    }

    #[inline(always)]
    pub fn for_each(&self, wanted: u32, limit: R, mut visit: impl FnMut(R)) {
        if ON_CPU {
            for &rank in self.0[K - wanted as usize..].iter().take_while(|&&rank| rank < limit) {
                visit(rank);
            }
            return;
        }
        unroll::<K>(
            #[inline(always)]
            |at| {
                if ((K - at) as u32 <= wanted) & (self.0[at] < limit) {
                    visit(self.0[at]);
                }
            },
        );
    }

    #[inline(always)]
    fn insert(&mut self, rank: R) {
        if rank < self.bound() {
            // No branch depends on where it goes. The compiler makes vectors of this only if the list stays in
            // memory, and else moves a long one lane by lane.
            if K > 8 {
                core::hint::black_box(&mut self.0);
            }
            let old = self.0;
            for at in 0..K {
                self.0[at] = rank.between(if at == 0 { R::ZERO } else { old[at - 1] }, old[at]);
            }
        }
    }

    #[inline(always)]
    fn merge<const N: usize>(&mut self, rank: impl Fn(usize) -> R) {
        let mut batch = [R::NEVER; N];
        unroll::<N>(
            #[inline(always)]
            |at| batch[at] = rank(at),
        );
        sort(&mut batch);
        // The lower of each pair are the K lowest of all, and first rise and then fall: half a bitonic sort is left.
        unroll::<N>(|at| self.0[K - 1 - at] = self.0[K - 1 - at].min(batch[at]));
        unroll::<5>(
            #[inline(always)]
            |level| order(&mut self.0, K >> (level + 1), |at| at & K >> (level + 1) == 0),
        );
    }
}

#[cfg(test)]
mod tests {
    use any3d_device::Random;

    use super::*;

    fn keeps_the_lowest<R: Rank, const K: usize, const N: usize>(rank_of: fn(u64) -> R) {
        for seed in 0..200 {
            let key = |at: usize| rank_of(Random::new(seed).at(at as u32).below(1 << 40));
            let (mut ranks, wanted): ([R; 80], _) = (core::array::from_fn(key), 1 + seed as usize % K);
            let [mut merged, mut inserted] =
                [(); 2].map(|()| Best::<R, K>::new(wanted as u32, rank_of(1 << 41)));
            ranks.chunks(N).for_each(|batch| merged.merge::<N>(|at| batch[at]));
            ranks.iter().for_each(|&rank| inserted.insert(rank));
            ranks.sort_unstable();
            assert!(merged.0[K - wanted..] == ranks[..wanted] && inserted.0 == merged.0);
        }
    }

    #[test]
    fn both_ways_keep_the_lowest_ranks() {
        keeps_the_lowest::<Key, 8, 8>(Key);
        keeps_the_lowest::<u32, 32, 16>(|bits| (bits >> 32) as u32);
    }
}
