//! Exact searches, one query a lane, that hand each neighbour to a closure.
//!
//! Queries come in the order of the curve, so a wave's lanes read the same few nodes.

mod best;
pub mod limits;
pub mod lists;
mod nearest;

use core::cell::Cell;
use core::ops::ControlFlow;

use any3d_device::linear::Vec3;
use any3d_device::{In, arguments};
pub use nearest::FEW;

use crate::index::{Entry, Key, LEAF, Link, Node, Tree, Walk};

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

    /// The position of the lowest key below `bound`, if there is one, and a square that no other point is nearer than.
    #[inline(always)]
    pub fn closest(&self, mut bound: Key) -> (Option<u32>, f32) {
        if !self.point.is_finite() {
            return (None, 0.0);
        }
        // The bits of a square, which order as it does.
        let others = &Cell::new(f32::MAX.to_bits());
        let pass_over = |key: Key| others.set(others.get().min(key.square().to_bits()));
        let key_under = |bound: Key| {
            move |_, node: Node| {
                let key = node.key(self.point);
                pass_over(if key < bound { Key::NEVER } else { key });
                key
            }
        };
        let (mut walk, mut position, mut is_first) = (Walk::new(&self.tree, self.start), u32::MAX, true);
        while let Some(leaf) = walk.next_leaf(&self.tree, bound, key_under(bound)) {
            // The entries past the leaf's own are points of the cloud too, so they do no harm.
            let entries = self.tree.leaf(leaf);
            for at in 0..LEAF {
                let (key, place) = (entries.get(at).key(self.point), leaf.first + at as u32);
                let loser = if key < bound { bound } else { key };
                pass_over(if place == position { Key::NEVER } else { loser });
                (bound, position) = if key < bound { (key, place) } else { (bound, position) };
            }
            if core::mem::take(&mut is_first) {
                walk.prune(&self.tree, bound, key_under(bound));
            }
        }
        ((position != u32::MAX).then_some(position), f32::from_bits(others.get()))
    }
}
