//! Exclusive prefix sums, in two launches that need no zeroed memory and wait for no other group.
//!
//! The input is cut into at most one tile's worth of spans. The first launch sums each span. In the second,
//! each group adds up the spans before its own, and then scans its span a tile at a time.

use core::ops::Range;

use any3d_device::{GroupKernel, In, Lane, Out, SharedMemory, Vec4, arguments, entry_point};

use crate::{Counter, GroupScan};

const LANES: u32 = 256;
const PER_LANE: usize = 4;

/// The number of values that a group scans at a time, and the most spans that there may be.
pub const TILE: usize = LANES as usize * PER_LANE;

arguments! {
    /// The values, and how they are cut.
    pub struct Spans<'a, T: Counter> {
        /// What is scanned.
        pub values: In<'a, T>,
        /// The number of values in a span, a multiple of [`TILE`].
        pub span: usize,
    }
}

impl<T: Counter> Spans<'_, T> {
    #[inline(always)]
    fn range(&self, group: usize) -> Range<usize> {
        group * self.span..self.values.len().min((group + 1) * self.span)
    }
}

#[inline(always)]
fn sum<T: Counter>(values: In<T>, indices: impl Iterator<Item = usize>) -> T {
    indices.fold(T::ZERO, |sum, index| sum.plus(values.get(index)))
}

/// The sum of `range`, in every lane.
#[inline(always)]
fn group_sum<T: Counter>(lane: &impl Lane, scan: &GroupScan<T>, values: In<T>, range: Range<usize>) -> T {
    let own = (range.start + lane.index() as usize..range.end).step_by(LANES as usize);
    scan.run(lane, sum(values, own)).total
}

arguments! {
    /// Sums each span.
    pub struct SumSpans<'a, T: Counter> {
        /// The input.
        pub spans: Spans<'a, T>,
        /// One sum a span.
        pub sums: Out<'a, T>,
    }
}

impl<T: Counter> GroupKernel for SumSpans<'_, T> {
    const LANES: u32 = LANES;
    const SHARED_BYTES: usize = GroupScan::<T>::SHARED_BYTES;

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let total =
            group_sum(lane, &GroupScan::new(&mut shared), self.spans.values, self.spans.range(lane.group()));
        if lane.index() == 0 {
            self.sums.set(lane.group(), total);
        }
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        self.sums.set(group, sum(self.spans.values, self.spans.range(group)));
    }
}

arguments! {
    /// Scans each span.
    pub struct ScanSpans<'a, T: Counter> {
        /// The input.
        pub spans: Spans<'a, T>,
        /// The sum of each span but the last.
        pub sums: In<'a, T>,
        /// For each value, the sum of those before it.
        pub offsets: Out<'a, T>,
        /// The sum of all values.
        pub total: Out<'a, T>,
    }
}

impl<T: Counter> ScanSpans<'_, T> {
    #[inline(always)]
    fn finish(&self, group: usize, sum: T) {
        if group == self.sums.len() {
            self.total.set(0, sum);
        }
    }
}

impl<T: Counter> GroupKernel for ScanSpans<'_, T> {
    const LANES: u32 = LANES;
    const SHARED_BYTES: usize = GroupScan::<T>::SHARED_BYTES;

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let (scan, group) = (GroupScan::new(&mut shared), lane.group());
        let range = self.spans.range(group);
        let mut carried = if group == 0 { T::ZERO } else { group_sum(lane, &scan, self.sums, 0..group) };
        for tile in range.clone().step_by(TILE) {
            let first = tile + lane.index() as usize * PER_LANE;
            let load =
                |item| if first + item < range.end { self.spans.values.get(first + item) } else { T::ZERO };
            let values: [T; PER_LANE] = core::array::from_fn(load);
            lane.barrier();
            let scanned = scan.run(lane, values.iter().copied().fold(T::ZERO, T::plus));
            let mut offset = carried.plus(scanned.before);
            for (item, value) in values.iter().copied().enumerate() {
                if first + item < range.end {
                    self.offsets.set(first + item, offset);
                }
                offset = offset.plus(value);
            }
            carried = carried.plus(scanned.total);
        }
        if lane.index() == 0 {
            self.finish(group, carried);
        }
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        let mut offset = sum(self.sums, 0..group);
        for index in self.spans.range(group) {
            self.offsets.set(index, offset);
            offset = offset.plus(self.spans.values.get(index));
        }
        self.finish(group, offset);
    }
}

entry_point!(group sum_spans_u32: SumSpans<'_, u32>);
entry_point!(group sum_spans_u64: SumSpans<'_, u64>);
entry_point!(group sum_spans_u32x4: SumSpans<'_, Vec4<u32>>);
entry_point!(group scan_spans_u32: ScanSpans<'_, u32>);
entry_point!(group scan_spans_u64: ScanSpans<'_, u64>);
entry_point!(group scan_spans_u32x4: ScanSpans<'_, Vec4<u32>>);
