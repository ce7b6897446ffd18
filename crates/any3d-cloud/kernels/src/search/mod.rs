//! Exact searches, one query a lane, that hand each neighbour to a closure.
//!
//! Queries come in the order of the curve, so a wave's lanes read the same few nodes.

mod best;
pub mod limits;
pub mod lists;

use core::ops::ControlFlow;

use any3d_device::linear::Vec3;
use any3d_device::{In, arguments};
use best::{Best, Rank};

use crate::index::{Entry, Key, LEAF, Link, Node, Tree, Walk};

/// The most neighbours that one walk finds. More take further walks.
pub const ROUND: usize = 32;

arguments! {
    /// Which points are a query's neighbours: the nearest ones within a distance.
    pub struct Reach {
        /// The most that there are, or `u32::MAX` for all.
        pub count: u32,
        /// They are nearer than the root of this, which may be infinite.
        pub square: f32,
    }
}

arguments! {
    /// An index, and the points to look up in it.
    pub struct Search<'a> {
        /// The index.
        pub tree: Tree<'a>,
        /// The points, in an order that keeps near ones together.
        pub queries: In<'a, Entry>,
        /// Whether they are the tree's own entries, so that each can start at its leaf.
        pub are_own: bool,
    }
}

impl<'a> Search<'a> {
    /// The query at a position, and its index in its cloud.
    #[inline(always)]
    pub fn query(&self, position: usize) -> (Query<'a>, usize) {
        let entry = self.queries.get(position);
        let start = if self.are_own { self.tree.leaf_of(position as u32) } else { 1 };
        (Query { tree: self.tree, point: entry.point(), start }, entry.index() as usize)
    }
}

/// A point to look up. One that is not finite has no neighbours.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    /// The index.
    pub tree: Tree<'a>,
    /// The point.
    pub point: Vec3,
    /// The node to start from. See [`Walk::new`].
    pub start: u32,
}

