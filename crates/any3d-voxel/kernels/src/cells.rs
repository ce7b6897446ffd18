//! Between points and sorted lists of cells.

use core::array::from_fn;

use any3d_cloud_kernels::coordinates::Coordinates;
use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use crate::lattice::{Block, Lattice, NO_VOXEL};
use crate::vector::Wide;

arguments! {
    /// Finds the cell of each point.
    pub struct Quantize<'a> {
        /// The input.
        pub points: Coordinates<'a>,
        /// The cells.
        pub lattice: Lattice,
        /// The cells as points, which are NaN for a point that is not finite. May be empty.
        pub indices: Out<'a, [f32; 3]>,
        /// The same as integers. May be empty.
        pub cells: Out<'a, [i32; 3]>,
    }
}

impl MapKernel for Quantize<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let point = self.points.get(index);
        let (cell, is_finite) = (self.lattice.cell_of(point), Wide::from(point).taxicab() < f64::INFINITY);
        if !self.indices.is_empty() {
            self.indices.set(index, cell.map(|value| if is_finite { value as f32 } else { f32::NAN }));
        }
        if !self.cells.is_empty() {
            self.cells.set(index, cell);
        }
    }
}

arguments! {
    /// Finds the middle of each cell.
    pub struct FindCenters<'a> {
        /// The input.
        pub cells: In<'a, [i32; 3]>,
        /// Where they lie.
        pub lattice: Lattice,
        /// May be empty.
        pub single: Out<'a, [f32; 3]>,
        /// May be empty.
        pub double: Out<'a, [f64; 3]>,
    }
}

impl MapKernel for FindCenters<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let center = self.lattice.center_of(self.cells.get(index));
        if !self.single.is_empty() {
            self.single.set(index, center.map(|value| value as f32));
        }
        if !self.double.is_empty() {
            self.double.set(index, center);
        }
    }
}

arguments! {
    /// Lists cells of a block.
    pub struct ListCells<'a> {
        /// The block.
        pub block: Block,
        /// What is added to each cell.
        pub first: [i32; 3],
        /// The numbers of the cells, or nothing for all.
        pub places: In<'a, u32>,
        /// The result.
        pub cells: Out<'a, [i32; 3]>,
    }
}

impl MapKernel for ListCells<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let cell =
            self.block.cell(if self.places.is_empty() { index as u32 } else { self.places.get(index) });
        self.cells.set(index, from_fn(|axis| cell[axis] + self.first[axis]));
    }
}

arguments! {
    /// Cuts some cells into eight of half their size.
    pub struct SplitCells<'a> {
        /// The input.
        pub parents: In<'a, [i32; 3]>,
        /// Those to cut.
        pub chosen: In<'a, u32>,
        /// The result.
        pub cells: Out<'a, [i32; 3]>,
    }
}

impl MapKernel for SplitCells<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let parent = self.parents.get(self.chosen.get(index / 8) as usize);
        self.cells.set(index, from_fn(|axis| 2 * parent[axis] + (index >> axis & 1) as i32));
    }
}

arguments! {
    /// Finds the voxel of each point by bisection.
    pub struct FindVoxels<'a> {
        /// In ascending order.
        pub cells: In<'a, [i32; 3]>,
        /// Where they lie.
        pub lattice: Lattice,
        /// The queries.
        pub points: Coordinates<'a>,
        /// May be empty.
        pub voxels: Out<'a, u32>,
        /// Whether there is one. May be empty.
        pub flags: Out<'a, u8>,
    }
}

impl MapKernel for FindVoxels<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let [x, y, z] = self.lattice.cell_of(self.points.get(index));
        let (mut low, mut high, mut found) = (0, self.cells.len() as u32, NO_VOXEL);
        while low < high {
            let middle = (low + high) / 2;
            let [i, j, k] = self.cells.get(middle as usize);
            found = if (i == x) & (j == y) & (k == z) { middle } else { found };
            let is_before = (i < x) | (i == x) & ((j < y) | (j == y) & (k < z));
            (low, high) = if is_before { (middle + 1, high) } else { (low, middle) };
        }
        if !self.voxels.is_empty() {
            self.voxels.set(index, found);
        }
        if !self.flags.is_empty() {
            self.flags.set(index, (found != NO_VOXEL) as u8);
        }
    }
}

entry_point!(map quantize: Quantize<'_>);
entry_point!(map find_centers: FindCenters<'_>);
entry_point!(map list_cells: ListCells<'_>);
entry_point!(map split_cells: SplitCells<'_>);
entry_point!(map find_voxels: FindVoxels<'_>);
