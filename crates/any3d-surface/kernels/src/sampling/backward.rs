//! The gradients of sampling.

use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use super::Channels;
use super::cell::{Cell, mix};
use crate::samples::with_values;

arguments! {
    /// A finished sampling, and the gradient with respect to its result.
    pub struct Sampled<'a> {
        /// The grid.
        pub grid: Channels<'a>,
        /// Where it was sampled.
        pub points: In<'a, [f32; 3]>,
        /// The gradient with respect to each sampled value.
        pub gradients: In<'a, f32>,
    }
}

impl Sampled<'_> {
    /// The gradient with respect to one interpolated value, before it is scaled.
    #[inline(always)]
    fn gradient(&self, point: usize, channel: usize) -> f32 {
        self.grid.slope * self.gradients.get(point * self.grid.count + channel)
    }
}

arguments! {
    /// Adds each point's share to the corners of its cell.
    pub struct ValueGradients<'a> {
        /// The input.
        pub sampled: Sampled<'a>,
        /// The gradient with respect to each stored value, which starts at zero.
        pub result: Out<'a, f32>,
    }
}

impl MapKernel for ValueGradients<'_> {
    #[inline(always)]
    fn run(&self, point: usize) {
        let grid = &self.sampled.grid;
        let Some(cell) = grid.locate(self.sampled.points, point) else { return };
        for channel in 0..grid.count {
            let gradient = self.sampled.gradient(point, channel);
            for corner in 0..8 {
                let weight = |axis: usize| {
                    if corner >> axis & 1 == 0 { 1.0 - cell.fractions[axis] } else { cell.fractions[axis] }
                };
                let share = gradient * (weight(0) * weight(1) * weight(2));
                self.result.atomic(grid.corner(&cell, channel, corner)).add(share);
            }
        }
    }
}

arguments! {
    /// Differentiates the interpolant at each point.
    pub struct PointGradients<'a> {
        /// The input.
        pub sampled: Sampled<'a>,
        /// The gradient with respect to each point.
        pub result: Out<'a, [f32; 3]>,
    }
}

/// The interpolant's derivative along an axis.
#[inline(always)]
fn derivative(cell: &Cell, at: &[f32; 8], axis: usize) -> f32 {
    let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
    let rise = |corner: usize| at[corner | 1 << axis] - at[corner];
    let along_u = |corner: usize| mix(rise(corner), rise(corner | 1 << u), cell.fractions[u]);
    if cell.is_free[axis] { mix(along_u(0), along_u(1 << v), cell.fractions[v]) } else { 0.0 }
}

impl MapKernel for PointGradients<'_> {
    #[inline(always)]
    fn run(&self, point: usize) {
        let (grid, mut sums) = (&self.sampled.grid, [0.0; 3]);
        if let Some(cell) = grid.locate(self.sampled.points, point) {
            with_values!(grid.samples, |values| for channel in 0..grid.count {
                let (gradient, at) =
                    (self.sampled.gradient(point, channel), grid.gather(values, &cell, channel));
                for (axis, sum) in sums.iter_mut().enumerate() {
                    *sum += gradient * derivative(&cell, &at, axis);
                }
            });
        }
        self.result.set(point, grid.to_index.pull_back(sums));
    }
}

entry_point!(map sample_value_gradients: ValueGradients<'_>);
entry_point!(map sample_point_gradients: PointGradients<'_>);
