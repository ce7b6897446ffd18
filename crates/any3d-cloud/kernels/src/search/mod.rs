//! Exact searches, one query a lane, that hand each neighbour to a closure.
//!
//! Queries come in the order of the curve, so a wave's lanes read the same few nodes.

mod best;
pub mod limits;
pub mod lists;

use core::ops::ControlFlow;

use any3d_device::linear::Vec3;
use any3d_device::{In, arguments};
use best::Best;

use crate::index::{Entry, Key, LEAF, Node, Tree, Walk};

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
    /// The node to start from. See [`Walk::from`].
    pub start: u32,
}

impl Query<'_> {
    /// Visits each entry nearer than the root of `square` with its position and key, in an order that is the same
    /// on every device, until `visit` breaks off.
    #[inline(always)]
    pub fn within(&self, square: f32, visit: impl FnMut(u32, Entry, Key) -> ControlFlow<()>) {
        self.below(Key::within(square), visit);
    }

    /// Like [`Self::within`], for the entries whose key is below `bound`.
    #[inline(always)]
    pub fn below(&self, bound: Key, mut visit: impl FnMut(u32, Entry, Key) -> ControlFlow<()>) {
        if !self.point.is_finite() {
            return;
        }
        let key = |_, node: Node| node.key(self.point);
        let mut walk = Walk::from(self.start);
        walk.prune(&self.tree, bound, key);
        while let Some(first) = walk.next_leaf(&self.tree, bound, key) {
            let leaf = self.tree.leaf(first);
            for at in 0..LEAF {
                let entry = leaf.get(at);
                let key = entry.key(self.point);
                if key < bound && visit(first + at as u32, entry, key).is_break() {
                    return;
                }
            }
        }
    }

    /// The number of points nearer than the root of `square`, or any number from `enough` on if there are so many.
    #[inline(always)]
    pub fn count_within(&self, square: f32, enough: u32) -> u32 {
        let (bound, key) = (Key::within(square), |_, node: Node| node.key(self.point));
        let (mut walk, mut count) = (Walk::from(self.start), 0);
        if !self.point.is_finite() {
            return 0;
        }
        walk.prune(&self.tree, bound, key);
        while count < enough
            && let Some(first) = walk.next_leaf(&self.tree, bound, key)
        {
            let leaf = self.tree.leaf(first);
            count += (0..LEAF).map(|at| (leaf.get(at).key(self.point).square() < square) as u32).sum::<u32>();
        }
        count
    }

    /// The lowest key below `bound` and its position, if there is one.
    #[inline(always)]
    pub fn closest(&self, mut bound: Key) -> Option<(Key, u32)> {
        let key = |_, node: Node| node.key(self.point);
        let (mut walk, mut position, mut is_first) = (Walk::from(self.start), u32::MAX, true);
        if !self.point.is_finite() {
            return None;
        }
        while let Some(first) = walk.next_leaf(&self.tree, bound, key) {
            let leaf = self.tree.leaf(first);
            for at in 0..LEAF {
                let key = leaf.get(at).key(self.point);
                (bound, position) = if key < bound { (key, first + at as u32) } else { (bound, position) };
            }
            if core::mem::take(&mut is_first) {
                walk.prune(&self.tree, bound, key);
            }
        }
        (position != u32::MAX).then_some((bound, position))
    }

    /// Visits the neighbours from the nearest on, `K` of them a walk. `K` is 8, 16 or 32.
    #[inline(always)]
    pub fn nearest<const K: usize>(&self, reach: Reach, mut visit: impl FnMut(Key)) {
        let (limit, key) = (Key::within(reach.square), |_, node: Node| node.key(self.point));
        let (mut floor, mut left) = (Key(0), if self.point.is_finite() { reach.count } else { 0 });
        while left > 0 {
            let wanted = left.min(K as u32);
            let (mut best, mut walk, mut seen) = (Best::<K>::new(wanted, limit), Walk::from(self.start), 0);
            while let Some(first) = walk.next_leaf(&self.tree, best.bound(), key) {
                let leaf = self.tree.leaf(first);
                best.offer(core::array::from_fn(|at| {
                    let key = leaf.get(at).key(self.point);
                    if key < floor { Key::NEVER } else { key }
                }));
                seen += LEAF;
                if seen == K {
                    walk.prune(&self.tree, best.bound(), key);
                }
            }
            best.for_each(wanted, limit, &mut visit);
            (floor, left) = (Key(best.bound().0 + 1), if best.bound() < limit { left - wanted } else { 0 });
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
