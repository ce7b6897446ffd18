//! Numbers each word's vertices and triangles, and lists the words that make any.
//!
//! A group scans its tile's counts, four words a lane, and gathers the active words in shared memory.
//! It then takes one of them a lane. None of this needs the mesh's size, so it runs while the host fetches that.

use any3d_device::{GroupKernel, In, Lane, Out, SharedMemory, Vec4, arguments, entry_point};
use any3d_primitives_kernels::GroupScan;

use super::count::{TILE_LANES, WORDS_PER_LANE, Yield};
use super::{Signs, TILE_WORDS};

/// Counts within a tile, in 20 bits each: vertices, triangles and active words.
#[derive(Clone, Copy)]
struct Tally(u64);

impl Tally {
    #[inline(always)]
    fn of(made: Yield) -> Self {
        let [vertices, triangles, words] = made.counts();
        Self(vertices as u64 | (triangles as u64) << 20 | (words as u64) << 40)
    }

    #[inline(always)]
    fn counts(self) -> [u32; 3] {
        [self.0 as u32 & 0xf_ffff, (self.0 >> 20) as u32 & 0xf_ffff, (self.0 >> 40) as u32]
    }
}

arguments! {
    /// Prepares what [`Emit`](super::Emit) looks up.
    pub struct Index<'a> {
        /// The input.
        pub signs: Signs<'a>,
        /// What each word makes.
        pub yields: In<'a, u16>,
        /// The vertices, triangles and active words before each tile.
        pub tile_offsets: In<'a, Vec4<u32>>,
        /// For each active word, its crossed edges along x, y and z and its first vertex. Others stay unwritten.
        pub records: Out<'a, Vec4<u32>>,
        /// The active words in order, each with its first triangle.
        pub active: Out<'a, [u32; 2]>,
    }
}

impl Index<'_> {
    #[inline(always)]
    fn write(&self, word: u32, Vec4(tile): Vec4<u32>, before: Tally) {
        let ([x, y, z], [vertices, triangles, words]) =
            (self.signs.neighbourhood(word, self.signs.words_around(word)).crossed_edges(), before.counts());
        // The host refuses a mesh whose counts overflow, but has not seen them yet.
        self.records.set(word as usize, Vec4([x, y, z, tile[0].wrapping_add(vertices)]));
        self.active.set((tile[2] + words) as usize, [word, tile[1].wrapping_add(triangles)]);
    }
}

impl GroupKernel for Index<'_> {
    const LANES: u32 = TILE_LANES;
    const SHARED_BYTES: usize = GroupScan::<u64>::SHARED_BYTES + 8 * TILE_WORDS as usize;

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let tile = lane.group();
        let offsets = self.tile_offsets.get(tile);
        if tile + 1 < self.tile_offsets.len() && self.tile_offsets.get(tile + 1).0[2] == offsets.0[2] {
            return;
        }
        let four = self.yields.cast::<u64>().get(tile * TILE_LANES as usize + lane.index() as usize);
        let tallies = [0, 16, 32, 48].map(|shift| Tally::of(Yield((four >> shift) as u16)).0);
        let scanned = GroupScan::new(&mut shared).run(lane, tallies.iter().sum::<u64>());

        // An entry's position is its count of earlier words, so that field holds its place in the tile instead.
        let (gathered, mut before) = (shared.take::<u64>(TILE_WORDS), scanned.before);
        for (turn, &tally) in (0..WORDS_PER_LANE).zip(&tallies) {
            if tally != 0 {
                let place = lane.index() * WORDS_PER_LANE + turn;
                gathered.set(Tally(before).counts()[2], before % (1 << 40) + ((place as u64) << 40));
            }
            before += tally;
        }
        lane.barrier();

        for position in (lane.index()..Tally(scanned.total).counts()[2]).step_by(TILE_LANES as usize) {
            let entry = gathered.get(position);
            let before = Tally(entry % (1 << 40) + ((position as u64) << 40));
            self.write(tile as u32 * TILE_WORDS + (entry >> 40) as u32, offsets, before);
        }
    }

    #[inline(always)]
    fn run_serial(&self, tile: usize) {
        let (offsets, mut before) = (self.tile_offsets.get(tile), Tally(0));
        for word in tile as u32 * TILE_WORDS..(tile as u32 + 1) * TILE_WORDS {
            let made = Yield(self.yields.get(word as usize));
            if made.0 != 0 {
                self.write(word, offsets, before);
                before.0 += Tally::of(made).0;
            }
        }
    }
}

entry_point!(group index: Index<'_>);
