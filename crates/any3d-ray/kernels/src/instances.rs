//! Instances. The tree over them ends in portals: nodes with no contents, which hold a transform and lead to a root.
//!
//! A traversal thus meets instances from near to far like any other nodes, and needs no second kind of stack entry.

use any3d_device::linear::{Mat3, Vec3, vec3};
use any3d_device::{In, MapKernel, Out, Vec4, arguments, entry_point};
use bytemuck::{Pod, Zeroable};

use crate::node::{Links, Node};
use crate::record::Record;

/// The way from the world into an instance.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Portal {
    /// The inverse of the linear part.
    pub inverse: Mat3,
    /// Where the instance's origin lies. Taking it off first keeps far instances precise.
    pub translation: Vec3,
    /// The index of the root that it leads to.
    pub root: u32,
}

impl Portal {
    /// A ray's origin and direction within the instance. Distances along it stay the same.
    #[inline(always)]
    pub fn enter(&self, origin: Vec3, direction: Vec3) -> (Vec3, Vec3) {
        (self.inverse * (origin - self.translation), self.inverse * direction)
    }
}

impl Node {
    /// Whether it is a portal, whose first primitive is the number of its instance.
    #[inline(always)]
    pub fn is_portal(&self) -> bool {
        self.links.contents.0 == 0 && self.links.first_node != 0
    }

    /// A portal's way, and the [`Self::unit`] of its root.
    #[inline(always)]
    pub fn portal(&self) -> (Portal, f32) {
        let part = |row: usize, column: usize| f32::from_bits(self.planes[row].0[column]);
        let row = |row: usize| vec3(part(row, 0), part(row, 1), part(row, 2));
        let (inverse, translation) =
            (Mat3::from_rows(row(0), row(1), row(2)), vec3(part(0, 3), part(1, 3), part(2, 3)));
        (Portal { inverse, translation, root: self.links.first_node }, self.unit())
    }
}

arguments! {
    /// Copies a tree to its place among others.
    pub struct MoveTree<'a> {
        /// The input.
        pub nodes: In<'a, Node>,
        /// The input.
        pub records: In<'a, Record>,
        /// Its place among the nodes.
        pub first_node: u32,
        /// Its place among the records.
        pub first_record: u32,
        /// The result.
        pub all_nodes: Out<'a, Node>,
        /// The result.
        pub all_records: Out<'a, Record>,
    }
}

impl MapKernel for MoveTree<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        if index < self.records.len() {
            self.all_records.set(self.first_record as usize + index, self.records.get(index));
        }
        if index < self.nodes.len() {
            let mut node = self.nodes.get(index);
            if node.links.contents.0 != 0 {
                node.links.parent += 8 * self.first_node;
                node.links.first_node += self.first_node;
                node.links.first_primitive += self.first_record;
            }
            self.all_nodes.set(self.first_node as usize + index, node);
        }
    }
}

arguments! {
    /// Copies the tree over the instances to the start of the nodes, and fills in its portals.
    pub struct OpenPortals<'a> {
        /// That tree.
        pub top: In<'a, Node>,
        /// For each instance.
        pub portals: In<'a, Portal>,
        /// Holds the other trees already.
        pub nodes: Out<'a, Node>,
    }
}

impl MapKernel for OpenPortals<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let mut node = self.top.get(index);
        if node.links.contents.0 == 0 {
            let Portal { inverse, translation, root } = self.portals.get(node.links.first_primitive as usize);
            let row = |row: Vec3, last: f32| {
                Vec4([row.x.to_bits(), row.y.to_bits(), row.z.to_bits(), last.to_bits()])
            };
            node = Node {
                grid: self.nodes.get(root as usize).grid,
                links: Links { first_node: root, ..node.links },
                planes: [
                    row(inverse.x, translation.x),
                    row(inverse.y, translation.y),
                    row(inverse.z, translation.z),
                ],
            };
        }
        self.nodes.set(index, node);
    }
}

entry_point!(map move_tree: MoveTree<'_>);
entry_point!(map open_portals: OpenPortals<'_>);
