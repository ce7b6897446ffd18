//! Goes through a block's selected entries, in either direction.

use any3d_device::{In, Lane};

use super::lists::Selection;

/// An entry and its row.
#[derive(Clone, Copy)]
pub(super) struct Pick {
    pub entry: u32,
    pub row: u32,
}

/// What a lane gets past the end. No row has this number.
const NO_PICK: Pick = Pick { entry: 0, row: u32::MAX };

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

/// A wave's place in the walk. Each lane holds one word of a window.
#[derive(Default)]
struct Cursor {
    /// The word after the window.
    next_word: u32,
    bits: u32,
    /// The number of bits in this lane's word and the earlier ones.
    through: u32,
    /// The numbers of the window's bits in all, and of those that were handed out.
    total: u32,
    taken: u32,
}

impl Selection<'_> {
    #[inline(always)]
    fn words(&self) -> u32 {
        if self.start < self.end { self.end.div_ceil(32) - self.start / 32 } else { 0 }
    }

    /// In the walk's `nth` word, the entry at the walk's `step`.
    #[inline(always)]
    fn entry<const IS_BACKWARD: bool>(&self, nth: u32, step: u32) -> u32 {
        let along = 32 * nth + step;
        if IS_BACKWARD { ((self.end - 1) | 31) - along } else { (self.start & !31) + along }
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
    pub fn walk_serial<const IS_BACKWARD: bool>(&self, rows: In<u32>, mut visit: impl FnMut(Pick) -> bool) {
        for nth in 0..self.words() {
            let mut bits = self.bits::<IS_BACKWARD>(nth);
            while bits != 0 {
                let entry = self.entry::<IS_BACKWARD>(nth, bits.trailing_zeros());
                if !visit(Pick { entry, row: rows.get(entry as usize) }) {
                    return;
                }
                bits &= bits - 1;
            }
        }
    }

    /// The next entry for each lane of the wave, unless none is left for any.
    #[inline(always)]
    fn advance<const IS_BACKWARD: bool>(
        &self,
        lane: &impl Lane,
        rows: In<u32>,
        at: &mut Cursor,
    ) -> Option<Pick> {
        let (own, width) = (lane.index_in_wave(), lane.wave_width());
        while at.taken >= at.total {
            (at.next_word < self.words()).then_some(())?;
            at.bits = if at.next_word + own < self.words() {
                self.bits::<IS_BACKWARD>(at.next_word + own)
            } else {
                0
            };
            at.through = at.bits.count_ones();
            for step in 0..width.ilog2() {
                let earlier = lane.shuffle(at.through, own.wrapping_sub(1 << step));
                at.through += if own >= 1 << step { earlier } else { 0 };
            }
            (at.next_word, at.total, at.taken) =
                (at.next_word + width, lane.uniform(lane.shuffle(at.through, width - 1)), 0);
        }
        let (rank, mut owner) = (at.taken + own, 0);
        for step in (0..width.ilog2()).rev() {
            owner += ((lane.shuffle(at.through, owner + (1 << step) - 1) <= rank) as u32) << step;
        }
        let bits = lane.shuffle(at.bits, owner);
        let step = nth_bit(bits, rank + bits.count_ones() - lane.shuffle(at.through, owner));
        at.taken += width;
        if rank >= at.total {
            return Some(NO_PICK);
        }
        let entry = self.entry::<IS_BACKWARD>(at.next_word - width + owner, step);
        Some(Pick { entry, row: rows.get(entry as usize) })
    }

    /// Calls `visit` with the next entry for each lane of the wave, until it says to stop. All lanes call it.
    #[inline(always)]
    pub fn walk<const IS_BACKWARD: bool>(
        &self,
        lane: &impl Lane,
        rows: In<u32>,
        mut visit: impl FnMut(Pick) -> bool,
    ) {
        let (mut cursor, mut current) = (Cursor::default(), None);
        loop {
            // The next rows load while these are visited.
            let next = self.advance::<IS_BACKWARD>(lane, rows, &mut cursor);
            if current.is_some_and(|pick| !visit(pick)) || next.is_none() {
                return;
            }
            current = next;
        }
    }
}
