//! What each row of voxels gives.

use any3d_device::math::bits_at_least;
use any3d_device::{In, MapKernel, Out, Vec4, arguments, entry_point, unroll};
use any3d_primitives_kernels::set_bits;
use any3d_surface_kernels::cubes::case_table::triangles;

use super::{Product, ROWS, case, row_index, row_place};
use crate::blocks::{Blocks, block_values};

/// Clouds leave out voxels whose distances are about truncated.
const NEAR: f32 = 0.98;

arguments! {
    /// Takes a lane for each row, those of block 0 included.
    pub struct Classify<'a> {
        /// The blocks' values.
        pub values: In<'a, Vec4<f32>>,
        /// Their channels of colour.
        pub channels: u32,
        /// What to extract.
        pub product: Product,
        /// For each row, a byte of the voxels that count, and from bit 16 a byte of those inside.
        pub signs: Out<'a, u32>,
    }
}

impl MapKernel for Classify<'_> {
    #[inline(always)]
    fn run(&self, row: usize) {
        let start = row / ROWS * (block_values(self.channels) / 4) + row % ROWS * 2;
        let limit = if self.product == Product::Mesh { f32::INFINITY } else { NEAR };
        let half = |Vec4([a, b, c, d]): Vec4<f32>| {
            let counts = bits_at_least([-a.abs(), -b.abs(), -c.abs(), -d.abs()], -limit);
            counts | bits_at_least([-a, -b, -c, -d], 0.0) << 16
        };
        self.signs.set(row, half(self.values.get(start)) | half(self.values.get(start + 1)) << 4);
    }
}

entry_point!(map classify: Classify<'_>);

arguments! {
    /// Takes a lane for each row, in the order of the outputs.
    pub struct CountRows<'a> {
        /// The volume.
        pub blocks: Blocks<'a>,
        /// What to extract.
        pub product: Product,
        /// The blocks' numbers less one, by place.
        pub order: In<'a, u32>,
        /// The result of [`Classify`].
        pub signs: In<'a, u32>,
        /// The inverse of `order`.
        pub ranks: Out<'a, u32>,
        /// For each row: a byte for each axis of the edges with a point, the cells with triangles, and two words of
        /// their corners' signs.
        pub records: Out<'a, Vec4<u32>>,
        /// Each row's numbers of points and of triangles.
        pub counts: Out<'a, Vec4<u32>>,
    }
}

impl CountRows<'_> {
    /// A row's signs with one more voxel at each end, so that its own start at bit 1.
    #[inline(always)]
    fn wide_row(&self, block: u32, y: i32, z: i32) -> u32 {
        let part =
            |x: i32| self.signs.get(self.blocks.holder(block, [x, y, z]) as usize * ROWS + row_index(y, z));
        part(-1) >> 7 & 0x1_0001 | part(0) << 1 | (part(8) & 0x1_0001) << 9
    }

    #[inline(always)]
    fn record(&self, block: u32, y: i32, z: i32) -> [u32; 4] {
        let counts = self.signs.get(block as usize * ROWS + row_index(y, z)) & 255;
        if (counts == 0) | (self.product == Product::Voxels) {
            return [counts, 0, 0, 0];
        }
        let (own, next_y) = (self.wide_row(block, y, z), self.wide_row(block, y + 1, z));
        let (next_z, next_both) = (self.wide_row(block, y, z + 1), self.wide_row(block, y + 1, z + 1));
        let (any, all) = (own | next_y | next_z | next_both, own & next_y & next_z & next_both);
        let mixed = ((any | any >> 1) & !(all & all >> 1)) >> 17 & 255;
        if mixed == 0 {
            return [0; 4];
        }
        let (mut usable, mut cells) = ([own & own >> 1, own & next_y, own & next_z], 0);
        if self.product == Product::Mesh {
            // An edge has a vertex only if one of its four cells is whole, so that none goes unused.
            let mut rows = [0, 0, 0, 0, own, next_y, 0, next_z, next_both];
            unroll::<7>(
                #[inline(always)]
                |at| {
                    if at < 4 || at == 6 {
                        rows[at] = self.wide_row(block, y + at as i32 % 3 - 1, z + at as i32 / 3 - 1);
                    }
                },
            );
            let whole = |at: usize| {
                let all = rows[at] & rows[at + 1] & rows[at + 3] & rows[at + 4];
                all & all >> 1
            };
            let (here, before_y, before_z) = (whole(4), whole(3), whole(1));
            let (beside_y, beside_z) = (here | before_z, here | before_y);
            usable = [beside_y | before_y | whole(0), beside_y | beside_y << 1, beside_z | beside_z << 1];
            cells = mixed & here >> 1;
        }
        let crossed = |other: u32, usable: u32| (own ^ other) >> 17 & usable >> 1 & 255;
        let edges =
            crossed(own >> 1, usable[0]) | crossed(next_y, usable[1]) << 8 | crossed(next_z, usable[2]) << 16;
        [edges, cells, own >> 17 | next_y >> 17 << 16, next_z >> 17 | next_both >> 17 << 16]
    }
}

impl MapKernel for CountRows<'_> {
    #[inline(always)]
    fn run(&self, row: usize) {
        let (listed, (y, z)) = (self.order.get(row / ROWS), row_place(row));
        if row.is_multiple_of(ROWS) {
            self.ranks.set(listed as usize, (row / ROWS) as u32);
        }
        let [edges, cells, lower, upper] = self.record(listed + 1, y, z);
        let mut faces = 0;
        for x in set_bits(cells) {
            faces += triangles(case(lower, upper, x)).count() as u32;
        }
        self.records.set(row, Vec4([edges, cells, lower, upper]));
        self.counts.set(row, Vec4([edges.count_ones(), faces, 0, 0]));
    }
}

entry_point!(map count_rows: CountRows<'_>);
