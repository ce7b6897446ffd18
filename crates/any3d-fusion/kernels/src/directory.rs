//! From a block's place to its number: an array for a uniform volume, and a hash table for a scalable one.
//!
//! A slot of the hash table is two halves of a key and a number. Each half is claimed by a swap of its own, and a
//! lane that loses either moves on to the next slot, so that none ever waits.

use any3d_device::{Atomic, Divisor, In, MapKernel, Out, arguments, entry_point};

use crate::blocks::place_of;

/// A hashed block's place is below this along each axis, and at least its negative.
pub(crate) const HASHED_REACH: i32 = 1 << 15;
const SLOT_WORDS: usize = 3;
const HALF_BITS: u32 = 24;

arguments! {
    /// The kind of a table.
    #[derive(Debug)]
    pub struct Layout {
        /// The blocks along each axis, or zeros for a hash table.
        sides: [u32; 3],
    }
}

impl Layout {
    /// That of a scalable volume.
    pub const HASHED: Self = Self { sides: [0; 3] };

    /// That of a uniform volume with so many voxels along each axis.
    pub fn dense(voxels: [u32; 3]) -> Self {
        Self { sides: voxels.map(|side| side.div_ceil(8)) }
    }

    /// Whether it is a hash table.
    #[inline(always)]
    pub fn is_hashed(&self) -> bool {
        self.sides[0] == 0
    }

    /// The most blocks that have a place.
    pub fn most_blocks(&self) -> usize {
        if self.is_hashed() { usize::MAX } else { self.sides.iter().product::<u32>() as usize }
    }

    /// The size of the table for so many blocks.
    pub fn table_words(&self, capacity: usize) -> usize {
        match self.is_hashed() {
            true => SLOT_WORDS * (4 * capacity).max(256).next_power_of_two(),
            false => self.most_blocks(),
        }
    }

    /// The bits that a key uses.
    pub fn key_bits(&self) -> u32 {
        if self.is_hashed() { 2 * HALF_BITS } else { self.most_blocks().ilog2() + 1 }
    }

    /// The sides along x and y, which turn an array's slot back into a place.
    pub fn divisors(&self) -> [Divisor; 2] {
        [self.sides[0], self.sides[1]].map(|side| Divisor::new(side.max(1)))
    }

    #[inline(always)]
    fn holds(&self, [x, y, z]: [i32; 3]) -> bool {
        match self.is_hashed() {
            true => (biased(x) | biased(y) | biased(z)) < 2 * HASHED_REACH as u32,
            false => {
                ((x as u32) < self.sides[0]) & ((y as u32) < self.sides[1]) & ((z as u32) < self.sides[2])
            }
        }
    }

    /// A number that orders places by z, y and x.
    #[inline(always)]
    pub(crate) fn key(&self, [x, y, z]: [i32; 3]) -> u64 {
        match self.is_hashed() {
            true => biased(x) as u64 | (biased(y) as u64) << 16 | (biased(z) as u64) << 32,
            false => (x as u32 + self.sides[0] * (y as u32 + self.sides[1] * z as u32)) as u64,
        }
    }
}

#[inline(always)]
fn biased(coordinate: i32) -> u32 {
    coordinate.wrapping_add(HASHED_REACH) as u32
}

/// A key's halves, which are never zero, and the slots to try in turn.
struct Probe {
    low: u32,
    high: u32,
    slot: u32,
    mask: u32,
}

impl Probe {
    #[inline(always)]
    fn new(key: u64, words: usize) -> Self {
        let mask = words as u32 / SLOT_WORDS as u32 - 1;
        let mixed = key.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let slot = (mixed >> 32) as u32 >> mask.leading_zeros();
        Self { low: key as u32 % (1 << HALF_BITS) + 1, high: (key >> HALF_BITS) as u32 + 1, slot, mask }
    }

    /// The words of the next slot.
    #[inline(always)]
    fn next(&mut self) -> core::ops::Range<usize> {
        let start = self.slot as usize * SLOT_WORDS;
        self.slot = (self.slot + 1) & self.mask;
        start..start + SLOT_WORDS
    }
}

arguments! {
    /// A table to read, which is at most a quarter full if it is hashed.
    pub struct Directory<'a> {
        /// Its kind.
        pub layout: Layout,
        /// Its slots.
        pub words: In<'a, u32>,
    }
}

