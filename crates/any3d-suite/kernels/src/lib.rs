//! Kernels that use each word of the device vocabulary, so that tests can check it on every device.
#![no_std]

pub mod planted;

use any3d_device::{GroupKernel, In, Lane, MapKernel, Out, SharedMemory, arguments, entry_point, math};

/// The group size of these kernels.
pub const LANES: u32 = 128;

arguments! {
    /// Records what each lane gets from the wave operations and from shared memory.
    pub struct Exchange<'a> {
        /// One value a lane.
        pub values: In<'a, u32>,
        /// The wave width, the halves of a ballot on odd values, the value of the lane that the value names,
        /// the wave's sum, the mirror lane's value, and the group's largest value.
        pub results: Out<'a, [u32; 7]>,
    }
}

impl GroupKernel for Exchange<'_> {
    const LANES: u32 = LANES;
    const SHARED_BYTES: usize = 4 * (LANES as usize + 1);

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let index = lane.group() * LANES as usize + lane.index() as usize;
        let value = self.values.get(index);
        let (all, largest) = (shared.take::<u32>(LANES), shared.take::<u32>(1));
        all.set(lane.index(), value);
        if lane.index() == 0 {
            largest.set(0, 0);
        }
        lane.barrier();
        largest.atomic(0).max(value);
        lane.barrier();
        let odd = lane.ballot(value % 2 == 1);
        let (named, sum, mirror) =
            (lane.shuffle(value, value), lane.wave_sum(value), all.get(LANES - 1 - lane.index()));
        self.results.set(
            index,
            [lane.wave_width(), odd as u32, (odd >> 32) as u32, named, sum, mirror, largest.get(0)],
        );
    }

    /// Waves of one lane.
    fn run_serial(&self, group: usize) {
        let lanes = group * LANES as usize..(group + 1) * LANES as usize;
        let largest = lanes.clone().fold(0, |largest, index| self.values.get(index).max(largest));
        for (index, mirror) in lanes.clone().zip(lanes.rev()) {
            let value = self.values.get(index);
            self.results.set(index, [1, value % 2, 0, value, value, self.values.get(mirror), largest]);
        }
    }
}

arguments! {
    /// Passes a running sum from group to group, in the order of their tickets.
    pub struct Relay<'a> {
        /// The next ticket, which starts at zero.
        pub tickets: Out<'a, u32>,
        /// For each ticket, whether its sum is ready. They start at zero.
        pub ready: Out<'a, u32>,
        /// For each ticket, the sum of the tickets up to it.
        pub sums: Out<'a, u32>,
    }
}

impl Relay<'_> {
    fn pass_on(&self, pause: impl Fn()) {
        let ticket = self.tickets.atomic(0).add(1);
        let mut sum = ticket;
        if let Some(previous) = (ticket as usize).checked_sub(1) {
            while self.ready.atomic(previous).load_acquire() == 0 {
                pause();
            }
            sum += self.sums.get(previous);
        }
        // Gives later groups the time to catch up and wait.
        pause();
        self.sums.set(ticket as usize, sum);
        self.ready.atomic(ticket as usize).store_release(1);
    }
}

impl GroupKernel for Relay<'_> {
    const LANES: u32 = LANES;
    const SHARED_BYTES: usize = 0;

    fn run(&self, lane: &impl Lane, _: SharedMemory<'_>) {
        if lane.index() == 0 {
            self.pass_on(|| lane.pause());
        }
    }

    fn run_serial(&self, _: usize) {
        self.pass_on(core::hint::spin_loop);
    }
}

arguments! {
    /// Folds all values with each atomic operation.
    pub struct Atomics<'a> {
        /// The input.
        pub values: In<'a, u32>,
        /// The sum, the minimum, the maximum, the union of bits, a word to claim, and the number of lanes that did.
        pub words: Out<'a, u32>,
        /// The sum.
        pub wide_sum: Out<'a, u64>,
        /// The sum of each value's lowest four bits.
        pub float_sum: Out<'a, f32>,
    }
}

impl MapKernel for Atomics<'_> {
    fn run(&self, index: usize) {
        let value = self.values.get(index);
        self.words.atomic(0).add(value);
        self.words.atomic(1).min(value);
        self.words.atomic(2).max(value);
        self.words.atomic(3).or(1 << (value % 31));
        if self.words.atomic(4).compare_exchange(0, value) == 0 {
            self.words.atomic(5).add(1);
        }
        self.wide_sum.atomic(0).add(value as u64);
        self.float_sum.atomic(0).add((value % 16) as f32);
    }
}

arguments! {
    /// Evaluates the floating-point operations.
    pub struct Arithmetic<'a> {
        /// a, b and c.
        pub operands: In<'a, [f32; 3]>,
        /// a * b + c, the same fused, a / b, sqrt, floor, min, max, the index as f16, fast 2^c and fast 1 / sqrt(a).
        pub results: Out<'a, [f32; 10]>,
    }
}

impl MapKernel for Arithmetic<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        use math::*;
        let [a, b, c] = self.operands.get(index);
        let half = from_f16_bits(index as u16);
        let results = [
            a * b + c,
            fma(a, b, c),
            a / b,
            sqrt(a),
            floor(a),
            min(a, b),
            max(a, b),
            half,
            fast_exp2(c),
            fast_rsqrt(a),
        ];
        self.results.set(index, results);
    }
}

arguments! {
    /// Evaluates the elementary functions.
    pub struct Elementary<'a> {
        /// x and y.
        pub operands: In<'a, [f32; 2]>,
        /// exp, ln, atan2(y, x), sin, cos, the fast logarithm and the fast reciprocal.
        pub results: Out<'a, [f32; 7]>,
    }
}

impl MapKernel for Elementary<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        use math::*;
        let [x, y] = self.operands.get(index);
        let (sin, cos) = sin_cos(x);
        self.results.set(index, [exp(x), ln(x), atan2(y, x), sin, cos, fast_log2(x), fast_recip(x)]);
    }
}

entry_point!(map elementary: Elementary<'_>);
entry_point!(group exchange: Exchange<'_>);
entry_point!(group relay: Relay<'_>);
entry_point!(map atomics: Atomics<'_>);
entry_point!(map arithmetic: Arithmetic<'_>);
