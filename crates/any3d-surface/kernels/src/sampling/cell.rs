//! The eight samples around a point, and their weights.

use any3d_device::{In, arguments, math};

use crate::samples::Stored;
use crate::{Affine, Samples};

arguments! {
    /// A grid with several values at each point.
    pub struct Channels<'a> {
        /// The values.
        pub samples: Samples<'a>,
        /// The number of points along each axis, from 1 to 2^31.
        pub size: [u32; 3],
        /// The number of channels.
        pub count: usize,
        /// How many values on the next point along x lies.
        pub point_stride: usize,
        /// How many values on the next channel lies.
        pub channel_stride: usize,
        /// How many values on the next grid of a batch lies.
        pub grid_stride: usize,
        /// How many of the points each grid of a batch takes.
        pub points_per_grid: usize,
        /// From the world to sample coordinates.
        pub to_index: Affine,
        /// The factor from a stored value to a real one.
        pub slope: f32,
        /// What is then added.
        pub intercept: f32,
    }
}

pub(crate) struct Cell {
    /// The index of the first channel's lowest corner.
    first: usize,
    /// The point's place between the corners.
    pub fractions: [f32; 3],
    /// Along which axes the point is within the grid, so that moving it changes the value.
    pub is_free: [bool; 3],
}

/// Exact at both ends, even beside an infinity or a NaN.
#[inline(always)]
pub(crate) fn mix(from: f32, to: f32, fraction: f32) -> f32 {
    if fraction == 0.0 {
        from
    } else if fraction == 1.0 {
        to
    } else if (to - from).is_finite() {
        from + fraction * (to - from)
    } else {
        (1.0 - fraction) * from + fraction * to
    }
}

impl Channels<'_> {
    /// The cell around a point, which is first moved onto the grid. `None` for a point that is not finite.
    #[inline(always)]
    pub(crate) fn locate(&self, points: In<[f32; 3]>, index: usize) -> Option<Cell> {
        let point = points.get(index);
        // Spares a single grid the slow division.
        let first =
            if index < self.points_per_grid { 0 } else { index / self.points_per_grid * self.grid_stride };
        let coordinates = self.to_index.point(point);
        let mut cell = Cell { first, fractions: [0.0; 3], is_free: [false; 3] };
        let mut is_finite = true;
        for axis in 0..3 {
            let last = self.size[axis] - 1;
            let clamped = math::min(math::max(0.0, coordinates[axis]), last as f32);
            let lower = (clamped as u32).min(last.saturating_sub(1));
            cell.first += self.stride(axis) * lower as usize;
            cell.fractions[axis] = clamped - lower as f32;
            cell.is_free[axis] = clamped == coordinates[axis];
            is_finite &= point[axis].is_finite();
        }
        is_finite.then_some(cell)
    }

    /// How many values on the next point along an axis lies, or zero if there is none.
    #[inline(always)]
    fn stride(&self, axis: usize) -> usize {
        let [width, height, _] = self.size;
        let points = [1, width as usize, width as usize * height as usize][axis];
        if self.size[axis] > 1 { points * self.point_stride } else { 0 }
    }

    /// The index of a channel's value at the corner whose bits are its x, y and z.
    #[inline(always)]
    pub(crate) fn corner(&self, cell: &Cell, channel: usize, corner: usize) -> usize {
        let offset = (corner & 1) * self.stride(0)
            + (corner >> 1 & 1) * self.stride(1)
            + (corner >> 2) * self.stride(2);
        cell.first + channel * self.channel_stride + offset
    }

    /// A channel's stored values at the corners.
    #[inline(always)]
    pub(crate) fn gather(&self, values: In<impl Stored>, cell: &Cell, channel: usize) -> [f32; 8] {
        let at = |corner| values.get(self.corner(cell, channel, corner)).value();
        [at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)]
    }
}
