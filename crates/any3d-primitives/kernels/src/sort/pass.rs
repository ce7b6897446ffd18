//! Moves keys and values into the order of one digit.
//!
//! Each wave takes a run of the tile, and ranks a key a lane at a time with one ballot for each bit of the digit.
//! The tile is put in order in shared memory, so that it leaves in one run for each digit. Meanwhile each lane
//! looks back for one digit. The CPU counts a tile and then scatters it.

use any3d_device::{
    Element, GroupKernel, In, Lane, Out, Shared, SharedMemory, arguments, entry_point, unroll,
};

use super::{DIGIT_BITS, Digits, LookBack, RADIX, SortKey, counted};
use crate::GroupScan;

/// Larger tiles write longer runs, which is faster, but pass the budget of registers on AMD's waves of 64.
const PER_LANE: usize = 12;

/// The number of keys that a group takes.
pub const TILE: usize = RADIX as usize * PER_LANE;

arguments! {
    /// One pass of the sort.
    pub struct SortPass<'a, K: SortKey> {
        /// The keys, in the order of the earlier passes.
        pub keys: In<'a, K>,
        /// How many of those count, unless this is empty.
        pub len: In<'a, u32>,
        /// Their values. If this is empty, each key's value is its index.
        pub values: In<'a, u32>,
        /// The bits that count.
        pub digits: Digits,
        /// Which digit to sort by.
        pub pass: u32,
        /// How often each value of that digit comes up. It is only read.
        pub totals: Out<'a, u32>,
        /// This pass's own.
        pub look_back: LookBack<'a>,
        /// The keys in their new order.
        pub sorted_keys: Out<'a, K>,
        /// The values in their new order.
        pub sorted_values: Out<'a, u32>,
    }
}

/// A lane's items of a tile: every `step`th from `first` on, with the last item again past the end.
#[inline(always)]
fn load<T: Element>(tile: In<T>, first: u32, step: u32) -> [T; PER_LANE] {
    let (mut items, last) = ([T::zeroed(); PER_LANE], tile.len() as u32 - 1);
    // Checking the last index first leaves no check between the loads.
    let tile = tile.slice(0..last as usize + 1);
    unroll::<PER_LANE>(|turn| items[turn] = tile.get((first + turn as u32 * step).min(last) as usize));
    items
}

/// The number of the wave's earlier keys that have this digit. `counts` has the wave's own from `first` on.
#[inline(always)]
fn rank_in_wave(lane: &impl Lane, counts: Shared<u32>, first: u32, digit: u32) -> u32 {
    let peers = lane.lanes_matching::<DIGIT_BITS>(digit);
    let earlier = (peers & ((1 << lane.index_in_wave()) - 1)).count_ones();
    let before = if earlier == 0 { counts.atomic(first + digit).add(peers.count_ones()) } else { 0 };
    // The top bit changes nothing, as a lane matches itself, but spares the compiler the case of no bits.
    lane.shuffle(before, (peers | 1 << (lane.wave_width() - 1)).trailing_zeros()) + earlier
}

impl<K: SortKey> SortPass<'_, K> {
    #[inline(always)]
    fn digit(&self, key: K) -> u32 {
        self.digits.of(key, self.pass)
    }

    /// The number of keys, unless they leave this group no tile.
    #[inline(always)]
    fn work_for(&self, group: usize) -> Option<usize> {
        Some(counted(self.keys, self.len).len()).filter(|&len| group * TILE < len)
    }
}

#[inline(always)]
fn range(tile: u32, keys: usize) -> core::ops::Range<usize> {
    tile as usize * TILE..keys.min((tile as usize + 1) * TILE)
}

const fn shared_bytes<K>(wave_width: u32) -> usize {
    TILE * (size_of::<K>() + 4)
        + 4 * ((RADIX / wave_width + 1) * RADIX + 1) as usize
        + 2 * GroupScan::<u32>::SHARED_BYTES
}

