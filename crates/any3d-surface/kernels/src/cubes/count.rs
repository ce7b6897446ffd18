//! Counts the vertices and triangles of each word, and adds them up for each tile. A lane takes four words.

use any3d_device::{GroupKernel, Lane, Out, SharedMemory, Vec4, arguments, entry_point};
use any3d_primitives_kernels::GroupSum;

use super::Signs;

pub(crate) const TILE_LANES: u32 = 256;
pub(crate) const WORDS_PER_LANE: u32 = 4;

/// The number of words that a group counts and indexes.
pub const TILE_WORDS: u32 = TILE_LANES * WORDS_PER_LANE;

/// What one word makes: up to 96 vertices in the low byte, and up to 160 triangles in the high one.
#[derive(Clone, Copy)]
pub(crate) struct Yield(pub u16);

impl Yield {
    /// Vertices, triangles, and 1 if there are any.
    #[inline(always)]
    pub fn counts(self) -> [u32; 3] {
        [self.0 as u32 & 0xff, self.0 as u32 >> 8, (self.0 != 0) as u32]
    }
}

arguments! {
    /// Finds the size of the mesh.
    pub struct Count<'a> {
        /// The input.
        pub signs: Signs<'a>,
        /// What each word makes, up to the end of the last tile.
        pub yields: Out<'a, u16>,
        /// Each tile's vertices, triangles and words that make any.
        pub tile_counts: Out<'a, Vec4<u32>>,
    }
}

impl Count<'_> {
    #[inline(always)]
    fn measure(&self, word: u32) -> Yield {
        let words = self.signs.words_around(word);
        if words.are_uniform() || word >= self.signs.lattice.words() {
            return Yield(0);
        }
        let around = self.signs.neighbourhood(word, words);
        let [x, y, z] = around.crossed_edges();
        Yield(
            (x.count_ones() + y.count_ones() + z.count_ones() + (around.triangle_counts().total() << 8))
                as u16,
        )
    }

    #[inline(always)]
    fn record(&self, word: u32, made: Yield, sums: &mut [u32; 3]) {
        self.yields.set(word as usize, made.0);
        sums.iter_mut().zip(&made.counts()).for_each(|(sum, count)| *sum += count);
    }
}

impl GroupKernel for Count<'_> {
    const LANES: u32 = TILE_LANES;
    const SHARED_BYTES: usize = GroupSum::<3>::SHARED_BYTES;

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let mut sums = [0; 3];
        for turn in 0..WORDS_PER_LANE {
            let word = lane.group() as u32 * TILE_WORDS + turn * TILE_LANES + lane.index();
            self.record(word, self.measure(word), &mut sums);
        }
        if let Some([vertices, triangles, words]) = GroupSum::new(&mut shared).run(lane, sums) {
            self.tile_counts.set(lane.group(), Vec4([vertices, triangles, words, 0]));
        }
    }

    #[inline(always)]
    fn run_serial(&self, tile: usize) {
        let mut sums = [0; 3];
        for word in tile as u32 * TILE_WORDS..(tile as u32 + 1) * TILE_WORDS {
            self.record(word, self.measure(word), &mut sums);
        }
        self.tile_counts.set(tile, Vec4([sums[0], sums[1], sums[2], 0]));
    }
}

entry_point!(group count: Count<'_>);
