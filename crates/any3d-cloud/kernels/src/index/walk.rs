//! The one traversal of the tree, which all searches share. It needs no stack.

use super::{Key, Link, Node, Tree};

/// The most steps from the root to a leaf.
pub const MAX_HEIGHT: u32 = 63;

/// A walk over the leaves that may hold something below a bound, the nearer child first.
///
/// It starts at any node, and spreads out from there to the whole tree.
#[derive(Clone, Copy)]
pub struct Walk {
    node: u32,
    link: Link,
    /// Bit `n` is set if the sibling of the ancestor `n` levels up is still to be tried.
    trail: u64,
    /// Whether `node` itself is still to be visited.
    is_open: bool,
}

impl Walk {
    /// A walk from a node: 1 for the root, or [`Tree::leaf_of`] a position that is likely to be near.
    #[inline(always)]
    pub fn new(tree: &Tree, node: u32) -> Self {
        Self { node, link: tree.node(node).1, trail: u64::MAX, is_open: true }
    }

    /// The next leaf. `key` gives a lower bound for a node, from its number and box.
    #[inline(always)]
    pub fn next_leaf(&mut self, tree: &Tree, bound: Key, key: impl Fn(u32, Node) -> Key) -> Option<Link> {
        loop {
            if !self.is_open {
                if self.trail == 0 {
                    return None;
                }
                while self.trail & 1 == 0 {
                    (self.node, self.trail) = (tree.parent(self.node), self.trail >> 1);
                }
                if self.node == 1 {
                    return None;
                }
                let (node, link) = tree.node(self.node ^ 1);
                (self.node, self.link, self.trail) = (self.node ^ 1, link, self.trail ^ 1);
                self.is_open = key(self.node, node) < bound;
            }
            if self.is_open & (self.link.len == 0) {
                let (first, (left, right)) = (2 * self.link.first, tree.pair(self.link.first));
                let (left_key, right_key) = (key(first, left.0), key(first + 1, right.0));
                (self.node, self.link) =
                    if right_key < left_key { (first + 1, right.1) } else { (first, left.1) };
                self.trail = self.trail << 1 | ((left_key < bound) & (right_key < bound)) as u64;
                self.is_open = (left_key < bound) | (right_key < bound);
            }
            if self.is_open & (self.link.len > 0) {
                self.is_open = false;
                return Some(self.link);
            }
        }
    }

    /// Drops the waiting siblings that are past the bound, as most are once it is known.
    ///
    /// The walk would do so too, but here a wave's lanes are in step.
    #[inline(always)]
    pub fn prune(&mut self, tree: &Tree, bound: Key, key: impl Fn(u32, Node) -> Key) {
        let (mut node, mut bit, mut wanted) = (self.node, 1_u64, 0);
        while node > 1 {
            let parent = tree.parent(node);
            wanted |= if key(node ^ 1, tree.node(node ^ 1).0) < bound { bit } else { 0 };
            (node, bit) = (parent, bit << 1);
        }
        self.trail &= wanted;
    }
}