impl<K: SortKey> GroupKernel for SortPass<'_, K> {
    const LANES: u32 = RADIX;
    const REGISTERS: u32 = 80;
    const SHARED_BYTES: usize = shared_bytes::<K>(32);
    // With no spare counters, two groups of 32-bit keys fit in the 64 KiB of an Instinct's compute unit.
    const WAVE64_SHARED_BYTES: usize = shared_bytes::<K>(64);

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let Some(all) = self.work_for(lane.group()) else { return };
        let (staged_keys, staged_values) = (shared.take::<K>(TILE as u32), shared.take::<u32>(TILE as u32));
        let (own, width) = (lane.index(), lane.wave_width());
        let (wave_counts, moves) = (shared.take::<u32>(RADIX / width * RADIX), shared.take::<u32>(RADIX));
        let ticket = shared.take::<u32>(1);
        // Besides its keys, each lane looks after the digit of its own number.
        let own_counts = (0..RADIX / width).map(|wave| wave * RADIX + own);
        own_counts.clone().for_each(|counter| wave_counts.set(counter, 0));
        if own == 0 {
            ticket.set(0, self.look_back.take_tile());
        }
        lane.barrier();

        let tile = ticket.get(0);
        let (range, first) = (range(tile, all), lane.wave() * width * PER_LANE as u32 + lane.index_in_wave());
        let (len, place_of) = (range.len() as u32, |turn: usize| first + turn as u32 * width);
        let mut keys = load(self.keys.slice(range.clone()), first, width);
        // The filler has the last digit and the last places, so it stays behind all real keys.
        unroll::<PER_LANE>(|turn| keys[turn] = if place_of(turn) < len { keys[turn] } else { K::MAX });
        let (mut ranks, counts_of_wave) = ([0; PER_LANE], lane.wave() * RADIX);
        unroll::<PER_LANE>(|turn| {
            ranks[turn] = rank_in_wave(lane, wave_counts, counts_of_wave, self.digit(keys[turn]))
        });
        lane.barrier();

        let with_filler: u32 = own_counts.clone().map(|counter| wave_counts.get(counter)).sum();
        let count = with_filler - if own == self.digit(K::MAX) { TILE as u32 - len } else { 0 };
        self.look_back.post(tile, own, count);
        let start_in_tile = GroupScan::new(&mut shared).run(lane, with_filler).before;
        let mut start = start_in_tile;
        for counter in own_counts {
            let in_wave = wave_counts.get(counter);
            wave_counts.set(counter, start);
            start += in_wave;
        }
        let totals_scan = GroupScan::new(&mut shared);
        let first_start =
            if tile == 0 { totals_scan.run(lane, self.totals.get(own as usize)).before } else { 0 };
        lane.barrier();

        unroll::<PER_LANE>(|turn| {
            ranks[turn] += wave_counts.get(counts_of_wave + self.digit(keys[turn]));
            staged_keys.set(ranks[turn], keys[turn]);
        });
        let mut values = [0; PER_LANE];
        unroll::<PER_LANE>(|turn| values[turn] = range.start as u32 + place_of(turn));
        if !self.values.is_empty() {
            values = load(self.values.slice(range), first, width);
        }
        let start = self.look_back.resolve(tile, own, count, first_start, || lane.pause());
        moves.set(own, start.wrapping_sub(start_in_tile));
        unroll::<PER_LANE>(|turn| staged_values.set(ranks[turn], values[turn]));
        lane.barrier();

        unroll::<PER_LANE>(|turn| {
            let place = turn as u32 * RADIX + own;
            let (key, value) = (staged_keys.get(place), staged_values.get(place));
            let output = moves.get(self.digit(key)).wrapping_add(place) as usize;
            if place < len {
                self.sorted_keys.set(output, key);
                self.sorted_values.set(output, value);
            }
        });
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        let Some(all) = self.work_for(group) else { return };
        let tile = self.look_back.take_tile();
        let mut next = [0; RADIX as usize];
        range(tile, all).for_each(|index| next[self.digit(self.keys.get(index)) as usize] += 1);
        (0..).zip(&next).for_each(|(digit, &count)| self.look_back.post(tile, digit, count));
        let mut first = 0;
        for (digit, next) in (0..).zip(&mut next) {
            *next = self.look_back.resolve(tile, digit, *next, first, core::hint::spin_loop);
            first += self.totals.get(digit as usize);
        }
        for index in range(tile, all) {
            let key = self.keys.get(index);
            let output = &mut next[self.digit(key) as usize];
            self.sorted_keys.set(*output as usize, key);
            self.sorted_values.set(
                *output as usize,
                if self.values.is_empty() { index as u32 } else { self.values.get(index) },
            );
            *output += 1;
        }
    }
}

entry_point!(group sort_pass_u32: SortPass<'_, u32>);
entry_point!(group sort_pass_u64: SortPass<'_, u64>);