impl Query<'_> {
    /// A bit for each entry of a leaf whose key is below `bound`.
    #[inline(always)]
    pub fn hits(&self, leaf: Link, bound: Key) -> u32 {
        let entries = self.tree.leaf(leaf);
        let mut hits = 0;
        for at in 0..LEAF {
            hits |= ((entries.get(at).key(self.point) < bound) as u32) << at;
        }
        hits & ((1 << leaf.len) - 1)
    }

    /// Visits each leaf that may have such entries, until `visit` breaks off.
    #[inline(always)]
    fn leaves_below(&self, bound: Key, mut visit: impl FnMut(Link) -> ControlFlow<()>) {
        if !self.point.is_finite() {
            return;
        }
        let key = |_, node: Node| node.key(self.point);
        let mut walk = Walk::new(&self.tree, self.start);
        walk.prune(&self.tree, bound, key);
        while let Some(leaf) = walk.next_leaf(&self.tree, bound, key)
            && visit(leaf).is_continue()
        {}
    }

    /// Visits each entry nearer than the root of `square` with its position and key, in an order that is the same
    /// on every device, until `visit` breaks off.
    #[inline(always)]
    pub fn within(&self, square: f32, visit: impl FnMut(u32, Entry, Key) -> ControlFlow<()>) {
        self.below(Key::within(square), visit);
    }

    /// Like [`Self::within`], for the entries whose key is below `bound`.
    #[inline(always)]
    pub fn below(&self, bound: Key, mut visit: impl FnMut(u32, Entry, Key) -> ControlFlow<()>) {
        self.leaves_below(
            bound,
            #[inline(always)]
            |leaf| {
                let mut hits = self.hits(leaf, bound);
                while hits != 0 {
                    let position = leaf.first + hits.trailing_zeros();
                    let entry = self.tree.entries.get(position as usize);
                    visit(position, entry, entry.key(self.point))?;
                    hits &= hits - 1;
                }
                ControlFlow::Continue(())
            },
        );
    }

    /// The number of points nearer than the root of `square`, or any number from `enough` on if there are so many.
    #[inline(always)]
    pub fn count_within(&self, square: f32, enough: u32) -> u32 {
        let (mut count, bound) = (0, Key::within(square));
        self.leaves_below(
            bound,
            #[inline(always)]
            |leaf| {
                count += self.hits(leaf, bound).count_ones();
                if count < enough { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            },
        );
        count
    }

    /// The lowest key below `bound` and its position, if there is one.
    #[inline(always)]
    pub fn closest(&self, mut bound: Key) -> Option<(Key, u32)> {
        if !self.point.is_finite() {
            return None;
        }
        let key = |_, node: Node| node.key(self.point);
        let (mut walk, mut position, mut is_first) = (Walk::new(&self.tree, self.start), u32::MAX, true);
        while let Some(leaf) = walk.next_leaf(&self.tree, bound, key) {
            // The entries past the leaf's own are points of the cloud too, so they do no harm.
            let entries = self.tree.leaf(leaf);
            for at in 0..LEAF {
                let key = entries.get(at).key(self.point);
                (bound, position) =
                    if key < bound { (key, leaf.first + at as u32) } else { (bound, position) };
            }
            if core::mem::take(&mut is_first) {
                walk.prune(&self.tree, bound, key);
            }
        }
        (position != u32::MAX).then_some((bound, position))
    }

    /// The `wanted` lowest ranks from `floor` on and below `limit`.
    #[inline(always)]
    fn lowest<R: Rank, const K: usize>(&self, wanted: u32, floor: R, limit: R) -> Best<R, K> {
        let key = |_, node: Node| node.key(self.point);
        let (mut best, mut walk, mut leaves) =
            (Best::new(wanted, limit), Walk::new(&self.tree, self.start), 0);
        while let Some(leaf) = walk.next_leaf(&self.tree, R::key(best.bound()), key) {
            let entries = self.tree.leaf(leaf);
            best.offer(
                leaf.len,
                #[inline(always)]
                |at| {
                    let rank = R::of(entries.get(at).key(self.point));
                    if (rank >= floor) & (at < leaf.len as usize) { rank } else { R::NEVER }
                },
            );
            // By now there are nearly always enough points for a bound. A wave's lanes count alike.
            leaves += 1;
            if leaves == wanted.div_ceil(8) + 1 {
                walk.prune(&self.tree, R::key(best.bound()), key);
            }
        }
        best
    }

    /// Visits the neighbours from the nearest on, `K` of them a walk. `K` is 8, 16 or 32.
    #[inline(always)]
    pub fn nearest<const K: usize>(&self, reach: Reach, mut visit: impl FnMut(Key)) {
        let (limit, mut floor) = (Key::within(reach.square), Key(0));
        let mut left = if self.point.is_finite() { reach.count } else { 0 };
        while left > 0 {
            let wanted = left.min(K as u32);
            let best = self.lowest::<Key, K>(wanted, floor, limit);
            best.for_each(wanted, limit, &mut visit);
            (floor, left) = (Key(best.bound().0 + 1), if best.bound() < limit { left - wanted } else { 0 });
        }
    }

    /// Visits the squared distances of up to [`ROUND`] neighbours, from the nearest on. With no indices to keep,
    /// that is a third of the work.
    #[inline(always)]
    pub fn nearest_squares(&self, reach: Reach, mut visit: impl FnMut(f32)) {
        if self.point.is_finite() {
            let limit = reach.square.to_bits();
            let best = self.lowest::<u32, ROUND>(reach.count, 0, limit);
            best.for_each(reach.count, limit, &mut |bits| visit(f32::from_bits(bits)));
        }
    }

    /// Visits the neighbours in an order that is the same on every device, by the quickest way.
    #[inline(always)]
    pub fn neighbors(&self, reach: Reach, mut visit: impl FnMut(Key)) {
        let may_take_all = reach.count > ROUND as u32 && reach.square < f32::INFINITY;
        if reach.count == u32::MAX
            || may_take_all && self.count_within(reach.square, reach.count + 1) <= reach.count
        {
            self.within(
                reach.square,
                #[inline(always)]
                |_, _, key| {
                    visit(key);
                    ControlFlow::Continue(())
                },
            );
        } else {
            self.nearest::<ROUND>(reach, visit);
        }
    }
}
