//! The grid of points on which cubes march, in rows of 32-bit words.

use any3d_device::{Divisor, arguments};

use super::TILE_WORDS;

arguments! {
    /// The grid's samples and, if the surface is to be closed, one layer of outside points around them.
    pub struct Lattice {
        size: [u32; 3],
        margin: u32,
        row_words: Divisor,
        rows: Divisor,
        words: u32,
    }
}

/// A grid edge: the word and the bit of its lower end, and its axis.
#[derive(Clone, Copy)]
pub(crate) struct EdgeId {
    pub word: u32,
    pub bit: u32,
    pub axis: u32,
}

impl EdgeId {
    #[inline(always)]
    pub fn pack(self) -> u64 {
        (self.word as u64) << 7 | (self.bit << 2 | self.axis) as u64
    }

    /// Any number gives some edge, which may lie outside the lattice.
    #[inline(always)]
    pub fn unpack(packed: u64) -> Self {
        Self {
            word: (packed >> 7) as u32 % Divisor::LIMIT,
            bit: packed as u32 >> 2 & 31,
            axis: (packed as u32 & 3).min(2),
        }
    }
}

impl Lattice {
    /// The most words that a lattice may have, which leaves room for the padding.
    pub const MAX_WORDS: u32 = Divisor::LIMIT / 4;

    /// The lattice of a grid with no empty side, or `None` if it is too large.
    pub fn new(samples: [usize; 3], closed: bool) -> Option<Self> {
        let margin = closed as u32;
        let side = |axis: usize| u32::try_from(samples[axis]).ok().filter(|&side| side <= Self::MAX_WORDS);
        let size = [side(0)?, side(1)?, side(2)?].map(|side| side + 2 * margin);
        let row_words = size[0].div_ceil(32);
        let words =
            row_words.checked_mul(size[1])?.checked_mul(size[2]).filter(|&words| words <= Self::MAX_WORDS)?;
        Some(Self { size, margin, row_words: Divisor::new(row_words), rows: Divisor::new(size[1]), words })
    }

    /// The number of words.
    #[inline(always)]
    pub fn words(&self) -> u32 {
        self.words
    }

    /// The number of words of signs: whole tiles, and then clear words so that each word has all its neighbours.
    pub fn padded_words(&self) -> usize {
        let (row, slab) = self.strides();
        self.words.next_multiple_of(TILE_WORDS) as usize + row as usize + slab as usize + 1
    }

    /// Whether the samples' bits, one after another, already form whole rows of words.
    pub fn is_dense(&self) -> bool {
        self.margin == 0 && self.size[0].is_multiple_of(32)
    }

    /// The number of points along each axis.
    #[inline(always)]
    pub(crate) fn size(&self) -> [u32; 3] {
        self.size
    }

    /// The number of samples along each axis.
    #[inline(always)]
    pub(crate) fn samples(&self) -> [u32; 3] {
        let [x, y, z] = self.size;
        [x - 2 * self.margin, y - 2 * self.margin, z - 2 * self.margin]
    }

    /// How many words on the next row and the next slab lie.
    #[inline(always)]
    pub(crate) fn strides(&self) -> (u32, u32) {
        (self.row_words.get(), self.row_words.get() * self.size[1])
    }

    /// The lattice point of a word's first bit.
    #[inline(always)]
    pub(crate) fn point(&self, word: u32) -> [u32; 3] {
        let (row, column) = self.row_words.div_rem(word);
        let (z, y) = self.rows.div_rem(row);
        [32 * column, y, z]
    }

    /// The sample coordinates of a word's first bit, which are -1 in the lower margin.
    #[inline(always)]
    pub(crate) fn sample(&self, word: u32) -> [i32; 3] {
        let ([x, y, z], margin) = (self.point(word), self.margin as i32);
        [x as i32 - margin, y as i32 - margin, z as i32 - margin]
    }

    /// The sample coordinates of an edge's lower end.
    #[inline(always)]
    pub(crate) fn lower_end(&self, edge: EdgeId) -> [i32; 3] {
        let [x, y, z] = self.sample(edge.word);
        [x + edge.bit as i32, y, z]
    }
}
