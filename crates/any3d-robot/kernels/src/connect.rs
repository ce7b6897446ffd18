//! Ways to propose edges. Each kernel fills one place of a table, and flags it if the edge is wanted.

use any3d_cloud_kernels::coordinates::Coordinates;
use any3d_device::{Divisor, In, MapKernel, Out, arguments, entry_point};

use crate::weights::length;

/// The places that a node of a lattice has: itself and its 26 neighbours.
pub const LATTICE_PLACES: usize = 27;

arguments! {
    /// Edges, of which some are wanted.
    pub struct Proposals<'a> {
        /// The edges.
        pub pairs: Out<'a, [u32; 2]>,
        /// 1 for each that is wanted.
        pub flags: Out<'a, u8>,
    }
}

impl Proposals<'_> {
    #[inline(always)]
    fn set(&self, place: usize, [from, to]: [u32; 2], is_wanted: bool) {
        self.pairs.set(place, [from, to]);
        self.flags.set(place, (is_wanted && from != to).into());
    }
}

arguments! {
    /// The nodes along each axis of a lattice, in which z runs fastest.
    pub struct LatticeSize {
        /// Along x.
        pub x: u32,
        /// Along y.
        pub y: Divisor,
        /// Along z.
        pub z: Divisor,
    }
}

impl LatticeSize {
    #[inline(always)]
    fn cell_of(&self, node: u32) -> [u32; 3] {
        let (row, z) = self.z.div_rem(node);
        let (x, y) = self.y.div_rem(row);
        [x, y, z]
    }
}

arguments! {
    /// Places a node of a lattice.
    pub struct LatticeNodes<'a> {
        /// The lattice.
        pub size: LatticeSize,
        /// The first node.
        pub corner: [f64; 3],
        /// The step along each axis.
        pub spacing: [f64; 3],
        /// The result.
        pub nodes: Out<'a, [f64; 3]>,
    }
}

impl MapKernel for LatticeNodes<'_> {
    #[inline(always)]
    fn run(&self, node: usize) {
        let cell = self.size.cell_of(node as u32);
        let along = |axis: usize| self.corner[axis] + f64::from(cell[axis]) * self.spacing[axis];
        self.nodes.set(node, [along(0), along(1), along(2)]);
    }
}

arguments! {
    /// Joins a node of a lattice to a neighbour. The edges come in ascending order.
    pub struct LatticeEdges<'a> {
        /// The lattice.
        pub size: LatticeSize,
        /// The result.
        pub proposals: Proposals<'a>,
    }
}

impl MapKernel for LatticeEdges<'_> {
    #[inline(always)]
    fn run(&self, place: usize) {
        let (node, offset) = (place as u32 / LATTICE_PLACES as u32, place as u32 % LATTICE_PLACES as u32);
        let ([x, y, z], rows, depth) = (self.size.cell_of(node), self.size.y.get(), self.size.z.get());
        let moved = |at: u32, by: u32| (at + by % 3).wrapping_sub(1);
        let (x, y, z) = (moved(x, offset / 9), moved(y, offset / 3), moved(z, offset));
        let is_inside = x < self.size.x && y < rows && z < depth;
        self.proposals.set(place, [node, if is_inside { (x * rows + y) * depth + z } else { node }], true);
    }
}

arguments! {
    /// Joins a node to a neighbour that a search found.
    pub struct NearestEdges<'a> {
        /// A row for each node, with -1 in the places that are left.
        pub neighbors: In<'a, i32>,
        /// The places of a row.
        pub width: Divisor,
        /// The result.
        pub proposals: Proposals<'a>,
    }
}

impl MapKernel for NearestEdges<'_> {
    #[inline(always)]
    fn run(&self, place: usize) {
        let neighbor = self.neighbors.get(place);
        self.proposals.set(place, [self.width.div_rem(place as u32).0, neighbor as u32], neighbor >= 0);
    }
}

arguments! {
    /// Joins one of the last nodes to any node within reach.
    pub struct StarEdges<'a> {
        /// The nodes.
        pub nodes: Coordinates<'a>,
        /// Their number.
        pub count: Divisor,
        /// The first of those to join.
        pub first: u32,
        /// The longest edge.
        pub reach: f32,
        /// The result.
        pub proposals: Proposals<'a>,
    }
}

impl MapKernel for StarEdges<'_> {
    #[inline(always)]
    fn run(&self, place: usize) {
        let (row, other) = self.count.div_rem(place as u32);
        let pair = [self.first + row, other];
        let length = length(self.nodes, pair);
        self.proposals.set(place, pair, length <= self.reach && length < f32::INFINITY);
    }
}

entry_point!(map lattice_nodes: LatticeNodes<'_>);
entry_point!(map lattice_edges: LatticeEdges<'_>);
entry_point!(map nearest_edges: NearestEdges<'_>);
entry_point!(map star_edges: StarEdges<'_>);
