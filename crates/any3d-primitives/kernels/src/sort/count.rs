//! Counts the digits of every pass. A group counts a span of keys in shared memory, and adds that to the totals.

use any3d_device::{GroupKernel, In, Lane, Out, SharedMemory, arguments, entry_point};

use super::{Digits, RADIX, SortKey, counted};

/// Loads that a lane has under way at once.
const BATCH: usize = 8;

arguments! {
    /// Counts how often each digit comes up in each pass.
    pub struct CountDigits<'a, K: SortKey> {
        /// The input.
        pub keys: In<'a, K>,
        /// How many of those count, unless this is empty.
        pub len: In<'a, u32>,
        /// The bits that count.
        pub digits: Digits,
        /// [`RADIX`] counts for each pass, which start at zero.
        pub totals: Out<'a, u32>,
    }
}

impl<'a, K: SortKey> CountDigits<'a, K> {
    const MAX_PASSES: u32 = size_of::<K>() as u32;

    /// The number of groups to launch.
    pub fn groups(&self) -> usize {
        self.keys.len().div_ceil(self.span_len())
    }

    /// Long enough that adding to the totals costs little beside counting, unless that would leave a GPU idle.
    #[inline(always)]
    fn span_len(&self) -> usize {
        (self.keys.len() / 256).next_power_of_two().clamp(BATCH * RADIX as usize, 64 * RADIX as usize)
    }

    #[inline(always)]
    fn span(&self, group: usize) -> In<'a, K> {
        let (keys, start) = (counted(self.keys, self.len), group * self.span_len());
        keys.slice(keys.len().min(start)..keys.len().min(start + self.span_len()))
    }

    /// Calls `count` with the place of the key's digit among the totals, for each pass.
    #[inline(always)]
    fn for_each_digit(&self, key: K, mut count: impl FnMut(u32)) {
        for pass in 0..Self::MAX_PASSES {
            if pass < self.digits.passes() {
                count(pass * RADIX + self.digits.of(key, pass));
            }
        }
    }

    #[inline(always)]
    fn add(&self, place: u32, count: u32) {
        if count > 0 {
            self.totals.atomic(place as usize).add(count);
        }
    }
}

impl<K: SortKey> GroupKernel for CountDigits<'_, K> {
    const LANES: u32 = RADIX;
    const SHARED_BYTES: usize = 4 * (Self::MAX_PASSES * RADIX) as usize;

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let (keys, counts) = (self.span(lane.group()), shared.take::<u32>(Self::MAX_PASSES * RADIX));
        let own_places = (0..Self::MAX_PASSES).map(|pass| pass * RADIX + lane.index());
        own_places.clone().for_each(|place| counts.set(place, 0));
        lane.barrier();
        for first in (lane.index() as usize..keys.len()).step_by(BATCH * RADIX as usize) {
            let index = |turn: usize| first + turn * RADIX as usize;
            let batch: [K; BATCH] = core::array::from_fn(|turn| keys.get(index(turn).min(keys.len() - 1)));
            for (turn, &key) in batch.iter().enumerate() {
                if index(turn) < keys.len() {
                    self.for_each_digit(key, |place| _ = counts.atomic(place).add(1));
                }
            }
        }
        lane.barrier();
        own_places.for_each(|place| self.add(place, counts.get(place)));
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        let (keys, mut counts) = (self.span(group), [0; 8 * RADIX as usize]);
        for index in 0..keys.len() {
            self.for_each_digit(keys.get(index), |place| counts[place as usize] += 1);
        }
        (0..).zip(&counts).for_each(|(place, &count)| self.add(place, count));
    }
}

entry_point!(group count_digits_u32: CountDigits<'_, u32>);
entry_point!(group count_digits_u64: CountDigits<'_, u64>);
