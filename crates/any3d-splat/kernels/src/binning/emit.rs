//! Writes an entry for each cell of each row.
//!
//! One row may cover a whole image, so each lane takes an entry, and finds its row by bisection in shared memory.
//! A group of rows keeps only its entries up to the next multiple of [`SHARE`], and one more group starts at each of those.

use core::ops::Range;

use any3d_device::{GroupKernel, In, Lane, Out, SharedMemory, arguments, entry_point};
use any3d_primitives_kernels::GroupScan;

use super::boxes::Span;
use super::{Boxes, CELL_BLOCKS, Fit, LANES, Plan};

/// Blending's keys end in a bit for each column of blocks that the row covers in the cell, and above those for each row.
pub const MASK_BITS: u32 = 2 * CELL_BLOCKS;

/// The most entries that a group writes on a GPU.
const SHARE: u32 = 8 * LANES;

arguments! {
    /// How a key is made. From its highest bits: the cell among those of all images, the depth, and any mask.
    pub struct Keys {
        /// The step of the cell's number from one image to the next.
        pub cells_per_image: u32,
        /// Where the cell's number starts.
        pub cell_shift: u32,
        /// What is taken from each depth's bits.
        pub least_depth: u32,
    }
}

arguments! {
    /// Takes [`Self::groups`].
    pub struct EmitEntries<'a> {
        /// The input.
        pub boxes: Boxes<'a>,
        /// The layout of the keys.
        pub layout: Keys,
        /// If there is one, it says how many entries there are and how depths are cut down.
        pub plan: In<'a, Plan>,
        /// Each group's first entry.
        pub firsts: In<'a, u32>,
        /// Each entry's key.
        pub keys: Out<'a, u64>,
        /// Each entry's row.
        pub rows: Out<'a, u32>,
    }
}

/// A bit for each of a cell's units that a span covers.
#[inline(always)]
fn covered(span: Span, cell: u32) -> u32 {
    let below = |unit: u32| (1 << unit.saturating_sub(cell * CELL_BLOCKS).min(CELL_BLOCKS)) - 1;
    below(span.end) & !below(span.start)
}

impl EmitEntries<'_> {
    /// The number of groups to launch.
    pub fn groups(&self) -> usize {
        self.firsts.len() + self.keys.len().div_ceil(SHARE as usize)
    }

    /// The group of rows that a group works on, and which of their entries it writes.
    #[inline(always)]
    fn share(&self, group: usize, entries: u32) -> (usize, Range<u32>) {
        let (rows, start, end) = match group.checked_sub(self.firsts.len()) {
            None => {
                (group, self.firsts.get(group), self.firsts.get(group).min(entries).next_multiple_of(SHARE))
            }
            Some(nth) => {
                let (start, mut low, mut high) = (nth as u32 * SHARE, 0, self.firsts.len());
                while high - low > 1 && start < entries {
                    let middle = (low + high) / 2;
                    (low, high) =
                        if self.firsts.get(middle) <= start { (middle, high) } else { (low, middle) };
                }
                (low, start, start + SHARE)
            }
        };
        let next = if rows + 1 < self.firsts.len() { self.firsts.get(rows + 1) } else { entries };
        (rows, start..end.min(next).min(entries))
    }

    /// A plain choice between an argument and the plan would become a load from either, with no address space.
    #[inline(always)]
    fn plan(&self) -> Plan {
        let open = Plan { entries: u32::MAX, needed: 0, least_depth: 0, dropped_bits: 0 };
        let plan = if self.plan.is_empty() { open } else { self.plan.get(0) };
        let least_depth = plan.least_depth.max(self.layout.least_depth);
        Plan { entries: plan.entries.min(self.keys.len() as u32), least_depth, ..plan }
    }

    /// The row's key for the first cell of its image.
    #[inline(always)]
    fn first_key(&self, plan: &Plan, row: usize) -> u64 {
        let depth = (self.boxes.depth(row) - plan.least_depth).wrapping_shr(plan.dropped_bits) as u64;
        let cell = self.boxes.image(row) * self.layout.cells_per_image as u64;
        cell << self.layout.cell_shift | if self.boxes.fit == Fit::Tiles { depth } else { depth << MASK_BITS }
    }

    #[inline(always)]
    fn emit(&self, entry: u32, row: usize, first_key: u64, spans: [Span; 2], [x, y]: [u32; 2]) {
        let [across, down] = self.boxes.spans_in(row, spans, [x, y]);
        let mask = if self.boxes.fit == Fit::Tiles {
            0
        } else {
            covered(across, x) | covered(down, y) << CELL_BLOCKS
        };
        let cell = (y * self.boxes.grid()[0] + x) as u64;
        self.keys.set(entry as usize, first_key + (cell << self.layout.cell_shift) + mask as u64);
        self.rows.set(entry as usize, row as u32);
    }
}

impl GroupKernel for EmitEntries<'_> {
    const LANES: u32 = LANES;
    const REGISTERS: u32 = 48;
    const SHARED_BYTES: usize = 28 * LANES as usize + GroupScan::<u32>::SHARED_BYTES;

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let (first_keys, all_spans, starts) =
            (shared.take::<u64>(LANES), shared.take::<[u32; 4]>(LANES), shared.take::<u32>(LANES));
        let (scan, own, plan) = (GroupScan::new(&mut shared), lane.index(), self.plan());
        let (rows, share) = self.share(lane.group(), plan.entries);
        if share.is_empty() {
            return;
        }
        let (mut first_row, mut first) = (self.boxes.rows(rows).start, self.firsts.get(rows));
        while first < share.end {
            let [across, down] = self.boxes.spans(first_row + own as usize);
            let count = self.boxes.count([across, down]);
            let first_key = if count > 0 { self.first_key(&plan, first_row + own as usize) } else { 0 };
            // The scan's barrier also ends the last turn's reading.
            let scanned = scan.run(lane, count);
            first_keys.set(own, first_key);
            all_spans.set(own, [across.start, across.end, down.start, down.end]);
            starts.set(own, scanned.before);
            lane.barrier();

            for entry in (share.start.saturating_sub(first) + own..scanned.total.min(share.end - first))
                .step_by(LANES as usize)
            {
                let mut owner = 0;
                for step in (0..LANES.ilog2()).rev() {
                    owner |= ((starts.get(owner | 1 << step) <= entry) as u32) << step;
                }
                let ([left, right, top, bottom], nth) = (all_spans.get(owner), entry - starts.get(owner));
                let spans = [Span { start: left, end: right }, Span { start: top, end: bottom }];
                let (columns, lines) = (self.boxes.cells(spans[0]), self.boxes.cells(spans[1]));
                let cell =
                    [columns.start + nth % columns.len().max(1), lines.start + nth / columns.len().max(1)];
                self.emit(first + entry, first_row + owner as usize, first_keys.get(owner), spans, cell);
            }
            (first_row, first) = (first_row + LANES as usize, first + scanned.total);
        }
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        let plan = self.plan();
        if plan.entries == 0 || group >= self.firsts.len() {
            return;
        }
        let mut entry = self.firsts.get(group);
        for row in self.boxes.rows(group) {
            let spans = self.boxes.spans(row);
            let (columns, lines) = (self.boxes.cells(spans[0]), self.boxes.cells(spans[1]));
            for y in lines.start..lines.end {
                for x in columns.start..columns.end {
                    self.emit(entry, row, self.first_key(&plan, row), spans, [x, y]);
                    entry += 1;
                }
            }
        }
    }
}

entry_point!(group emit_entries: EmitEntries<'_>);
