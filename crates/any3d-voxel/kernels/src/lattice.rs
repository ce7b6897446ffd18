//! Where voxels lie, and how a box of them is numbered.

use core::array::from_fn;

use any3d_device::{Divisor, arguments};

use crate::vector::Wide;

/// In place of the index of a voxel, where there is none.
pub const NO_VOXEL: u32 = u32::MAX;

arguments! {
    /// Space cut into cubes. The cell `[i, j, k]` starts at `origin + voxel_size * [i, j, k]`.
    #[derive(Debug, PartialEq)]
    pub struct Lattice {
        /// The lowest corner of the cell `[0, 0, 0]`.
        pub origin: [f64; 3],
        /// The side of a cube.
        pub voxel_size: f64,
    }
}

/// The largest integer that is not above a number, within ±2^30. NaN gives the lowest.
#[inline(always)]
pub(crate) fn floor(value: f64) -> i32 {
    const LIMIT: f64 = (1 << 30) as f64;
    let value = if value > -LIMIT { value } else { -LIMIT };
    let whole = if value < LIMIT { value } else { LIMIT } as i32;
    whole - (value < whole as f64) as i32
}

impl Lattice {
    /// The lattice in which each cell's centre is its index.
    pub const INDICES: Self = Self { origin: [-0.5; 3], voxel_size: 1.0 };

    /// The cell that holds a point. A cell has its lower faces, and not its upper ones.
    #[inline(always)]
    pub fn cell_of(&self, point: [f64; 3]) -> [i32; 3] {
        self.in_voxels(point).map(floor)
    }

    /// The middle of a cell.
    #[inline(always)]
    pub fn center_of(&self, cell: [i32; 3]) -> [f64; 3] {
        from_fn(|axis| self.origin[axis] + (cell[axis] as f64 + 0.5) * self.voxel_size)
    }

    /// The lowest corner of a cell.
    #[inline(always)]
    pub fn corner_of(&self, cell: [i32; 3]) -> [f64; 3] {
        from_fn(|axis| self.origin[axis] + cell[axis] as f64 * self.voxel_size)
    }

    #[inline(always)]
    pub(crate) fn in_voxels(&self, point: [f64; 3]) -> [f64; 3] {
        (Wide::from(point) - self.origin.into()).map(|offset| offset / self.voxel_size).to_array()
    }
}

arguments! {
    /// The cells from `[0, 0, 0]` up to a size, numbered with z running fastest.
    pub struct Block {
        /// The number of cells along each axis.
        pub size: [u32; 3],
        by_row: Divisor,
        by_column: Divisor,
    }
}

impl Block {
    /// A block of under 2^31 cells.
    pub fn new(size: [u32; 3]) -> Self {
        Self { size, by_row: Divisor::new(size[2].max(1)), by_column: Divisor::new(size[1].max(1)) }
    }

    /// The cell of a number.
    #[inline(always)]
    pub fn cell(&self, place: u32) -> [i32; 3] {
        let (row, z) = self.by_row.div_rem(place);
        let (x, y) = self.by_column.div_rem(row);
        [x as i32, y as i32, z as i32]
    }

    /// The number of a cell, or [`NO_VOXEL`] outside.
    #[inline(always)]
    pub fn place(&self, cell: [i32; 3]) -> u32 {
        let ([x, y, z], [long, wide, high]) = (cell.map(|value| value as u32), self.size);
        if (x < long) & (y < wide) & (z < high) { (x * wide + y) * high + z } else { NO_VOXEL }
    }
}
