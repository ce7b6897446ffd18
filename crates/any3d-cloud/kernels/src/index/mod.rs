//! The neighbour index: points in the order of a Hilbert curve, under a binary radix tree of boxes.
//!
//! Each node splits where the curve's cells do, so boxes hardly overlap and a search opens few. A tree that halves
//! the number of points instead takes six times the steps for a nearest neighbour.

pub mod curve;
pub mod link;
pub mod pyramid;
mod walk;

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::fast_max;
use any3d_device::{In, Vec4, arguments};
use bytemuck::{Pod, Zeroable};
pub use walk::{MAX_HEIGHT, Walk};

/// The most points in a leaf.
pub const LEAF: usize = 16;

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
    /// The lowest corner, with an index that no point in the box is below.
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
    /// A kernel's view of an index. Node 1 is the root, and nodes `2n` and `2n + 1` are siblings.
    pub struct Tree<'a> {
        /// The points along the curve, and [`LEAF`] more that no search finds. An entry's place here is its position.
        pub entries: In<'a, Entry>,
        /// Two for each node, with its [`Link`] in their indices.
        pub corners: In<'a, Entry>,
        /// The parent of each pair of siblings, which for the root is 0.
        pub parents: In<'a, u32>,
        /// The leaf of each position.
        pub leaves: In<'a, u32>,
    }
}

/// What a node holds.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    /// The number of a leaf's points, or zero for a node with children.
    pub len: u32,
    /// A leaf's first position, or else half the number of the first child.
    pub first: u32,
}

impl Link {
    /// The bits of a node's lowest index that hold `len` instead. What is left is still a lower bound.
    const LEN_BITS: u32 = 31;
}

impl<'a> Tree<'a> {
    #[inline(always)]
    fn unpack(low: Entry, high: Entry) -> (Node, Link) {
        let link = Link { len: low.index() & Link::LEN_BITS, first: high.index() };
        (Node { low: Entry::new(low.point(), low.index() & !Link::LEN_BITS), high }, link)
    }

    /// A node's box and contents.
    #[inline(always)]
    pub fn node(&self, node: u32) -> (Node, Link) {
        let corners = self.corners.slice(2 * node as usize..2 * node as usize + 2);
        Self::unpack(corners.get(0), corners.get(1))
    }

    /// The same for nodes `2 * pair` and `2 * pair + 1`.
    #[inline(always)]
    pub fn pair(&self, pair: u32) -> ((Node, Link), (Node, Link)) {
        let corners = self.corners.slice(4 * pair as usize..4 * pair as usize + 4);
        (Self::unpack(corners.get(0), corners.get(1)), Self::unpack(corners.get(2), corners.get(3)))
    }

    /// A node's parent.
    #[inline(always)]
    pub fn parent(&self, node: u32) -> u32 {
        self.parents.get(node as usize / 2)
    }

    /// The leaf that holds a position.
    #[inline(always)]
    pub fn leaf_of(&self, position: u32) -> u32 {
        self.leaves.get(position as usize)
    }

    /// [`LEAF`] entries from a leaf's first on, of which only its `len` are its own.
    #[inline(always)]
    pub fn leaf(&self, leaf: Link) -> In<'a, Entry> {
        self.entries.slice(leaf.first as usize..leaf.first as usize + LEAF)
    }
}
