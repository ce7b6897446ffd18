//! What a scan adds up.

use any3d_device::{Element, Lane, Vec4};

/// A count whose sums saturate. That is associative, and leaves an overflow visible in the total.
pub trait Counter: Element {
    /// The empty sum.
    const ZERO: Self;

    /// The saturating sum.
    fn plus(self, other: Self) -> Self;

    /// The value that the wave's lane `source` holds.
    #[track_caller]
    fn shuffled(self, lane: &impl Lane, source: u32) -> Self;
}

impl Counter for u32 {
    const ZERO: Self = 0;

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self.saturating_add(other)
    }

    #[inline(always)]
    fn shuffled(self, lane: &impl Lane, source: u32) -> Self {
        lane.shuffle(self, source)
    }
}

impl Counter for u64 {
    const ZERO: Self = 0;

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self.saturating_add(other)
    }

    #[inline(always)]
    fn shuffled(self, lane: &impl Lane, source: u32) -> Self {
        lane.shuffle(self as u32, source) as u64 | (lane.shuffle((self >> 32) as u32, source) as u64) << 32
    }
}

/// Four counts at once.
impl Counter for Vec4<u32> {
    const ZERO: Self = Vec4([0; 4]);

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Vec4(core::array::from_fn(|part| self.0[part].plus(other.0[part])))
    }

    #[inline(always)]
    fn shuffled(self, lane: &impl Lane, source: u32) -> Self {
        Vec4(self.0.map(|part| lane.shuffle(part, source)))
    }
}
