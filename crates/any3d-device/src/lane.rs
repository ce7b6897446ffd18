//! One lane's view of its group.

/// The most waves that a group can have: 1024 lanes in waves of 32.
pub const MAX_WAVES: u32 = 32;

/// The context of a group kernel, which a GPU and the lane simulator implement.
///
/// All lanes of a group must reach each barrier, and all lanes of a wave each wave operation.
/// Only the two barriers order memory.
pub trait Lane {
    /// This group's index in the launch.
    fn group(&self) -> usize;

    /// This lane's index in its group.
    fn index(&self) -> u32;

    /// The number of lanes in a group.
    fn group_size(&self) -> u32;

    /// The number of lanes in a wave: 32 or 64.
    fn wave_width(&self) -> u32;

    /// Waits for the whole group, whose earlier writes then show.
    #[track_caller]
    fn barrier(&self);

    /// Waits for the wave alone, whose earlier writes to shared memory then show to its own lanes.
    #[track_caller]
    fn wave_barrier(&self);

    /// One bit for each lane of the wave, set where `vote` is true.
    #[track_caller]
    fn ballot(&self, vote: bool) -> u64;

    /// The `value` of the wave's lane `source`, taken modulo the wave width.
    #[track_caller]
    fn shuffle(&self, value: u32, source: u32) -> u32;

    /// The wrapping sum of `value` over the wave, in every lane.
    #[track_caller]
    fn wave_sum(&self, value: u32) -> u32;

    /// Lets other groups run. Call it in each turn of a loop that waits for one.
    fn pause(&self);

    /// A value that is the same in all lanes of the wave. Knowing that, a GPU keeps it once and branches on it as one.
    #[inline(always)]
    #[track_caller]
    fn uniform(&self, value: u32) -> u32 {
        self.shuffle(value, 0)
    }

    /// [`Self::shuffle`] for a float.
    #[inline(always)]
    #[track_caller]
    fn shuffle_f32(&self, value: f32, source: u32) -> f32 {
        f32::from_bits(self.shuffle(value.to_bits(), source))
    }

    /// Combines the wave's values in pairs, with a commutative operation, and gives the result to every lane.
    #[inline(always)]
    #[track_caller]
    fn wave_fold_f32(&self, mut value: f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
        for step in 0..self.wave_width().ilog2() {
            value = combine(value, self.shuffle_f32(value, self.index() ^ 1 << step));
        }
        value
    }

    /// The sum of `value` over the wave, in every lane. Its rounding depends on the wave width.
    #[inline(always)]
    #[track_caller]
    fn wave_sum_f32(&self, value: f32) -> f32 {
        self.wave_fold_f32(value, |a, b| a + b)
    }

    /// One bit for each lane of the wave whose `value` has the same lowest `BITS` bits as this lane's.
    #[inline(always)]
    #[track_caller]
    fn lanes_matching<const BITS: u32>(&self, value: u32) -> u64 {
        let mut matching = u64::MAX >> (64 - self.wave_width());
        for bit in 0..BITS {
            let is_clear = value & 1 << bit == 0;
            matching &= self.ballot(is_clear) ^ if is_clear { 0 } else { !0 };
        }
        matching
    }

    /// The index of this lane's wave in its group.
    #[inline(always)]
    fn wave(&self) -> u32 {
        self.index() / self.wave_width()
    }

    /// This lane's index in its wave.
    #[inline(always)]
    fn index_in_wave(&self) -> u32 {
        self.index() % self.wave_width()
    }
}
