//! Tells a tile how many keys of each digit come before it, without waiting for the earlier tiles to finish.
//!
//! A tile first posts its own count of a digit, and later the count up to and including itself. A later tile adds
//! up counts of the first kind backward, until it meets one of the second. Each count shares a word with its
//! state, so no ordering of memory is needed.

use any3d_device::{Out, arguments, unroll};

use super::RADIX;

/// Marks a count that includes all earlier tiles. A tile's own count is posted plus one, so that zero is "not yet".
const INCLUSIVE: u32 = 1 << 31;

/// The number of earlier tiles whose words are fetched at once, since each fetch takes a trip to the L2 cache.
const WINDOW: usize = 12;

/// The same for the first fetch, which is often the only one.
const FIRST_WINDOW: usize = 4;

/// The most keys that a sort takes.
pub const MAX_KEYS: usize = INCLUSIVE as usize - 1;

arguments! {
    /// What the tiles of one pass tell each other.
    pub struct LookBack<'a> {
        /// The next ticket, and from [`RADIX`] on that many words for each tile. All start at zero.
        pub words: Out<'a, u32>,
    }
}

impl LookBack<'_> {
    /// The number of words for this many tiles.
    pub fn words_for(tiles: usize) -> usize {
        (tiles + 1) * RADIX as usize
    }

    /// The next tile to work on. Tiles are taken in order, so that all which one waits for have started.
    #[inline(always)]
    pub(super) fn take_tile(&self) -> u32 {
        self.words.atomic(0).add(1)
    }

    #[inline(always)]
    fn place(tile: u32, digit: u32) -> usize {
        ((tile + 1) * RADIX + digit) as usize
    }

    /// Posts a tile's own count. The first tile has nothing to look back on, and posts only its final one.
    #[inline(always)]
    pub(super) fn post(&self, tile: u32, digit: u32, count: u32) {
        if tile > 0 {
            self.words.atomic(Self::place(tile, digit)).store(count + 1);
        }
    }

    /// Adds the counts that are ready of the last `N` tiles of the `unseen` ones, and says whether any was.
    #[inline(always)]
    fn look<const N: usize>(&self, digit: u32, start: &mut u32, unseen: &mut u32) -> bool {
        let (mut words, last) = ([0; N], Self::place(*unseen - 1, digit));
        // Checking the last place first leaves no check between the loads.
        let known = self.words.slice(0..last + 1);
        unroll::<N>(|back| {
            let earlier = unseen.saturating_sub(back as u32 + 1);
            words[back] = known.atomic(Self::place(earlier, digit).min(last)).load();
        });
        let mut is_going = true;
        unroll::<N>(|back| {
            let word = words[back];
            is_going &= word != 0;
            if is_going {
                is_going = word < INCLUSIVE;
                (*start, *unseen) = if is_going {
                    (*start + word - 1, *unseen - 1)
                } else {
                    (*start + (word - INCLUSIVE), 0)
                };
            }
        });
        words[0] != 0
    }

    /// Where the tile's keys of a digit go. For the first tile that is `first`, which the others ignore.
    #[inline(always)]
    pub(super) fn resolve(&self, tile: u32, digit: u32, count: u32, first: u32, pause: impl Fn()) -> u32 {
        let (mut start, mut unseen) = if tile == 0 { (first, 0) } else { (0, tile) };
        if unseen > 0 {
            self.look::<FIRST_WINDOW>(digit, &mut start, &mut unseen);
        }
        while unseen > 0 {
            if !self.look::<WINDOW>(digit, &mut start, &mut unseen) {
                pause();
            }
        }
        self.words.atomic(Self::place(tile, digit)).store(INCLUSIVE | (start + count));
        start
    }
}
