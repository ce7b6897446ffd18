//! The values at points.

use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use super::Channels;
use super::cell::mix;
use crate::samples::with_values;

arguments! {
    /// Interpolates every channel at each point.
    pub struct Sample<'a> {
        /// The grid.
        pub grid: Channels<'a>,
        /// Where to sample it.
        pub points: In<'a, [f32; 3]>,
        /// The channels of each point in turn.
        pub values: Out<'a, f32>,
    }
}

impl MapKernel for Sample<'_> {
    #[inline(always)]
    fn run(&self, point: usize) {
        let (grid, cell) = (&self.grid, self.grid.locate(self.points, point));
        with_values!(grid.samples, |values| for channel in 0..grid.count {
            let mut value = f32::NAN;
            if let Some(cell) = &cell {
                let (at, [x, y, z]) = (grid.gather(values, cell, channel), cell.fractions);
                let plane = |first: usize| {
                    mix(mix(at[first], at[first + 1], x), mix(at[first + 2], at[first + 3], x), y)
                };
                value = grid.slope * mix(plane(0), plane(4), z) + grid.intercept;
            }
            // Devices disagree on the bits of a NaN that they compute.
            self.values.set(point * grid.count + channel, if value.is_nan() { f32::NAN } else { value });
        });
    }
}

entry_point!(map sample: Sample<'_>);
