//! Each cell's rows, and which of them a block takes. The lists may be a user's, and hold anything.

use any3d_device::{Divisor, In, arguments};

use super::Block;
use crate::binning::{CELL_BLOCKS, MASK_BITS};

arguments! {
    /// What binning made.
    pub struct Lists<'a> {
        /// Each cell's first entry.
        pub starts: In<'a, u32>,
        /// Each entry's row.
        pub rows: In<'a, u32>,
        /// Which blocks of its cell each entry covers. If this is empty, all.
        pub planes: In<'a, u32>,
        /// The side of a cell in blocks.
        pub side: Divisor,
        /// An image's width and height in cells.
        pub grid: [u32; 2],
        /// A cell counts as empty if it has a zero here. This may be empty.
        pub enabled: In<'a, u8>,
    }
}

/// The entries of one block.
pub(super) struct Selection<'a> {
    pub start: u32,
    pub end: u32,
    /// An entry needs its bit in each that is not empty.
    pub planes: [In<'a, u32>; 2],
}

impl<'a> Lists<'a> {
    #[inline(always)]
    pub(super) fn select(&self, block: Block) -> Selection<'a> {
        let ((x, column), (y, line)) = (self.side.div_rem(block.at[0]), self.side.div_rem(block.at[1]));
        let (cell, len) =
            (((block.image * self.grid[1] + y) * self.grid[0] + x) as usize, self.rows.len() as u32);
        let start = self.starts.get(cell).min(len);
        let end = if cell + 1 < self.starts.len() { self.starts.get(cell + 1).min(len) } else { len };
        let is_enabled = self.enabled.is_empty() || self.enabled.get(cell) != 0;
        let words = self.planes.len() / MASK_BITS as usize;
        let plane = |plane: u32| self.planes.slice(plane as usize * words..(plane as usize + 1) * words);
        Selection {
            start,
            end: if is_enabled { end } else { start },
            planes: [plane(column), plane(CELL_BLOCKS + line)],
        }
    }
}

/// The forward pass marks the entries that each block blends, and the backward pass then takes no others.
impl Lists<'_> {
    /// The number of words of marks: a plane of bits for each of a cell's blocks. In larger cells, blocks share them.
    pub fn mark_words(&self) -> usize {
        (CELL_BLOCKS * CELL_BLOCKS) as usize * self.rows.len().div_ceil(32)
    }

    #[inline(always)]
    pub(super) fn mark_plane(&self, block: Block) -> core::ops::Range<usize> {
        let (plane, words) = (
            block.at[1] % CELL_BLOCKS * CELL_BLOCKS + block.at[0] % CELL_BLOCKS,
            self.rows.len().div_ceil(32),
        );
        plane as usize * words..(plane as usize + 1) * words
    }
}
