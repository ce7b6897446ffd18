//! The k nearest neighbours.
//!
//! A few are ranked by their whole keys. Many keys would not fit a GPU's registers, so many neighbours are ranked by
//! their distances alone. That gives a limit, and a second walk takes what lies below it.

use super::best::{Best, Rank};
use super::{Query, Reach};
use crate::index::{Key, Node, Walk};

/// The most neighbours that are ranked by their keys.
pub const FEW: usize = 8;

/// The most neighbours that one walk ranks by distance. One more place shows whether the last is tied.
pub(super) const ROUND: u32 = 31;

/// How far a search by distances has come.
#[derive(Clone, Copy)]
struct Progress {
    /// All keys below this are neighbours.
    floor: Key,
    /// The number of distances that are still to be found.
    left: u32,
    /// The number of neighbours at the floor's distance that are still to be chosen, by their indices.
    tied: u32,
}

impl Query<'_> {
    /// The `wanted` lowest ranks below `limit`. `bound` gives the key that lets in all lower ranks than one.
    #[inline(always)]
    fn lowest<R: Rank, const K: usize>(
        &self,
        wanted: u32,
        limit: R,
        rank: impl Fn(Key) -> R,
        bound: impl Fn(R) -> Key,
    ) -> Best<R, K> {
        let key = |_, node: Node| node.key(self.point);
        let (mut best, mut walk, mut leaves) =
            (Best::new(wanted, limit), Walk::new(&self.tree, self.start), 0);
        while let Some(leaf) = walk.next_leaf(&self.tree, bound(best.bound()), key) {
            let entries = self.tree.leaf(leaf);
            best.offer(
                leaf.len,
                #[inline(always)]
                |at| {
                    let rank = rank(entries.get(at).key(self.point));
                    if at < leaf.len as usize { rank } else { R::NEVER }
                },
            );
            // By now there are nearly always enough points for a bound. A wave's lanes count alike.
            leaves += 1;
            if leaves == wanted.div_ceil(8) + 1 {
                walk.prune(&self.tree, bound(best.bound()), key);
            }
        }
        best
    }

    /// Visits up to [`FEW`] neighbours, from the nearest on.
    #[inline(always)]
    pub fn nearest_few(&self, reach: Reach, visit: impl FnMut(Key)) {
        if self.point.is_finite() {
            let limit = Key::within(reach.square);
            let best = self.lowest::<Key, FEW>(reach.count, limit, |key| key, |key| key);
            best.for_each(reach.count, limit, visit);
        }
    }

    /// One walk, which breaks the tie if there is one, or else visits the next distances below `square`.
    #[inline(always)]
    fn advance(&self, progress: Progress, square: f32, visit: &mut impl FnMut(f32)) -> Progress {
        let Progress { floor, left, tied } = progress;
        let (is_tie, tie, count) = (tied > 0, floor.square().to_bits(), left.min(ROUND));
        let (wanted, limit) = if is_tie { (tied, u32::MAX) } else { (count + 1, square.to_bits()) };
        let best = self.lowest::<u32, { ROUND as usize + 1 }>(
            wanted,
            limit,
            #[inline(always)]
            |key| {
                let bits = key.square().to_bits();
                let rank = if is_tie { key.index() } else { bits };
                if (key < floor) | (is_tie & (bits != tie)) { u32::NEVER } else { rank }
            },
            |rank| if is_tie { Key::new(floor.square(), rank) } else { Key::within(f32::from_bits(rank)) },
        );
        if is_tie {
            return Progress { floor: Key::new(floor.square(), best.bound() + 1), left, tied: 0 };
        }
        let (next, mut seen, mut tied) = (best.bound(), 0, 0);
        best.for_each(
            wanted,
            limit,
            #[inline(always)]
            |bits| {
                if seen < count {
                    visit(f32::from_bits(bits));
                    (seen, tied) = (seen + 1, tied + (bits == next) as u32);
                }
            },
        );
        let floor = floor.max(Key::within(f32::from_bits(next)));
        Progress { floor, left: if next < limit { left - count } else { 0 }, tied }
    }

    #[inline(always)]
    fn search(&self, reach: Reach, breaks_last_tie: bool, mut visit: impl FnMut(f32)) -> Key {
        let mut progress = Progress { floor: Key(0), left: reach.count, tied: 0 };
        if self.point.is_finite() {
            // The first walk is mostly the only one, and on its own it has no floor and no tie to test.
            progress = self.advance(progress, reach.square, &mut visit);
            while progress.left > 0 || breaks_last_tie && progress.tied > 0 {
                progress = self.advance(progress, reach.square, &mut visit);
            }
        }
        progress.floor
    }

    /// Visits the neighbours' squared distances, from the nearest on.
    #[inline(always)]
    pub fn squares(&self, reach: Reach, visit: impl FnMut(f32)) {
        self.search(reach, false, visit);
    }

    /// Does the same, and gives the key that the neighbours are below, and no other point.
    #[inline(always)]
    pub fn limit(&self, reach: Reach, visit: impl FnMut(f32)) -> Key {
        self.search(reach, true, visit)
    }
}
