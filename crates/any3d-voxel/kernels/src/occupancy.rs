//! Log-odds occupancy. A scan changes a voxel once: the lane that sets its mark does, and hits go first.

use core::array::from_fn;

use any3d_cloud_kernels::coordinates::Coordinates;
use any3d_device::{In, MapKernel, Out, arguments, entry_point, math, unroll};

use crate::lattice::{Block, Lattice, NO_VOXEL, floor};
use crate::vector::{Wide, greater, lesser};

/// What is known of a voxel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum State {
    /// No scan has reached it.
    Unknown,
    /// Its log-odds are at most the threshold.
    Free,
    /// They are above.
    Occupied,
}

arguments! {
    /// One observation's effect on log-odds.
    pub struct Update {
        /// What is added. NaN makes a voxel unknown.
        pub change: f32,
        /// The lowest result.
        pub min: f32,
        /// The highest.
        pub max: f32,
    }
}

impl Update {
    #[inline(always)]
    fn apply(&self, log_odds: Out<f32>, place: u32) {
        let old = log_odds.get(place as usize);
        let new = if old.is_nan() { 0.0 } else { old } + self.change;
        let clamped = math::min(math::max(new, self.min), self.max);
        log_odds.set(place as usize, if self.change.is_nan() { f32::NAN } else { clamped });
    }
}

arguments! {
    /// Updates each voxel of a box.
    pub struct UpdateBox<'a> {
        /// The whole grid.
        pub block: Block,
        /// The size of the box.
        pub part: Block,
        /// Its lowest cell.
        pub first: [i32; 3],
        /// What to do.
        pub update: Update,
        /// The grid's values.
        pub log_odds: Out<'a, f32>,
    }
}

impl MapKernel for UpdateBox<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let cell = self.part.cell(index as u32);
        self.update.apply(self.log_odds, self.block.place(from_fn(|axis| cell[axis] + self.first[axis])));
    }
}

arguments! {
    /// Updates the voxels at the ends of rays, or those along them.
    pub struct InsertScan<'a> {
        /// The ends.
        pub points: Coordinates<'a>,
        /// The start of all rays.
        pub viewpoint: [f64; 3],
        /// Longer rays are cut, and hit nothing.
        pub max_range: f64,
        /// Where the voxels lie.
        pub lattice: Lattice,
        /// Their numbers.
        pub block: Block,
        /// Whether this launch is for the ends.
        pub is_for_hits: bool,
        /// What to do.
        pub update: Update,
        /// A bit for each voxel that this scan has updated.
        pub marks: Out<'a, u32>,
        /// The grid's values.
        pub log_odds: Out<'a, f32>,
    }
}

/// The length of a vector that is not zero. GPUs have no float64 root in the vocabulary, so a float32 one is refined.
#[inline(always)]
fn length(vector: Wide) -> f64 {
    let scale = vector.taxicab();
    let squared = (vector * (1.0 / scale)).squared();
    let root = f64::from(math::sqrt(squared as f32));
    scale * 0.5 * (root + squared / root)
}

impl InsertScan<'_> {
    #[inline(always)]
    fn observe(&self, cell: [i32; 3]) {
        let place = self.block.place(cell);
        if place != NO_VOXEL {
            let (word, bit) = (self.marks.atomic(place as usize / 32), 1 << (place % 32));
            // Most voxels are crossed by many rays, and a load is far cheaper than an atomic change.
            if word.load() & bit == 0 && word.or(bit) & bit == 0 {
                self.update.apply(self.log_odds, place);
            }
        }
    }

    /// Amanatides and Woo's walk, over the part of a segment that is in the grid.
    #[inline(always)]
    fn walk(&self, start: [f64; 3], end: [f64; 3]) {
        let (mut enter, mut leave) = (0.0, 1.0);
        let span: [f64; 3] = from_fn(|axis| end[axis] - start[axis]);
        let pace = span.map(|span| if span.abs() > 1e-100 { 1.0 / span } else { 1e100 });
        unroll::<3>(|axis| {
            let [a, b] = [0.0, self.block.size[axis] as f64].map(|side| (side - start[axis]) * pace[axis]);
            (enter, leave) = (greater(enter, lesser(a, b)), lesser(leave, greater(a, b)));
        });
        if enter >= leave {
            return;
        }
        let inside = |axis: usize, value: f64| floor(value).min(self.block.size[axis] as i32 - 1).max(0);
        let at = |axis: usize, time: f64| start[axis] + time * span[axis];
        let mut cell: [i32; 3] = from_fn(|axis| inside(axis, at(axis, enter)));
        let last: [i32; 3] =
            from_fn(|axis| inside(axis, if leave < 1.0 { at(axis, leave) } else { end[axis] }));
        let mut crossing: [f64; 3] = from_fn(|axis| {
            ((cell[axis] + (last[axis] > cell[axis]) as i32) as f64 - start[axis]) * pace[axis]
        });
        loop {
            self.observe(cell);
            let (mut next, mut soonest) = (3, 0.0);
            unroll::<3>(|axis| {
                if (cell[axis] != last[axis]) & ((next == 3) | (crossing[axis] < soonest)) {
                    (next, soonest) = (axis, crossing[axis]);
                }
            });
            if next == 3 {
                return;
            }
            unroll::<3>(|axis| {
                cell[axis] += if axis == next { (last[axis] - cell[axis]).signum() } else { 0 };
                crossing[axis] += if axis == next { pace[axis].abs() } else { 0.0 };
            });
        }
    }
}

impl MapKernel for InsertScan<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let (point, viewpoint) = (Wide::from(self.points.get(index)), Wide::from(self.viewpoint));
        let ray = point - viewpoint;
        let (is_finite, is_hit) =
            (ray.squared() < f64::INFINITY, ray.squared() <= self.max_range * self.max_range);
        if is_finite & self.is_for_hits & is_hit {
            self.observe(self.lattice.cell_of(point.to_array()));
        } else if is_finite & !self.is_for_hits {
            let end = point.or_else(is_hit, viewpoint + ray * (self.max_range / length(ray)));
            self.walk(self.lattice.in_voxels(self.viewpoint), self.lattice.in_voxels(end.to_array()));
        }
    }
}

arguments! {
    /// Reads voxels.
    pub struct ReadOccupancy<'a> {
        /// The grid's values.
        pub log_odds: In<'a, f32>,
        /// The voxels to read, or nothing for all.
        pub places: In<'a, u32>,
        /// Above this a voxel is occupied.
        pub threshold: f32,
        /// What to write for each [`State`], a byte each from the lowest.
        pub codes: u32,
        /// May be empty.
        pub values: Out<'a, f32>,
        /// May be empty.
        pub states: Out<'a, u8>,
    }
}

impl MapKernel for ReadOccupancy<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let place = if self.places.is_empty() { index as u32 } else { self.places.get(index) };
        let value = if place == NO_VOXEL { f32::NAN } else { self.log_odds.get(place as usize) };
        if !self.values.is_empty() {
            self.values.set(index, value);
        }
        if !self.states.is_empty() {
            let state = !value.is_nan() as u32 + (value > self.threshold) as u32;
            self.states.set(index, (self.codes >> (8 * state)) as u8);
        }
    }
}

entry_point!(map update_box: UpdateBox<'_>);
entry_point!(map insert_scan: InsertScan<'_>);
entry_point!(map read_occupancy: ReadOccupancy<'_>);
