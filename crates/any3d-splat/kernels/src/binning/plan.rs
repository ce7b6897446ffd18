//! What the host would work out from the number of entries, for binning that does not wait for it.

use any3d_device::{In, arguments};
use bytemuck::{Pod, Zeroable};

use super::Tally;

arguments! {
    /// What the host has made room for.
    #[derive(Default)]
    pub struct Room {
        /// The most entries.
        pub entries: u32,
        /// The number of bits that a key has for its depth.
        pub depth_bits: u32,
    }
}

/// How entries fit their [`Room`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Plan {
    /// The number of entries that are listed: all, or none if they do not fit.
    pub entries: u32,
    /// The number that there are, which saturates.
    pub needed: u32,
    pub(super) least_depth: u32,
    pub(super) dropped_bits: u32,
}

impl Plan {
    #[inline(always)]
    pub(super) fn new(total: Tally, room: Room) -> Self {
        let (needed, (least_depth, greatest_depth)) = (total.entries(), total.depths());
        let spanned_bits = u32::BITS - greatest_depth.saturating_sub(least_depth).leading_zeros();
        let entries = if needed <= room.entries { needed } else { 0 };
        Self { entries, needed, least_depth, dropped_bits: spanned_bits.saturating_sub(room.depth_bits) }
    }

    /// The keys that are in use: all, if there is no plan.
    #[inline(always)]
    pub(super) fn keys<'a>(plan: In<Self>, keys: In<'a, u64>) -> In<'a, u64> {
        if plan.is_empty() { keys } else { keys.slice(0..plan.get(0).entries as usize) }
    }
}
