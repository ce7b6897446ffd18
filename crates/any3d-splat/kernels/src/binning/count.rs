//! Counts the entries of each group of rows, and finds the range of their depths, which spares the sort a pass.

use any3d_device::{GroupKernel, In, Lane, Out, SharedMemory, Vec4, arguments, entry_point};
use any3d_primitives_kernels::{Counter, GroupScan};
use bytemuck::{Pod, Zeroable};

use super::{Boxes, LANES, Plan, Room};

/// The number of some entries, which saturates, and the least and the greatest of their depths' bits.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Tally(Vec4<u32>);

impl Tally {
    /// The number of entries.
    #[inline(always)]
    pub fn entries(&self) -> u32 {
        self.0.0[0]
    }

    /// The least and the greatest depth.
    #[inline(always)]
    pub fn depths(&self) -> (u32, u32) {
        (self.0.0[1], self.0.0[2])
    }
}

impl Counter for Tally {
    const ZERO: Self = Self(Vec4([0, u32::MAX, 0, 0]));

    #[inline(always)]
    fn plus(self, Self(Vec4(other)): Self) -> Self {
        let own = self.0.0;
        Self(Vec4([own[0].saturating_add(other[0]), own[1].min(other[1]), own[2].max(other[2]), 0]))
    }

    #[inline(always)]
    fn shuffled(self, lane: &impl Lane, source: u32) -> Self {
        let part = |part: usize| lane.shuffle(self.0.0[part], source);
        Self(Vec4([part(0), part(1), part(2), 0]))
    }
}

arguments! {
    /// Takes [`Boxes::groups`].
    pub struct CountCells<'a> {
        /// The input.
        pub boxes: Boxes<'a>,
        /// One for each group.
        pub tallies: Out<'a, Tally>,
        /// Each row's number of cells, unless this is empty.
        pub counts: Out<'a, u32>,
    }
}

impl CountCells<'_> {
    #[inline(always)]
    fn tally(&self, row: usize) -> Tally {
        let count = self.boxes.count(self.boxes.spans(row));
        if row < self.counts.len() {
            self.counts.set(row, count);
        }
        if count == 0 {
            Tally::ZERO
        } else {
            Tally(Vec4([count, self.boxes.depth(row), self.boxes.depth(row), 0]))
        }
    }
}

impl GroupKernel for CountCells<'_> {
    const LANES: u32 = LANES;
    const REGISTERS: u32 = 40;
    const SHARED_BYTES: usize = GroupScan::<Tally>::SHARED_BYTES;

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let (first, mut own) = (self.boxes.rows(lane.group()).start + lane.index() as usize, Tally::ZERO);
        for turn in 0..self.boxes.turns {
            own = own.plus(self.tally(first + (turn * LANES) as usize));
        }
        let total = GroupScan::new(&mut shared).run(lane, own).total;
        if lane.index() == 0 {
            self.tallies.set(lane.group(), total);
        }
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        let mut total = Tally::ZERO;
        for row in self.boxes.rows(group) {
            total = total.plus(self.tally(row));
        }
        self.tallies.set(group, total);
    }
}

arguments! {
    /// Sums the tallies, in one group.
    pub struct PlaceGroups<'a> {
        /// One for each group of rows.
        pub tallies: In<'a, Tally>,
        /// Each group's first entry.
        pub firsts: Out<'a, u32>,
        /// The sum, unless this is empty.
        pub total: Out<'a, Tally>,
        /// What a plan must fit.
        pub room: Room,
        /// One, or none.
        pub plan: Out<'a, Plan>,
    }
}

impl PlaceGroups<'_> {
    #[inline(always)]
    fn finish(&self, total: Tally) {
        if !self.total.is_empty() {
            self.total.set(0, total);
        }
        if !self.plan.is_empty() {
            self.plan.set(0, Plan::new(total, self.room));
        }
    }

    #[inline(always)]
    fn place(&self, groups: core::ops::Range<usize>, before: Tally) -> Tally {
        groups.fold(before, |sum, group| {
            self.firsts.set(group, sum.entries());
            sum.plus(self.tallies.get(group))
        })
    }
}

impl GroupKernel for PlaceGroups<'_> {
    const LANES: u32 = 512;
    const REGISTERS: u32 = 128;
    const SHARED_BYTES: usize = GroupScan::<Tally>::SHARED_BYTES;

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let (each, own) = (self.tallies.len().div_ceil(Self::LANES as usize), lane.index() as usize);
        let groups = own * each..self.tallies.len().min((own + 1) * each);
        let sum = groups.clone().fold(Tally::ZERO, |sum, group| sum.plus(self.tallies.get(group)));
        let scanned = GroupScan::new(&mut shared).run(lane, sum);
        if own == 0 {
            self.finish(scanned.total);
        }
        self.place(groups, scanned.before);
    }

    #[inline(always)]
    fn run_serial(&self, _: usize) {
        self.finish(self.place(0..self.tallies.len(), Tally::ZERO));
    }
}

entry_point!(group count_cells: CountCells<'_>);
entry_point!(group place_groups: PlaceGroups<'_>);
