//! Builds the radix tree. Each cut between two positions has a depth, that of the first bit in which their keys
//! differ, and is the split of the node that reaches out to the next shallower cut on either side.
//!
//! A [`Pyramid`] of the leaves gives that reach and its box in one walk, so no node waits for another.

use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use super::pyramid::Pyramid;
use super::{Entry, LEAF, Link, MAX_HEIGHT, Node};

/// The depths from here on divide equal keys, by their positions.
const TIED: u16 = 1 << 15;

arguments! {
    /// Finds the depths of the cuts that one more sort has made. That before the first position is zero.
    pub struct FindDepths<'a> {
        /// The sorted keys. If this is empty, all are equal, which makes a balanced tree.
        pub keys: In<'a, u64>,
        /// The number of sorts before this one.
        pub sorts: u16,
        /// The result so far.
        pub depths: Out<'a, u16>,
    }
}

impl MapKernel for FindDepths<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        if self.sorts > 0 && self.depths.get(position) < TIED {
            return;
        }
        let before = position.saturating_sub(1);
        let change = if self.keys.is_empty() { 0 } else { self.keys.get(position) ^ self.keys.get(before) };
        let depth = match (position, change) {
            (0, _) => 0,
            (_, 0) => TIED + ((position ^ before) as u32).leading_zeros() as u16,
            _ => 64 * self.sorts + change.leading_zeros() as u16,
        };
        self.depths.set(position, depth);
    }
}

arguments! {
    /// Marks the cuts of the nodes that are too large for a leaf, and the first position.
    pub struct MarkLeaves<'a> {
        /// From [`FindDepths`].
        pub depths: In<'a, u16>,
        /// The result.
        pub flags: Out<'a, u8>,
    }
}

impl MapKernel for MarkLeaves<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let (own, last) = (self.depths.get(position), self.depths.len() - 1);
        let (mut goes_left, mut goes_right, mut len) = (true, true, 2);
        for step in 1..LEAF {
            goes_left &= self.depths.get(position.saturating_sub(step)) > own;
            goes_right &= (position + step <= last) & (self.depths.get(last.min(position + step)) > own);
            len += goes_left as usize + goes_right as usize;
        }
        self.flags.set(position, ((len > LEAF) | (position == 0)) as u8);
    }
}

arguments! {
    /// Writes each leaf, and the node that splits before it, each to its place among its parent's children.
    pub struct LinkNodes<'a> {
        /// Of the leaves, with at least one empty one after them.
        pub pyramid: Pyramid<'a>,
        /// Where each leaf starts.
        pub starts: In<'a, u32>,
        /// See [`Tree`](super::Tree).
        pub corners: Out<'a, Entry>,
        /// See [`Tree`](super::Tree).
        pub parents: Out<'a, u32>,
        /// See [`Tree`](super::Tree).
        pub leaves: Out<'a, u32>,
    }
}

impl LinkNodes<'_> {
    /// Writes the node that lies between the cuts before two leaves, whose parent splits at the deeper of them.
    #[inline(always)]
    fn place(&self, (first, end): (u32, u32), node: Node, link: Link) -> u32 {
        let depth = |leaf: u32| self.pyramid.node(self.pyramid.first_leaf + leaf).high.index();
        let number = if depth(first) >= depth(end) { 2 * first + 1 } else { 2 * end };
        let low = Entry::new(node.low.point(), node.low.index() & !Link::LEN_BITS | link.len);
        Node { low, high: Entry::new(node.high.point(), link.first) }.write(self.corners, number as usize);
        number
    }

    /// Adds leaves to a box from one on, in one direction, and gives the first whose cut is not deeper than `depth`.
    #[inline(always)]
    fn grow(&self, node: &mut Node, depth: u32, leaf: u32, goes_left: bool) -> u32 {
        let (first_leaf, side) = (self.pyramid.first_leaf, goes_left as u32);
        let mut at = first_leaf + leaf;
        loop {
            let other = self.pyramid.node(at);
            if other.high.index() > depth {
                (*node, at) = (node.union(other), at + 1 - 2 * side);
                at >>= (at & 1 == side) as u32;
            } else if at < first_leaf {
                at = 2 * at + side;
            } else {
                return at - first_leaf;
            }
        }
    }
}

impl MapKernel for LinkNodes<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let (leaf, first_leaf, start) = (index as u32, self.pyramid.first_leaf, self.starts.get(index));
        let end =
            if index + 1 < self.starts.len() { self.starts.get(index + 1) } else { self.leaves.len() as u32 };
        let mut node = self.pyramid.node(first_leaf + leaf);
        let number = self.place((leaf, leaf + 1), node, Link { len: end - start, first: start });
        (start..end).for_each(|position| self.leaves.set(position as usize, number));
        if leaf == 0 {
            return self.parents.set(0, 0);
        }
        let depth = node.high.index();
        let (first, end) =
            (self.grow(&mut node, depth, leaf - 1, true), self.grow(&mut node, depth, leaf + 1, false));
        let node = node.union(self.pyramid.node(first_leaf + first));
        self.parents.set(index, self.place((first, end), node, Link { len: 0, first: leaf }));
    }
}

arguments! {
    /// Tells whether any pair of siblings lies too deep for a walk.
    pub struct CheckHeight<'a> {
        /// See [`Tree`](super::Tree).
        pub parents: In<'a, u32>,
        /// Is set if so.
        pub is_too_high: Out<'a, u32>,
    }
}

impl MapKernel for CheckHeight<'_> {
    #[inline(always)]
    fn run(&self, mut pair: usize) {
        let mut height = 0;
        while pair > 0 {
            (pair, height) = (self.parents.get(pair) as usize / 2, height + 1);
        }
        if height > MAX_HEIGHT {
            self.is_too_high.set(0, 1);
        }
    }
}

entry_point!(map find_depths: FindDepths<'_>);
entry_point!(map mark_leaves: MarkLeaves<'_>);
entry_point!(map link_nodes: LinkNodes<'_>);
entry_point!(map check_height: CheckHeight<'_>);
