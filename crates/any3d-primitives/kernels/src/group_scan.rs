//! Sums over the lanes of a group: within each wave first, and across the waves through shared memory.

use any3d_device::{Lane, MAX_WAVES, Shared, SharedMemory};

use crate::Counter;

/// One lane's result of a [`GroupScan`].
pub struct Scanned<T> {
    /// The sum over the lanes before this one.
    pub before: T,
    /// The sum over the group.
    pub total: T,
}

/// An exclusive prefix sum over a group. Put a barrier between two uses.
pub struct GroupScan<'a, T> {
    wave_totals: Shared<'a, T>,
}

impl<'a, T: Counter> GroupScan<'a, T> {
    /// The shared memory that it takes.
    pub const SHARED_BYTES: usize = MAX_WAVES as usize * size_of::<T>();

    /// Takes its shared memory.
    #[inline(always)]
    pub fn new(shared: &mut SharedMemory<'a>) -> Self {
        Self { wave_totals: shared.take(MAX_WAVES) }
    }

    /// Scans one value from each lane. All lanes call it.
    #[inline(always)]
    #[track_caller]
    pub fn run(&self, lane: &impl Lane, value: T) -> Scanned<T> {
        let position = lane.index_in_wave();
        let mut through = value;
        for step in 0..lane.wave_width().ilog2() {
            let earlier = through.shuffled(lane, position.wrapping_sub(1 << step));
            if position >= 1 << step {
                through = earlier.plus(through);
            }
        }
        if position == lane.wave_width() - 1 {
            self.wave_totals.set(lane.wave(), through);
        }
        let previous = through.shuffled(lane, position.wrapping_sub(1));
        lane.barrier();

        let (mut earlier_waves, mut total) = (T::ZERO, T::ZERO);
        for wave in 0..lane.group_size() / lane.wave_width() {
            if wave == lane.wave() {
                earlier_waves = total;
            }
            total = total.plus(self.wave_totals.get(wave));
        }
        Scanned { before: if position == 0 { earlier_waves } else { earlier_waves.plus(previous) }, total }
    }
}

/// `N` sums over a group, of counts too small to overflow. Put a barrier between two uses.
pub struct GroupSum<'a, const N: usize> {
    wave_sums: Shared<'a, [u32; N]>,
}

impl<'a, const N: usize> GroupSum<'a, N> {
    /// The shared memory that it takes.
    pub const SHARED_BYTES: usize = MAX_WAVES as usize * size_of::<[u32; N]>();

    /// Takes its shared memory.
    #[inline(always)]
    pub fn new(shared: &mut SharedMemory<'a>) -> Self {
        Self { wave_sums: shared.take(MAX_WAVES) }
    }

    /// Adds up the counts of all lanes, which all call it. The first lane gets the sums.
    #[inline(always)]
    #[track_caller]
    pub fn run(&self, lane: &impl Lane, counts: [u32; N]) -> Option<[u32; N]> {
        let mut sums = counts.map(|count| lane.wave_sum(count));
        if lane.index_in_wave() == 0 {
            self.wave_sums.set(lane.wave(), sums);
        }
        lane.barrier();
        (lane.index() == 0).then(|| {
            for wave in 1..lane.group_size() / lane.wave_width() {
                sums.iter_mut().zip(&self.wave_sums.get(wave)).for_each(|(sum, more)| *sum += more);
            }
            sums
        })
    }
}
