//! Lays out the sorted points, and fits the boxes over them from the leaves up.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use super::curve::Cells;
use super::{Entry, LEAF, Node};

const FAR: Vec3 = vec3(f32::INFINITY, f32::INFINITY, f32::INFINITY);

/// The number of levels that one launch of [`FitLevels`] makes.
pub const LEVELS: u32 = 3;

impl Node {
    #[inline(always)]
    fn empty() -> Self {
        Self { low: Entry::new(FAR, u32::MAX), high: Entry::new(-FAR, 0) }
    }

    #[inline(always)]
    fn union(self, other: Self) -> Self {
        let pick = |a: Entry, b: Entry, takes: fn(f32, f32) -> bool| {
            let (a, b, one) = (a.point(), b.point(), |a, b| if takes(a, b) { a } else { b });
            vec3(one(a.x, b.x), one(a.y, b.y), one(a.z, b.z))
        };
        let index = self.low.index().min(other.low.index());
        Self {
            low: Entry::new(pick(self.low, other.low, |a, b| a < b), index),
            high: Entry::new(pick(self.high, other.high, |a, b| a > b), 0),
        }
    }

    #[inline(always)]
    fn write(self, corners: Out<Entry>, node: usize) {
        corners.set(2 * node, self.low);
        corners.set(2 * node + 1, self.high);
    }
}

arguments! {
    /// Copies points in an order, and fills the rest with points that no search finds.
    pub struct ListEntries<'a> {
        /// The input.
        pub points: In<'a, Vec3>,
        /// An index for each position. If this is empty, the order stays.
        pub order: In<'a, u32>,
        /// The result.
        pub entries: Out<'a, Entry>,
        /// Is cleared for [`FindCrowds`], unless it is empty.
        pub is_crowded: Out<'a, u32>,
    }
}

impl MapKernel for ListEntries<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let entry = if position < self.points.len() {
            let index = if self.order.is_empty() { position as u32 } else { self.order.get(position) };
            let point = self.points.get(index as usize);
            Entry::new(if point.is_finite() { point } else { FAR }, index)
        } else {
            Entry::new(FAR, u32::MAX)
        };
        self.entries.set(position, entry);
        if position == 0 && !self.is_crowded.is_empty() {
            self.is_crowded.set(0, 0);
        }
    }
}

arguments! {
    /// Tells whether any cell needs a further sort.
    pub struct FindCrowds<'a> {
        /// The input.
        pub cells: Cells<'a>,
        /// Is set if so.
        pub is_crowded: Out<'a, u32>,
    }
}

impl FindCrowds<'_> {
    /// The distance between the positions that it looks at. A crowd of any note spans several.
    pub const STRIDE: usize = 17;
}

impl MapKernel for FindCrowds<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        if self.cells.needs_order(index * Self::STRIDE) {
            self.is_crowded.set(0, 1);
        }
    }
}

arguments! {
    /// Fits each leaf's box.
    pub struct FitLeaves<'a> {
        /// Whole leaves, though maybe fewer than the tree has.
        pub entries: In<'a, Entry>,
        /// The tree's boxes.
        pub corners: Out<'a, Entry>,
        /// The node of the first leaf.
        pub first_leaf: usize,
    }
}

impl MapKernel for FitLeaves<'_> {
    #[inline(always)]
    fn run(&self, leaf: usize) {
        let mut node = Node::empty();
        if leaf * LEAF < self.entries.len() {
            let entries = self.entries.slice(leaf * LEAF..leaf * LEAF + LEAF);
            for entry in (0..LEAF).map(|at| entries.get(at)) {
                if entry.point().x < f32::INFINITY {
                    node = node.union(Node { low: entry, high: entry });
                }
            }
        }
        node.write(self.corners, self.first_leaf + leaf);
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

entry_point!(map list_entries: ListEntries<'_>);
entry_point!(map find_crowds: FindCrowds<'_>);
entry_point!(map fit_leaves: FitLeaves<'_>);
entry_point!(map fit_levels: FitLevels<'_>);
