//! Each lane takes one body through the tree of the other set, or through one part of that tree.

use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use super::bodies::BodySet;
use super::gjk::comes_within;
use super::tree::{Probe, Tree};
use crate::vector::{Wide, greater};

/// The most pairs that are listed.
pub const MAX_PAIRS: u32 = 1 << 28;

/// A lane adds to the tally once for so many pairs.
const BATCH: u32 = 64;

/// Bodies touch if their gap is under this share of their size, so that rounding does not part neighbouring voxels.
const TOUCH: f64 = 1e-9;

/// The same for their distance from the origin, which limits how well their places are known.
const ROUNDING: f64 = 1e-15;

arguments! {
    /// What a search writes.
    pub enum Report {
        /// A flag for each query that hits.
        Queries,
        /// A flag for each target that is hit.
        Targets,
        /// Each lane's number of pairs.
        Counts,
        /// The pairs.
        Pairs,
    }
}

arguments! {
    /// Finds the targets within a margin of each query.
    pub struct Search<'a> {
        /// One set.
        pub queries: BodySet<'a>,
        /// The other.
        pub targets: BodySet<'a>,
        /// The tree of the targets.
        pub tree: Tree<'a>,
        /// The widest gap that counts.
        pub margin: f64,
        /// A query has a lane for each node at this depth.
        pub split_levels: u32,
        /// Whether a target is the first of a pair.
        pub is_swapped: bool,
        /// The number of bits that the second of a pair has in a key.
        pub second_bits: u32,
        /// What to write.
        pub report: Report,
        /// From zero.
        pub flags: Out<'a, u8>,
        /// One for each lane.
        pub counts: Out<'a, u32>,
        /// From zero, the batches that all lanes have counted. They give up once that passes the limit.
        pub tally: Out<'a, u32>,
        /// Where each lane's pairs go.
        pub offsets: In<'a, u32>,
        /// The pairs.
        pub keys: Out<'a, u64>,
    }
}

/// The same index, but the compiler cannot tell, so it does not keep all that follows from it in registers throughout
/// a loop. `turn` changes as that loop runs, and is below 2^31.
#[inline(always)]
fn afresh(index: usize, turn: u32) -> usize {
    (index as u32 + (turn >> 31)) as usize
}

impl Search<'_> {
    #[inline(always)]
    fn collide(&self, query: usize, target: usize) -> bool {
        let (own, other) = (self.queries.outline(query), self.targets.outline(target));
        let (half, reach) = (
            own.rest + own.along.abs() + other.rest + other.along.abs(),
            own.radius + other.radius + self.margin,
        );
        let slack = TOUCH * (half.taxicab() + reach) + ROUNDING * own.center.taxicab();
        let gap = ((own.center - other.center).abs() - half).map(|gap| greater(gap, 0.0));
        if gap.squared() > (reach + slack) * (reach + slack) {
            return false;
        }
        // Voxels are their own boxes.
        if !self.queries.cells.is_empty() & !self.targets.cells.is_empty() {
            return true;
        }
        let offset = self.queries.anchor(query) - self.targets.anchor(target);
        comes_within(
            offset,
            #[inline(always)]
            |direction: Wide, step: u32| {
                let (query, target) = (afresh(query, step), afresh(target, step));
                offset + self.queries.support(query, direction) - self.targets.support(target, -direction)
            },
            reach,
            slack,
        )
    }

    /// Reports a lane's pair with this number, and says whether to look for more.
    #[inline(always)]
    fn record(&self, lane: usize, number: u32, query: usize, target: usize) -> bool {
        match self.report {
            Report::Queries => self.flags.set(query, 1),
            Report::Targets => self.flags.set(target, 1),
            Report::Counts => {
                return number % BATCH < BATCH - 1 || self.tally.atomic(0).add(1) < MAX_PAIRS / BATCH;
            }
            Report::Pairs => {
                let (first, second) = if self.is_swapped { (target, query) } else { (query, target) };
                let key = (first as u64) << self.second_bits | second as u64;
                self.keys.set((self.offsets.get(lane) + number) as usize, key);
                return number + 1 < self.counts.get(lane);
            }
        }
        self.report == Report::Targets
    }
}

impl MapKernel for Search<'_> {
    #[inline(always)]
    fn run(&self, lane: usize) {
        if self.report == Report::Pairs && self.counts.get(lane) == 0 {
            return;
        }
        let (query, parts) = (lane >> self.split_levels, 1 << self.split_levels);
        let (root, leaves) = (parts + (lane as u32 & (parts - 1)), self.tree.nodes.len() as u32 / 2);
        let (probe, is_finite) = Probe::new(self.queries.outline(query), self.margin, self.tree.origin);
        // The next node after a subtree, or zero after the last.
        let after = |node: u32| {
            let next = (node + 1) >> (node + 1).trailing_zeros();
            if next.leading_zeros() >= root.leading_zeros() { 0 } else { next }
        };
        let (mut node, mut count) = (if is_finite { root } else { 0 }, 0);
        loop {
            // All lanes of a wave find a leaf before any tests one, which is the long part.
            while node != 0 {
                match probe.meets(self.tree.nodes.get(node as usize)) {
                    true if node >= leaves => break,
                    true => node *= 2,
                    false => node = after(node),
                }
            }
            if node == 0 {
                break;
            }
            let target = self.tree.order.get((node - leaves) as usize).index() as usize;
            let (lane, query) = (afresh(lane, node), afresh(query, node));
            node = after(node);
            let is_known = self.report == Report::Targets && self.flags.get(target) != 0;
            if !is_known && self.collide(query, target) {
                node = if self.record(lane, count, query, target) { node } else { 0 };
                count += 1;
            }
        }
        if self.report == Report::Counts {
            self.counts.set(lane, count);
        }
    }
}

arguments! {
    /// Unpacks keys.
    pub struct SplitPairs<'a> {
        /// The input.
        pub keys: In<'a, u64>,
        /// The number of bits of the second of a pair.
        pub second_bits: u32,
        /// The result.
        pub pairs: Out<'a, [u32; 2]>,
    }
}

impl MapKernel for SplitPairs<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let key = self.keys.get(index);
        self.pairs.set(index, [(key >> self.second_bits) as u32, key as u32 & ((1 << self.second_bits) - 1)]);
    }
}

entry_point!(map search: Search<'_>);
entry_point!(map split_pairs: SplitPairs<'_>);
