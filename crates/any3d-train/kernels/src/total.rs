//! Float sums that stay on the device, in an order that no device or wave width changes.

use any3d_device::{GroupKernel, In, Lane, Out, Shared, SharedMemory, arguments, entry_point};

/// Each of this many lanes adds up every 16th value, and the first lane then adds up theirs.
const COLUMNS: u32 = 16;
const LANES: u32 = 512;

/// The sum of each lane's `value`, for the first lane. All lanes call it, with one element of `scratch` each.
#[inline(always)]
#[track_caller]
pub fn group_total(lane: &impl Lane, scratch: Shared<'_, f32>, value: f32) -> Option<f32> {
    let own = lane.index();
    scratch.set(own, value);
    lane.barrier();
    if own < COLUMNS {
        let rows = 0..scratch.capacity() / COLUMNS;
        scratch.set(own, rows.fold(0.0, |sum, row| sum + scratch.get(row * COLUMNS + own)));
    }
    lane.barrier();
    (own == 0).then(|| (0..COLUMNS).fold(0.0, |sum, column| sum + scratch.get(column)))
}

/// What [`group_total`] gives for lanes with these values.
#[inline(always)]
pub fn serial_total(values: &[f32]) -> f32 {
    let mut columns = [0.0; COLUMNS as usize];
    for row in values.chunks_exact(COLUMNS as usize) {
        columns.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
    }
    columns.iter().fold(0.0, |sum, column| sum + column)
}

arguments! {
    /// Adds up the sums of another kernel's groups, as a single group.
    pub struct Total<'a> {
        /// The terms.
        pub sums: In<'a, f32>,
        /// What their total is divided by.
        pub divisor: f32,
        /// One value.
        pub result: Out<'a, f32>,
    }
}

impl Total<'_> {
    #[inline(always)]
    fn share(&self, lane: usize) -> f32 {
        let (mut sum, mut index) = (0.0, lane);
        while index < self.sums.len() {
            sum += self.sums.get(index);
            index += LANES as usize;
        }
        sum
    }
}

impl GroupKernel for Total<'_> {
    const LANES: u32 = LANES;
    const SHARED_BYTES: usize = LANES as usize * size_of::<f32>();

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        if let Some(total) = group_total(lane, shared.take(LANES), self.share(lane.index() as usize)) {
            self.result.set(0, total / self.divisor);
        }
    }

    #[inline(always)]
    fn run_serial(&self, _group: usize) {
        let shares: [f32; LANES as usize] = core::array::from_fn(|lane| self.share(lane));
        self.result.set(0, serial_total(&shares) / self.divisor);
    }
}

entry_point!(group total: Total<'_>);
