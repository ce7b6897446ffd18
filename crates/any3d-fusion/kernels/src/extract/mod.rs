//! Marching cubes on blocks, and clouds by the same steps.
//!
//! A lane takes a row of eight voxels, with bitwise logic. [`Classify`] keeps three bits a voxel, [`CountRows`] finds
//! each row's points and triangles, [`Connect`] writes the triangles and lists the points, and [`PlacePoints`] takes
//! a lane for each of those.
//!
//! A vertex belongs to the lower end of its edge, whichever block's cells use it, so blocks leave no seam. Outputs
//! are ordered by the block's place, then by voxel, then by axis.

mod connect;
mod count;
mod points;

use any3d_device::{MapKernel, Out, arguments, entry_point};
pub use connect::Connect;
pub use count::{Classify, CountRows};
pub use points::PlacePoints;

use crate::blocks::{Blocks, place_of};
use crate::directory::Layout;

/// The rows of a block.
pub const ROWS: usize = 64;

arguments! {
    /// What to extract.
    pub enum Product {
        /// Vertices and triangles.
        Mesh,
        /// A point for each change of sign between voxels near a surface.
        Crossings,
        /// A point for each voxel near a surface.
        Voxels,
    }
}

arguments! {
    /// Lists the blocks, to be sorted by place.
    pub struct ListKeys<'a> {
        /// The volume.
        pub blocks: Blocks<'a>,
        /// The kind of its table.
        pub layout: Layout,
        /// The key of each block from 1 on.
        pub keys: Out<'a, u64>,
    }
}

impl MapKernel for ListKeys<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        self.keys.set(index, self.layout.key(place_of(self.blocks.headers, index as u32 + 1)));
    }
}

entry_point!(map list_keys: ListKeys<'_>);

/// The y and z of a row in its block.
#[inline(always)]
fn row_place(row: usize) -> (i32, i32) {
    (row as i32 & 7, (row as i32 >> 3) & 7)
}

/// The index in its block of the row at y and z.
#[inline(always)]
fn row_index(y: i32, z: i32) -> usize {
    (y & 7 | (z & 7) << 3) as usize
}

/// The case of a row's cell, from the inside bits of the four rows at its corners, two to a word.
#[inline(always)]
fn case(lower: u32, upper: u32, x: u32) -> u8 {
    let side = |rows: u32| rows >> x & 3 | (rows >> (16 + x) & 3) << 2;
    (side(lower) | side(upper) << 4) as u8
}
