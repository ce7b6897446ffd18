//! A wave of one lane, with which the CPU runs code that suits any wave width.

use crate::Lane;

/// The only lane of its wave and its group.
pub struct SoloLane {
    /// The group's index in the launch.
    pub group: usize,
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
