//! The strategy of Kheradmand et al. (2024): dead splats and new ones join living ones, drawn by their opacity.

use any3d_device::{In, MapKernel, Out, Vec4, arguments, entry_point};

use super::{MIN_OPACITY, usable_opacity};
use crate::table::{Layout, Shape};
use any3d_device::Random;

arguments! {
    /// Gives each splat a whole number in proportion to its opacity, or zero if it is dead.
    pub struct Weigh<'a> {
        /// The table's.
        pub layout: Layout,
        /// The table.
        pub values: In<'a, Vec4<f32>>,
        /// The output.
        pub weights: Out<'a, u64>,
    }
}

impl MapKernel for Weigh<'_> {
    #[inline(always)]
    fn run(&self, row: usize) {
        let opacity = usable_opacity(&self.layout.read::<Shape>(self.values, row, 0).activated());
        self.weights
            .set(row, if opacity > MIN_OPACITY { (opacity * (1 << 24) as f32) as u32 as u64 } else { 0 });
    }
}

arguments! {
    /// Finds each new splat's source. A living one is its own.
    pub struct Draw<'a> {
        /// One for each old splat.
        pub weights: In<'a, u64>,
        /// The sum of the weights before each.
        pub starts: In<'a, u64>,
        /// The sum of all, which is not zero.
        pub total: u64,
        /// This refinement's.
        pub random: Random,
        /// The output.
        pub sources: Out<'a, u32>,
        /// How often each old splat is drawn, from zero.
        pub draws: Out<'a, u32>,
    }
}

impl MapKernel for Draw<'_> {
    #[inline(always)]
    fn run(&self, row: usize) {
        if row < self.weights.len() && self.weights.get(row) > 0 {
            return self.sources.set(row, row as u32);
        }
        // The last splat that starts no later has a weight.
        let (lot, mut low, mut high) = (self.random.at(row as u32).below(self.total), 0, self.starts.len());
        while high - low > 1 {
            let middle = (low + high) / 2;
            (low, high) = if self.starts.get(middle) <= lot { (middle, high) } else { (low, middle) };
        }
        self.sources.set(row, low as u32);
        self.draws.atomic(low).add(1);
    }
}

entry_point!(map weigh: Weigh<'_>);
entry_point!(map draw: Draw<'_>);
