//! Lists the rows that reach each cell of each image, nearest first.
//!
//! [`CountCells`] and [`PlaceGroups`] find where each row's entries go, [`EmitEntries`] writes a key for each, and a
//! stable sort orders them. [`FindStarts`] and [`FinishLists`] then make the lists that blending reads.
//!
//! For blending, a cell has 4x4 blocks of 8x8 pixels, and an entry says which columns and rows of blocks its box
//! covers. That sorts a third as many entries as tiles of 16 pixels would, and culls more finely.

mod boxes;
mod count;
mod emit;
mod lists;
mod order;
mod outline;
mod plan;

pub use boxes::{Boxes, Fit};
pub use count::{CountCells, PlaceGroups, Tally};
pub use emit::{EmitEntries, Keys, MASK_BITS};
pub use lists::{FindStarts, FinishLists};
pub use order::OrderCells;
pub use plan::{Plan, Room};

/// The side of a block in pixels. One wave blends a block.
pub const BLOCK: u32 = 8;

/// The side of blending's own cells in blocks.
pub const CELL_BLOCKS: u32 = 4;

/// The number of rows or entries in a group.
pub const LANES: u32 = 256;
