//! A stable radix sort in the manner of Onesweep (Adinets and Merrill, 2022).
//!
//! [`CountDigits`] reads the keys once and counts the digits of all passes. Each [`SortPass`] then reads and
//! writes the data once: a tile learns where its keys go from the tiles before it, while they are still at work.

mod count;
mod look_back;
mod pass;

use core::ops::Range;

use any3d_device::{Element, In, arguments};
pub use count::CountDigits;
pub use look_back::{LookBack, MAX_KEYS};
pub use pass::{SortPass, TILE};

const DIGIT_BITS: u32 = 8;

/// The number of values that a digit can have, and of lanes in a group.
pub const RADIX: u32 = 1 << DIGIT_BITS;

/// An unsigned integer to sort by: `u32` or `u64`.
pub trait SortKey: Element {
    /// The largest key.
    const MAX: Self;

    /// The 32 bits from `shift` on, which is less than the key's width.
    fn bits_from(self, shift: u32) -> u32;
}

macro_rules! sort_keys {
    ($($type:ty),*) => {$(
        impl SortKey for $type {
            const MAX: Self = !0;

            #[inline(always)]
            fn bits_from(self, shift: u32) -> u32 {
                (self >> shift) as u32
            }
        }
    )*};
}

sort_keys!(u32, u64);

/// The keys that count: all, or as many as `len` says if it has an element.
#[inline(always)]
fn counted<'a, K: SortKey>(keys: In<'a, K>, len: In<u32>) -> In<'a, K> {
    if len.is_empty() { keys } else { keys.slice(0..keys.len().min(len.get(0) as usize)) }
}

arguments! {
    /// The bits of a key that count, as digits from the lowest.
    pub struct Digits {
        start: u32,
        end: u32,
    }
}

impl Digits {
    /// `bits` must lie within the key.
    pub fn new(bits: Range<u32>) -> Self {
        Self { start: bits.start, end: bits.end }
    }

    /// The number of passes. With no bits there is still one, which copies.
    #[inline(always)]
    pub fn passes(&self) -> u32 {
        (self.end - self.start).div_ceil(DIGIT_BITS).max(1)
    }

    #[inline(always)]
    fn of<K: SortKey>(&self, key: K, pass: u32) -> u32 {
        let shift = self.start + pass * DIGIT_BITS;
        let mask = (1 << (self.end - shift).min(DIGIT_BITS)) - 1;
        key.bits_from(shift % (8 * size_of::<K>() as u32)) & mask & (RADIX - 1)
    }
}
