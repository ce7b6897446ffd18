//! A balanced tree of boxes over runs of points, with no links: node 1 is the root, and node `n` has children `2n`
//! and `2n + 1`. It serves work that goes level by level, and the building of the index's own tree.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use super::{Entry, Node};

/// The number of points in a leaf.
pub const LEAF: usize = 8;

/// The number of levels that one launch of [`FitLevels`] makes.
pub const LEVELS: u32 = 3;

arguments! {
    /// A kernel's view of a pyramid.
    pub struct Pyramid<'a> {
        /// The points along the curve, filled up to whole leaves.
        pub entries: In<'a, Entry>,
        /// Two for each node.
        pub corners: In<'a, Entry>,
        /// The node of the first leaf, a power of two.
        pub first_leaf: u32,
    }
}

impl<'a> Pyramid<'a> {
    /// A node's box.
    #[inline(always)]
    pub fn node(&self, node: u32) -> Node {
        let corners = self.corners.slice(2 * node as usize..2 * node as usize + 2);
        Node { low: corners.get(0), high: corners.get(1) }
    }

    /// The entries of the leaf that starts at a position.
    #[inline(always)]
    pub fn leaf(&self, position: u32) -> In<'a, Entry> {
        self.entries.slice(position as usize..position as usize + LEAF)
    }
}

impl Node {
    /// Keeps the lower index of each corner.
    #[inline(always)]
    pub(super) fn union(self, other: Self) -> Self {
        let pick = |a: Entry, b: Entry, takes: fn(f32, f32) -> bool| {
            let (p, q, one) = (a.point(), b.point(), |a, b| if takes(a, b) { a } else { b });
            Entry::new(vec3(one(p.x, q.x), one(p.y, q.y), one(p.z, q.z)), a.index().min(b.index()))
        };
        Self { low: pick(self.low, other.low, |a, b| a < b), high: pick(self.high, other.high, |a, b| a > b) }
    }

    #[inline(always)]
    pub(super) fn write(self, corners: Out<Entry>, node: usize) {
        corners.set(2 * node, self.low);
        corners.set(2 * node + 1, self.high);
    }
}

arguments! {
    /// Fits each leaf's box. The index of its high corner is the depth of the cut before it, or else zero.
    pub struct FitLeaves<'a> {
        /// The points along the curve.
        pub entries: In<'a, Entry>,
        /// Where each leaf starts. If this is empty, each has [`LEAF`] points.
        pub starts: In<'a, u32>,
        /// The depth of the cut before each position, if there are `starts`.
        pub depths: In<'a, u16>,
        /// The pyramid's boxes.
        pub corners: Out<'a, Entry>,
        /// The node of the first leaf.
        pub first_leaf: usize,
    }
}

impl MapKernel for FitLeaves<'_> {
    #[inline(always)]
    fn run(&self, leaf: usize) {
        let start_of = |leaf: usize| match leaf < self.starts.len() {
            true => self.starts.get(leaf) as usize,
            false if self.starts.is_empty() => self.entries.len().min(leaf * LEAF),
            false => self.entries.len(),
        };
        let far = Vec3::from([f32::INFINITY; 3]);
        let mut node = Node { low: Entry::new(far, u32::MAX), high: Entry::new(-far, 0) };
        for position in start_of(leaf)..start_of(leaf + 1) {
            let entry = self.entries.get(position);
            if entry.point().x < f32::INFINITY {
                node = node.union(Node { low: entry, high: entry });
            }
        }
        let depth = if leaf < self.starts.len() { self.depths.get(start_of(leaf)) } else { 0 };
        Node { high: Entry::new(node.high.point(), depth.into()), ..node }
            .write(self.corners, self.first_leaf + leaf);
    }
}

arguments! {
    /// Fits the boxes of up to three levels, above one that is done. Each index takes eight nodes of that.
    pub struct FitLevels<'a> {
        /// The tree's boxes.
        pub corners: Out<'a, Entry>,
        /// The first node of the level that is done, which is also its width.
        pub done: usize,
    }
}

impl MapKernel for FitLevels<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let first = self.done + (index << LEVELS);
        let mut nodes: [Node; 1 << LEVELS] = core::array::from_fn(|at| {
            let node = (first + at).min(2 * self.done - 1);
            Node { low: self.corners.get(2 * node), high: self.corners.get(2 * node + 1) }
        });
        for level in 1..LEVELS + 1 {
            for at in 0..1 << (LEVELS - level) {
                nodes[at] = nodes[2 * at].union(nodes[2 * at + 1]);
                if at < self.done >> level {
                    nodes[at].write(self.corners, (first >> level) + at);
                }
            }
        }
    }
}

entry_point!(map fit_leaves: FitLeaves<'_>);
entry_point!(map fit_levels: FitLevels<'_>);
