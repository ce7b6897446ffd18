//! Lists the indices of the flags that are set: count each tile, scan the counts, and write each tile.
//!
//! A lane gathers 16 neighbouring flags into one word of bits.

use any3d_device::{GroupKernel, In, Lane, Out, SharedMemory, arguments, entry_point};

use crate::{Expansion, GroupScan, GroupSum, WorkList};

const LANES: u32 = 256;
const PER_LANE: usize = 16;

/// The number of flags that a group handles.
pub const TILE: usize = LANES as usize * PER_LANE;

/// The index of a lane's first flag, and one bit for each of its flags.
#[inline(always)]
fn flags_of_lane(flags: In<u8>, group: usize, lane: u32) -> (u32, u32) {
    let first = group * TILE + lane as usize * PER_LANE;
    let is_set = |item| first + item < flags.len() && flags.get(first + item) != 0;
    (first as u32, (0..PER_LANE).fold(0, |bits, item| bits | (is_set(item) as u32) << item))
}

/// The positions of the set bits, from the lowest.
#[inline(always)]
pub fn set_bits(mut bits: u32) -> impl Iterator<Item = u32> {
    core::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros());
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

arguments! {
    /// Counts each tile's set flags.
    pub struct CountFlags<'a> {
        /// Set where not zero.
        pub flags: In<'a, u8>,
        /// One count a tile.
        pub counts: Out<'a, u32>,
    }
}

impl GroupKernel for CountFlags<'_> {
    const LANES: u32 = LANES;
    const SHARED_BYTES: usize = GroupSum::<1>::SHARED_BYTES;

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let (_, bits) = flags_of_lane(self.flags, lane.group(), lane.index());
        if let Some([count]) = GroupSum::new(&mut shared).run(lane, [bits.count_ones()]) {
            self.counts.set(lane.group(), count);
        }
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        self.counts
            .set(group, (0..LANES).map(|lane| flags_of_lane(self.flags, group, lane).1.count_ones()).sum());
    }
}

arguments! {
    /// Writes each tile's indices.
    pub struct ListFlags<'a> {
        /// Set where not zero.
        pub flags: In<'a, u8>,
        /// Where each tile's indices start.
        pub offsets: In<'a, u32>,
        /// The result.
        pub indices: Out<'a, u32>,
    }
}

impl GroupKernel for ListFlags<'_> {
    const LANES: u32 = LANES;
    const SHARED_BYTES: usize = GroupScan::<u32>::SHARED_BYTES + 4 * TILE;

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let (first, bits) = flags_of_lane(self.flags, lane.group(), lane.index());
        let scanned = GroupScan::new(&mut shared).run(lane, bits.count_ones());
        let start = self.offsets.get(lane.group());
        WorkList::new(&mut shared, TILE as u32).run(
            lane,
            Expansion { group: start..start + scanned.total, first: start + scanned.before },
            |sink| set_bits(bits).for_each(|bit| sink.push(first + bit)),
            |output, index| self.indices.set(output as usize, index),
        );
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        let mut output = self.offsets.get(group) as usize;
        for (first, bits) in (0..LANES).map(|lane| flags_of_lane(self.flags, group, lane)) {
            for bit in set_bits(bits) {
                self.indices.set(output, first + bit);
                output += 1;
            }
        }
    }
}

entry_point!(group count_flags: CountFlags<'_>);
entry_point!(group list_flags: ListFlags<'_>);
