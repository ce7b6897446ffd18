//! Each cell's rows, and the walk through those of one block. The lists may be a user's, and hold anything.

use any3d_device::{Divisor, In, Lane, arguments};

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
    planes: [In<'a, u32>; 2],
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

/// The place of a word's `nth` set bit.
#[inline(always)]
fn nth_bit(bits: u32, mut nth: u32) -> u32 {
    let mut place = 0;
    for step in (0..5).rev() {
        let below = (bits >> place & ((1 << (1 << step)) - 1)).count_ones();
        if nth >= below {
            (place, nth) = (place + (1 << step), nth - below);
        }
    }
    place
}

impl Selection<'_> {
    #[inline(always)]
    fn words(&self) -> u32 {
        if self.start < self.end { self.end.div_ceil(32) - self.start / 32 } else { 0 }
    }

    /// The walk's `nth` word, and in it the entry at the walk's `step`.
    #[inline(always)]
    fn entry<const IS_BACKWARD: bool>(&self, nth: u32, step: u32) -> u32 {
        let along = 32 * nth + step;
        if IS_BACKWARD { ((self.end - 1) | 31).wrapping_sub(along) } else { (self.start & !31) + along }
    }

    /// A bit for each selected entry of the walk's `nth` word, in the walk's order.
    #[inline(always)]
    fn bits<const IS_BACKWARD: bool>(&self, nth: u32) -> u32 {
        let word = self.entry::<IS_BACKWARD>(nth, 0) / 32;
        let mut bits =
            !0 << self.start.saturating_sub(32 * word) & !0 >> (32 * word + 32).saturating_sub(self.end);
        if !self.planes[0].is_empty() {
            bits &= self.planes[0].get(word as usize) & self.planes[1].get(word as usize);
        }
        if IS_BACKWARD { bits.reverse_bits() } else { bits }
    }

    /// Calls `visit` with each entry until it says to stop.
    #[inline(always)]
    pub fn walk_serial<const IS_BACKWARD: bool>(&self, mut visit: impl FnMut(u32) -> bool) {
        for nth in 0..self.words() {
            let mut bits = self.bits::<IS_BACKWARD>(nth);
            while bits != 0 {
                if !visit(self.entry::<IS_BACKWARD>(nth, bits.trailing_zeros())) {
                    return;
                }
                bits &= bits - 1;
            }
        }
    }

    /// Calls `visit` with the next entry for each lane of the wave, until it says to stop. All lanes call it.
    #[inline(always)]
    pub fn walk<const IS_BACKWARD: bool>(
        &self,
        lane: &impl Lane,
        mut visit: impl FnMut(Option<u32>) -> bool,
    ) {
        let (own, width, mut window) = (lane.index_in_wave(), lane.wave_width(), 0);
        while window < self.words() {
            let bits = if window + own < self.words() { self.bits::<IS_BACKWARD>(window + own) } else { 0 };
            let mut through = bits.count_ones();
            for step in 0..width.ilog2() {
                let earlier = lane.shuffle(through, own.wrapping_sub(1 << step));
                through += if own >= 1 << step { earlier } else { 0 };
            }
            let (total, mut taken) = (lane.uniform(lane.shuffle(through, width - 1)), 0);
            while taken < total {
                let (rank, mut owner) = (taken + own, 0);
                for step in (0..width.ilog2()).rev() {
                    owner += ((lane.shuffle(through, owner + (1 << step) - 1) <= rank) as u32) << step;
                }
                let owner_bits = lane.shuffle(bits, owner);
                let step = nth_bit(owner_bits, rank + owner_bits.count_ones() - lane.shuffle(through, owner));
                if !visit((rank < total).then_some(self.entry::<IS_BACKWARD>(window + owner, step))) {
                    return;
                }
                taken += width;
            }
            window += width;
        }
    }
}
