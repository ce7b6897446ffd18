//! The triangles, and the edge of each point.

use any3d_device::{In, MapKernel, Out, Vec4, arguments, entry_point};
use any3d_primitives_kernels::set_bits;
use any3d_surface_kernels::cubes::case_table::{CellEdge, triangles};

use super::{ROWS, case, row_index, row_place};
use crate::blocks::{Blocks, index_in_block};

arguments! {
    /// Takes a lane for each row, in the order of the outputs.
    pub struct Connect<'a> {
        /// The volume.
        pub blocks: Blocks<'a>,
        /// The blocks' numbers less one, by place.
        pub order: In<'a, u32>,
        /// The inverse of `order`.
        pub ranks: In<'a, u32>,
        /// The rows' records.
        pub records: In<'a, Vec4<u32>>,
        /// Each row's first point and first triangle.
        pub starts: In<'a, Vec4<u32>>,
        /// For each point, its block, and its voxel times four plus its axis.
        pub edges: Out<'a, [u32; 2]>,
        /// The triangles.
        pub faces: Out<'a, [u32; 3]>,
    }
}

/// How many of a row's points come before that on an edge.
#[inline(always)]
fn points_before(edges: u32, x: u32, axis: u32) -> u32 {
    const AXES: u32 = 0x01_0101;
    let earlier = (((1 << x) - 1) * AXES) | (AXES & ((1 << (8 * axis)) - 1)) << x;
    (edges & earlier).count_ones()
}

impl Connect<'_> {
    #[inline(always)]
    fn vertex(&self, block: u32, [x, y, z]: [i32; 3], edge: CellEdge) -> u32 {
        let voxel @ [x, y, z] =
            [x + edge.offset(0) as i32, y + edge.offset(1) as i32, z + edge.offset(2) as i32];
        let row =
            self.ranks.get(self.blocks.holder(block, voxel) as usize - 1) as usize * ROWS + row_index(y, z);
        let axis = edge.is_past(0) + edge.is_past(1);
        self.starts.get(row).0[0] + points_before(self.records.get(row).0[0], x as u32 & 7, axis)
    }
}

impl MapKernel for Connect<'_> {
    #[inline(always)]
    fn run(&self, row: usize) {
        let Vec4([edges, cells, lower, upper]) = self.records.get(row);
        if edges | cells == 0 {
            return;
        }
        let (block, (y, z)) = (self.order.get(row / ROWS) + 1, row_place(row));
        let Vec4([first_point, mut face, ..]) = self.starts.get(row);
        for bit in set_bits(edges) {
            let (x, axis) = (bit % 8, bit / 8);
            let point = first_point + points_before(edges, x, axis);
            self.edges.set(point as usize, [block, 4 * index_in_block([x as i32, y, z]) as u32 + axis]);
        }
        for x in set_bits(cells) {
            let cell = [x as i32, y, z];
            for triangle in triangles(case(lower, upper, x)) {
                let a = self.vertex(block, cell, triangle.edge(0));
                let b = self.vertex(block, cell, triangle.edge(1));
                self.faces.set(face as usize, [a, b, self.vertex(block, cell, triangle.edge(2))]);
                face += 1;
            }
        }
    }
}

entry_point!(map connect: Connect<'_>);
