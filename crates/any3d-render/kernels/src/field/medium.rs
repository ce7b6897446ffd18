//! Where rays collide with a medium, by Woodcock's delta tracking under the majorant of each coarse cell.

use any3d_device::math::{ceil, fast_max, floor, fma, ln};
use any3d_device::{In, MapKernel, Out, Random, Vec4, arguments, entry_point};

use super::coarse::{March, Range};
use super::{Field, Passage, amr, cells, regular, sparse};
use crate::sampler;
use crate::tables::Transfer;

arguments! {
    /// Finds the greatest extinction in each coarse cell.
    pub struct FindMajorants<'a> {
        /// The input.
        pub ranges: In<'a, Range>,
        /// The medium's table.
        pub transfer: Transfer,
        /// Holds its entries.
        pub vectors: In<'a, Vec4<f32>>,
        /// The result.
        pub majorants: Out<'a, f32>,
    }
}

impl MapKernel for FindMajorants<'_> {
    #[inline(always)]
    fn run(&self, cell: usize) {
        let (Range { low, high, .. }, transfer) = (self.ranges.get(cell), self.transfer);
        let mut most =
            fast_max(transfer.look_up(self.vectors, low)[3], transfer.look_up(self.vectors, high)[3]);
        for entry in ceil(transfer.place(low)) as u32..floor(transfer.place(high)) as u32 + 1 {
            most = fast_max(most, self.vectors.get((transfer.first + entry) as usize).0[3]);
        }
        self.majorants.set(cell, if low <= high { most } else { 0.0 });
    }
}

arguments! {
    /// Ends each ray at its first collision.
    pub struct Collide<'a, F: Field> {
        /// The rays.
        pub passage: Passage<'a>,
        /// The field.
        pub field: F,
        /// From [`FindMajorants`].
        pub majorants: In<'a, f32>,
        /// The medium's table, with extinctions per length of the world.
        pub transfer: Transfer,
        /// Holds its entries.
        pub vectors: In<'a, Vec4<f32>>,
        /// The most that a majorant may be, which bounds the number of steps.
        pub ceiling: f32,
        /// Differs for each launch of a frame.
        pub seed: Random,
    }
}

impl<F: Field> Collide<'_, F> {
    #[inline(always)]
    fn track(&self, mut march: March, mut random: Random) -> Option<(f32, f32, f32)> {
        let mut distance = 0.0;
        loop {
            let mut depth = -ln(random.uniform());
            let majorant = loop {
                let (majorant, exit) =
                    (-fast_max(-self.majorants.get(march.cell()), -self.ceiling), march.exit());
                let left = fma(distance - exit, majorant, depth);
                if left < 0.0 {
                    break majorant;
                }
                if !march.advance(exit) {
                    return None;
                }
                (distance, depth) = (exit, left);
            };
            distance += depth / majorant;
            let value = self.field.value(march.at(distance));
            if !value.is_nan()
                && random.at(0).uniform() * majorant < self.transfer.look_up(self.vectors, value)[3]
            {
                return Some((distance, value, 0.0));
            }
            random = random.at(1);
        }
    }
}

impl<F: Field> MapKernel for Collide<'_, F> {
    #[inline(always)]
    fn run(&self, place: usize) {
        if self.passage.segments.holds(place as u32) {
            let ray = self.passage.rays.get(place);
            self.passage.shorten(
                place,
                &ray,
                0.0,
                #[inline(always)]
                |march| self.track(march, sampler::along(&ray, self.seed)),
            );
        }
    }
}

entry_point!(map find_majorants: FindMajorants<'_>);
entry_point!(map collide_regular: Collide<'_, regular::Regular<'_>>);
entry_point!(map collide_sparse: Collide<'_, sparse::Sparse<'_>>);
entry_point!(map collide_amr: Collide<'_, amr::Amr<'_>>);
entry_point!(map collide_cells: Collide<'_, cells::Cells<'_>>);
