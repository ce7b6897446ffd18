//! The layout of a volume: a byte for each pixel and disparity, pixel after pixel.
//!
//! On a GPU a team of neighbouring lanes shares a pixel, and each lane has one block of its disparities.

use any3d_device::{In, Lane, Vec4, arguments};

/// The disparities in a block.
pub const BLOCK: usize = 16;

/// The most disparities that a pixel can have.
pub const MAX_DISPARITIES: usize = 256;

/// The bytes of a block.
pub type Block = Vec4<u32>;

arguments! {
    /// The size of a volume.
    pub struct Shape {
        /// The pixels in a row.
        pub width: u32,
        /// The rows.
        pub height: u32,
        /// The blocks of a pixel.
        pub blocks: u32,
        /// A team has two to this power of lanes. Those past the blocks idle.
        pub team_bits: u32,
        /// The disparity of a pixel's first byte.
        pub first_disparity: i32,
    }
}

impl Shape {
    /// The number of pixels.
    #[inline(always)]
    pub fn pixels(&self) -> u32 {
        self.width * self.height
    }

    /// The blocks of all pixels.
    #[inline(always)]
    pub fn all_blocks(&self) -> usize {
        self.at(self.pixels(), 0)
    }

    /// The place of a pixel's block.
    #[inline(always)]
    pub(crate) fn at(&self, pixel: u32, block: u32) -> usize {
        pixel as usize * self.blocks as usize + block as usize
    }

    /// A lane's team, and its place in that.
    #[inline(always)]
    pub(crate) fn team_of(&self, index: u32) -> (u32, u32) {
        (index >> self.team_bits, index & ((1 << self.team_bits) - 1))
    }

    /// The least of a team's values, in each of its lanes.
    #[inline(always)]
    pub(crate) fn team_min(&self, lane: &impl Lane, mut value: u32) -> u32 {
        // A small team trades with itself in the last steps, which costs less than a branch.
        for step in 0..(MAX_DISPARITIES / BLOCK).ilog2() {
            let distance = (1 << step) & ((1 << self.team_bits) - 1);
            value = value.min(lane.shuffle(value, lane.index() ^ distance));
        }
        value
    }

    /// The column of the right image that a left column meets at the disparity of this index. It may be outside.
    #[inline(always)]
    pub(crate) fn right_column(&self, column: u32, index: u32) -> i32 {
        column as i32 - self.first_disparity - index as i32
    }

    /// Whether the images have this column.
    #[inline(always)]
    pub(crate) fn has_column(&self, column: i32) -> bool {
        (column as u32) < self.width
    }
}

/// One byte of a block.
#[inline(always)]
pub(crate) fn byte(block: &Block, index: usize) -> u32 {
    block.0[index / 4] >> (index % 4 * 8) & 0xff
}

/// A block's bytes, in the form that the CPU widens with one instruction.
#[inline(always)]
pub(crate) fn bytes_at(volume: In<'_, Block>, at: usize) -> [u8; BLOCK] {
    volume.cast().get(at)
}
