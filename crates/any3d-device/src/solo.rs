//! A wave of one lane, with which the CPU runs a schedule that suits any wave width.

use core::mem::MaybeUninit;

use crate::{Lane, SharedMemory, Vec4};

/// The only lane of its wave and its group.
pub struct SoloLane {
    group: usize,
}

impl SoloLane {
    /// Calls `body` with the lane of `group`, and `VECTORS` times 16 bytes of shared memory.
    #[inline(always)]
    pub fn run<const VECTORS: usize>(group: usize, body: impl FnOnce(&Self, SharedMemory<'_>)) {
        let mut memory = MaybeUninit::<[Vec4<u32>; VECTORS]>::zeroed();
        // SAFETY: the memory is aligned, has this size, and outlives the call.
        body(&Self { group }, unsafe { SharedMemory::from_raw(memory.as_mut_ptr().cast(), 16 * VECTORS) });
    }
}

impl Lane for SoloLane {
    #[inline(always)]
    fn group(&self) -> usize {
        self.group
    }

    #[inline(always)]
    fn index(&self) -> u32 {
        0
    }

    #[inline(always)]
    fn group_size(&self) -> u32 {
        1
    }

    #[inline(always)]
    fn wave_width(&self) -> u32 {
        1
    }

    #[inline(always)]
    fn barrier(&self) {}

    #[inline(always)]
    fn wave_barrier(&self) {}

    #[inline(always)]
    fn ballot(&self, vote: bool) -> u64 {
        vote as u64
    }

    #[inline(always)]
    fn shuffle(&self, value: u32, _: u32) -> u32 {
        value
    }

    #[inline(always)]
    fn wave_sum(&self, value: u32) -> u32 {
        value
    }

    #[inline(always)]
    fn pause(&self) {
        core::hint::spin_loop();
    }
}
