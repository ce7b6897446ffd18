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
const WINDOW: usize = 4;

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

    /// Where the tile's keys of a digit go. For the first tile that is `first`, which the others ignore.
    #[inline(always)]
    pub(super) fn resolve(&self, tile: u32, digit: u32, count: u32, first: u32, pause: impl Fn()) -> u32 {
        let (mut start, mut unseen) = if tile == 0 { (first, 0) } else { (0, tile) };
        while unseen > 0 {
            let mut words = [0; WINDOW];
            unroll::<WINDOW>(|back| {
                let earlier = unseen.saturating_sub(back as u32 + 1);
                words[back] = self.words.atomic(Self::place(earlier, digit)).load();
            });
            if words[0] == 0 {
                pause();
            }
            let mut is_going = true;
            for &word in &words {
                is_going &= word != 0;
                if is_going {
                    is_going = word < INCLUSIVE;
                    (start, unseen) = if is_going {
                        (start + word - 1, unseen - 1)
                    } else {
                        (start + (word - INCLUSIVE), 0)
                    };
                }
            }
        }
        self.words.atomic(Self::place(tile, digit)).store(INCLUSIVE | (start + count));
        start
    }
}
