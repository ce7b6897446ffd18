//! The one traversal of the tree, which all searches share.

use super::{Key, LEAF, Node, Tree};

/// A walk over the leaves that may hold something below a bound, the nearer child first.
///
/// It starts at any node, and spreads out from there to the whole tree.
#[derive(Clone, Copy)]
pub struct Walk {
    node: u32,
    /// Bit `n` is set if the sibling of the ancestor `n` levels up is still to be tried.
    trail: u32,
    /// Whether `node` itself is still to be visited.
    is_open: bool,
}

impl Walk {
    /// A walk from a node: 1 for the root, or [`Tree::leaf_of`] a position that is likely to be near.
    #[inline(always)]
    pub fn from(node: u32) -> Self {
        Self { node, trail: (1 << (31 - node.leading_zeros())) - 1, is_open: true }
    }

    /// The first position of the next leaf. `key` gives a lower bound for a node, from its number and box.
    #[inline(always)]
    pub fn next_leaf(&mut self, tree: &Tree, bound: Key, key: impl Fn(u32, Node) -> Key) -> Option<u32> {
        loop {
            if !self.is_open {
                if self.trail == 0 {
                    return None;
                }
                let levels = self.trail.trailing_zeros();
                (self.node, self.trail) = (self.node >> levels ^ 1, self.trail >> levels ^ 1);
                self.is_open = key(self.node, tree.node(self.node)) < bound;
            }
            if self.is_open & (self.node < tree.first_leaf) {
                let (left, right) = tree.children(self.node);
                let (left, right) = (key(2 * self.node, left), key(2 * self.node + 1, right));
                self.node = 2 * self.node + (right < left) as u32;
                self.trail = self.trail << 1 | ((left < bound) & (right < bound)) as u32;
                self.is_open = (left < bound) | (right < bound);
            }
            if self.is_open & (self.node >= tree.first_leaf) {
                self.is_open = false;
                return Some((self.node - tree.first_leaf) * LEAF as u32);
            }
        }
    }

    /// Drops the waiting siblings that are past the bound, as most are once it is known.
    ///
    /// The walk would do so too, but here the loads overlap and a wave's lanes are in step.
    #[inline(always)]
    pub fn prune(&mut self, tree: &Tree, bound: Key, key: impl Fn(u32, Node) -> Key) {
        let mut wanted = 0;
        for first in (0..32 - self.trail.leading_zeros()).step_by(4) {
            for level in [first, first + 1, first + 2, first + 3].iter() {
                // Past the root, any node will do.
                let sibling = (self.node >> level ^ 1).max(1);
                wanted |= ((key(sibling, tree.node(sibling)) < bound) as u32) << level;
            }
        }
        self.trail &= wanted;
    }
}
