//! A frame's second step: a lane for each slot of the table lists the blocks in view, and numbers the new ones.

use any3d_device::linear::vec3;
use any3d_device::{Divisor, In, MapKernel, Out, Vec4, arguments, entry_point};

use crate::blocks::{HEADER_WORDS, INSIDE_LAYERS, PLACE, to_vector};
use crate::camera::{Lens, Projection};
use crate::directory::Registry;

/// The counters of a frame.
pub const TALLY_WORDS: usize = 6;
pub(crate) const PIXELS: usize = 0;
const LISTED: usize = 1;
const NEW: usize = 2;
pub(crate) const LOST: usize = 3;
pub(crate) const CLAIMS: usize = 4;
/// The listed blocks if all have room, else none.
pub(crate) const READY: usize = 5;

arguments! {
    /// Takes a lane for each slot.
    pub struct Select<'a> {
        /// The frame's lens.
        pub lens: Lens,
        /// Its pose.
        pub projection: In<'a, f32>,
        /// Its tiles' greatest depths.
        pub farthest: In<'a, f32>,
        /// In voxels.
        pub truncation: f32,
        /// The blocks before this frame.
        pub count: u32,
        /// The table.
        pub registry: Registry<'a>,
        /// Those of its layout.
        pub divisors: [Divisor; 2],
        /// The frame's counters.
        pub tally: Out<'a, u32>,
        /// The blocks' headers.
        pub headers: Out<'a, u32>,
        /// The place and the number of each block to update, in no order.
        pub list: Out<'a, Vec4<i32>>,
    }
}

impl Select<'_> {
    /// Whether the frame may change a voxel of the block.
    #[inline(always)]
    fn reaches(&self, place: [i32; 3]) -> bool {
        // The half sides are a little more than the voxels' centres need, for rounding.
        let (centre, half) = (vec3(3.5, 3.5, 3.5).plus_scaled(to_vector(place), 8.0), vec3(3.6, 3.6, 3.6));
        let projection = Projection::load(self.projection);
        let Some(footprint) = self.lens.footprint(&projection, centre, half) else { return false };
        for row in footprint.rows {
            let mut reaches = false;
            for column in footprint.columns.clone() {
                let depth = self.farthest.get((row * self.lens.tile_columns + column) as usize);
                reaches |= (depth > 0.0) & (depth + self.truncation >= footprint.near);
            }
            if reaches {
                return true;
            }
        }
        false
    }
}

impl MapKernel for Select<'_> {
    #[inline(always)]
    fn run(&self, slot: usize) {
        if self.tally.get(PIXELS) == 0 {
            return;
        }
        let Some(place @ [x, y, z]) = self.registry.place(slot, self.divisors) else { return };
        let word = self.registry.number_word(slot);
        let is_claimed = self.registry.layout.is_hashed() && self.registry.words.get(word) == 0;
        if !is_claimed && !self.reaches(place) {
            return;
        }
        let mut block = self.registry.words.get(word);
        if block == 0 {
            block = self.count + 1 + self.tally.atomic(NEW).add(1);
            if block as usize > self.list.len() {
                return;
            }
            self.registry.words.set(word, block);
            let header =
                self.headers.slice(block as usize * HEADER_WORDS..(block as usize + 1) * HEADER_WORDS);
            header.set(PLACE, x as u32);
            header.set(PLACE + 1, y as u32);
            header.set(PLACE + 2, z as u32);
            header.set(INSIDE_LAYERS, 0);
        }
        self.list.set(self.tally.atomic(LISTED).add(1) as usize, Vec4([x, y, z, block as i32]));
    }
}

entry_point!(map select: Select<'_>);

arguments! {
    /// Takes one lane, which tells the host of the frame and clears the counters.
    pub struct Report<'a> {
        /// The new blocks that have room.
        pub room: u32,
        /// The most new blocks to report, since a count past the limit of claims depends on the schedule.
        pub most_new: u32,
        /// The frame's counters.
        pub tally: Out<'a, u32>,
        /// The valid pixels, the listed blocks, the new ones, and whether tracking is lost.
        pub report: Out<'a, Vec4<u32>>,
    }
}

impl MapKernel for Report<'_> {
    #[inline(always)]
    fn run(&self, _: usize) {
        let tally = self.tally.slice(0..TALLY_WORDS);
        let (pixels, listed, new, lost) =
            (tally.get(PIXELS), tally.get(LISTED), tally.get(NEW), tally.get(LOST));
        self.report.set(0, Vec4([pixels, listed, new.min(self.most_new), lost]));
        for word in 0..READY {
            tally.set(word, 0);
        }
        tally.set(READY, if new <= self.room { listed } else { 0 });
    }
}

entry_point!(map report: Report<'_>);