impl Directory<'_> {
    /// The number of the block at a place, or 0.
    #[inline(always)]
    pub(crate) fn find(&self, place: [i32; 3]) -> u32 {
        if !self.layout.holds(place) {
            return 0;
        }
        let key = self.layout.key(place);
        if !self.layout.is_hashed() {
            return self.words.get(key as usize);
        }
        let mut probe = Probe::new(key, self.words.len());
        loop {
            let slot = self.words.slice(probe.next());
            let (low, high, number) = (slot.get(0), slot.get(1), slot.get(2));
            if (low == 0) | (low == probe.low) & (high == probe.high) {
                return number;
            }
        }
    }
}

arguments! {
    /// A table to write.
    pub struct Registry<'a> {
        /// Its kind.
        pub layout: Layout,
        /// Its slots.
        pub words: Out<'a, u32>,
    }
}

/// The old value of a word that takes `value` if it is zero. Most are set, and a load is cheaper than a swap.
#[inline(always)]
fn offer(word: Atomic<u32>, value: u32) -> u32 {
    match word.load() {
        0 => word.compare_exchange(0, value),
        old => old,
    }
}

impl Registry<'_> {
    /// The number of slots.
    #[inline(always)]
    pub fn slots(&self) -> usize {
        if self.layout.is_hashed() { self.words.len() / SLOT_WORDS } else { self.words.len() }
    }

    /// Whether the slot is now the key's, and whether this call made it so.
    #[inline(always)]
    fn try_claim(slot: Out<u32>, probe: &Probe) -> (bool, bool) {
        let low = offer(slot.atomic(0), probe.low);
        if low != 0 && low != probe.low {
            return (false, false);
        }
        let high = offer(slot.atomic(1), probe.high);
        (high == 0 || high == probe.high, high == 0)
    }

    /// Gives a place a slot of the hash table, and counts the new ones. It may give up once they pass `limit`.
    #[inline(always)]
    pub(crate) fn claim(&self, place: [i32; 3], claims: Atomic<u32>, limit: u32) {
        if !self.layout.holds(place) {
            return;
        }
        let mut probe = Probe::new(self.layout.key(place), self.words.len());
        for _ in 0..=probe.mask {
            let (is_own, is_new) = Self::try_claim(self.words.slice(probe.next()), &probe);
            if is_new {
                claims.add(1);
            }
            if is_own || claims.load() > limit {
                return;
            }
        }
    }

    /// The place that a slot stands for, if any.
    #[inline(always)]
    pub(crate) fn place(&self, slot: usize, [across, down]: [Divisor; 2]) -> Option<[i32; 3]> {
        if !self.layout.is_hashed() {
            let (row, x) = across.div_rem(slot as u32);
            let (z, y) = down.div_rem(row);
            return Some([x as i32, y as i32, z as i32]);
        }
        let (low, high) = (self.words.get(slot * SLOT_WORDS), self.words.get(slot * SLOT_WORDS + 1));
        if high == 0 {
            return None;
        }
        let key = (low - 1) as u64 | ((high - 1) as u64) << HALF_BITS;
        let part = |shift: u32| (key >> shift) as u16 as i32 - HASHED_REACH;
        Some([part(0), part(16), part(32)])
    }

    /// The word with the number of a slot's block.
    #[inline(always)]
    pub(crate) fn number_word(&self, slot: usize) -> usize {
        if self.layout.is_hashed() { slot * SLOT_WORDS + 2 } else { slot }
    }
}

arguments! {
    /// Enters each block in an empty table.
    pub struct Register<'a> {
        /// The blocks' headers.
        pub headers: In<'a, u32>,
        /// The table.
        pub registry: Registry<'a>,
    }
}

impl MapKernel for Register<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let (Registry { layout, words }, block) = (self.registry, index as u32 + 1);
        let key = layout.key(place_of(self.headers, block));
        if !layout.is_hashed() {
            return words.set(key as usize, block);
        }
        let mut probe = Probe::new(key, words.len());
        loop {
            let slot = words.slice(probe.next());
            if Registry::try_claim(slot, &probe).0 {
                return slot.set(2, block);
            }
        }
    }
}

entry_point!(map register_blocks: Register<'_>);
