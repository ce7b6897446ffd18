//! The neighbour index: points in the order of a Hilbert curve, under a balanced binary tree of boxes.
//!
//! Eight points in a row make a leaf. Node 1 is the root and node `n` has children `2n` and `2n + 1`, so the tree
//! stores no links and a walk needs no stack. It follows the number of points, not their spacing.

pub mod build;
pub mod curve;
mod walk;

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::fast_max;
use any3d_device::{In, Vec4, arguments};
use bytemuck::{Pod, Zeroable};
pub use walk::Walk;

/// The number of points in a leaf.
pub const LEAF: usize = 8;

/// A squared distance and an index as one number, so that the nearer is the less, and then the lower index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(pub u64);

impl Key {
    /// Past every bound.
    pub const NEVER: Self = Self(u64::MAX);

    /// `square` is not negative. NaN and infinity come after all that is finite.
    #[inline(always)]
    pub fn new(square: f32, index: u32) -> Self {
        Self((square.to_bits() as u64) << 32 | index as u64)
    }

    /// The bound that lets in what is nearer than this squared distance.
    #[inline(always)]
    pub fn within(square: f32) -> Self {
        Self::new(square, 0)
    }

    /// The squared distance.
    #[inline(always)]
    pub fn square(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    /// The point's index in its cloud.
    #[inline(always)]
    pub fn index(self) -> u32 {
        self.0 as u32
    }
}

/// A point with its index in its cloud. One that is not finite has infinite coordinates.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct Entry(Vec4<u32>);

impl Entry {
    /// Packs the two.
    #[inline(always)]
    pub fn new(point: Vec3, index: u32) -> Self {
        Self(Vec4([point.x.to_bits(), point.y.to_bits(), point.z.to_bits(), index]))
    }

    /// The point.
    #[inline(always)]
    pub fn point(self) -> Vec3 {
        let [x, y, z, _] = self.0.0;
        vec3(f32::from_bits(x), f32::from_bits(y), f32::from_bits(z))
    }

    /// Its index in its cloud.
    #[inline(always)]
    pub fn index(self) -> u32 {
        self.0.0[3]
    }

    /// Its key as a neighbour of `query`.
    #[inline(always)]
    pub fn key(self, query: Vec3) -> Key {
        let offset = self.point() - query;
        Key::new(offset.dot(offset), self.index())
    }
}

/// The box of some points. With no finite point, it is infinitely far from everything.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// The lowest corner, with the lowest index of the points.
    pub low: Entry,
    /// The highest corner.
    pub high: Entry,
}

impl Node {
    /// No point in the box has a lower key, also after rounding, since each step here is monotonic.
    ///
    /// The index lets a search among duplicates pass over all but the first few.
    #[inline(always)]
    pub fn key(self, query: Vec3) -> Key {
        let (below, above) = (self.low.point() - query, query - self.high.point());
        let gap = |below: f32, above: f32| fast_max(fast_max(below, above), 0.0);
        let offset = vec3(gap(below.x, above.x), gap(below.y, above.y), gap(below.z, above.z));
        Key::new(offset.dot(offset), self.low.index())
    }

    /// No two points in the box have a larger squared distance.
    #[inline(always)]
    pub fn squared_diameter(self) -> f32 {
        let diagonal = self.high.point() - self.low.point();
        diagonal.dot(diagonal)
    }
}

arguments! {
    /// A kernel's view of an index.
    pub struct Tree<'a> {
        /// The points along the curve, filled up to whole leaves. An entry's place here is its position.
        pub entries: In<'a, Entry>,
        /// Two for each node.
        pub corners: In<'a, Entry>,
        /// The node of the first leaf, a power of two.
        pub first_leaf: u32,
    }
}

impl<'a> Tree<'a> {
    /// A node's box.
    #[inline(always)]
    pub fn node(&self, node: u32) -> Node {
        let corners = self.corners.slice(2 * node as usize..2 * node as usize + 2);
        Node { low: corners.get(0), high: corners.get(1) }
    }

    /// The boxes of a node's children.
    #[inline(always)]
    pub fn children(&self, node: u32) -> (Node, Node) {
        let corners = self.corners.slice(4 * node as usize..4 * node as usize + 4);
        let child = |first: usize| Node { low: corners.get(first), high: corners.get(first + 1) };
        (child(0), child(2))
    }

    /// The entries of the leaf that starts at a position.
    #[inline(always)]
    pub fn leaf(&self, position: u32) -> In<'a, Entry> {
        self.entries.slice(position as usize..position as usize + LEAF)
    }

    /// The node of the leaf that holds a position.
    #[inline(always)]
    pub fn leaf_of(&self, position: u32) -> u32 {
        self.first_leaf + position / LEAF as u32
    }

    /// The position after a node's last.
    #[inline(always)]
    pub fn end_of(&self, node: u32) -> u32 {
        (((node + 1) << (node.leading_zeros() - self.first_leaf.leading_zeros())) - self.first_leaf)
            * LEAF as u32
    }
}
