//! Samples on a regular grid. Its coordinates are their indices.

use any3d_device::linear::Vec3;
use any3d_device::math::{fast_max, floor, fma};
use any3d_device::{Element, In, MapKernel, Out, arguments, entry_point};

use super::Field;
use super::coarse::Range;

/// Interpolates between the corners of a cube, with x running fastest.
#[inline(always)]
pub fn trilinear([a, b, c, d, e, f, g, h]: [f32; 8], Vec3 { x, y, z }: Vec3) -> f32 {
    let mix = |low: f32, high: f32, share: f32| fma(high - low, share, low);
    mix(mix(mix(a, b, x), mix(c, d, x), y), mix(mix(e, f, x), mix(g, h, x), y), z)
}

arguments! {
    /// See the module. One of the three lists has the samples, with x running fastest.
    pub struct Regular<'a> {
        /// The samples, or none.
        pub floats: In<'a, f32>,
        /// The samples, or none.
        pub shorts: In<'a, u16>,
        /// The samples, or none.
        pub bytes: In<'a, u8>,
        /// Their number along each axis, which is at least two.
        pub size: [u32; 3],
        /// Whether each point takes the nearest sample.
        pub is_nearest: bool,
    }
}

impl Regular<'_> {
    #[inline(always)]
    fn index(&self, [x, y, z]: [u32; 3]) -> usize {
        (z as usize * self.size[1] as usize + y as usize) * self.size[0] as usize + x as usize
    }

    #[inline(always)]
    fn cube<T: Element + Into<f32>>(&self, samples: In<T>, first: usize) -> [f32; 8] {
        let (row, slice) = (self.index([0, 1, 0]), self.index([0, 0, 1]));
        let reach = samples.slice(first..first + slice + row + 2);
        let pair = |start: usize| {
            let pair = reach.slice(start..start + 2);
            (pair.get(0).into(), pair.get(1).into())
        };
        let ((a, b), (c, d), (e, f), (g, h)) = (pair(0), pair(row), pair(slice), pair(slice + row));
        [a, b, c, d, e, f, g, h]
    }

    #[inline(always)]
    fn sample(&self, index: usize) -> f32 {
        match (self.floats.is_empty(), self.shorts.is_empty()) {
            (false, _) => self.floats.get(index),
            (_, false) => self.shorts.get(index).into(),
            _ => self.bytes.get(index).into(),
        }
    }
}

impl Field for Regular<'_> {
    #[inline(always)]
    fn value(&self, point: Vec3) -> f32 {
        let split = |place: f32, size: u32| {
            let below = (place as u32).min(size - 2);
            let share = -fast_max(-fast_max(place - below as f32, 0.0), -1.0);
            (below, if self.is_nearest { floor(share + 0.5) } else { share })
        };
        let (x, y, z) =
            (split(point.x, self.size[0]), split(point.y, self.size[1]), split(point.z, self.size[2]));
        let first = self.index([x.0, y.0, z.0]);
        let corners = match (self.floats.is_empty(), self.shorts.is_empty()) {
            (false, _) => self.cube(self.floats, first),
            (_, false) => self.cube(self.shorts, first),
            _ => self.cube(self.bytes, first),
        };
        trilinear(corners, Vec3 { x: x.1, y: y.1, z: z.1 })
    }
}

arguments! {
    /// Finds the range of each coarse cell.
    pub struct FindRanges<'a> {
        /// The input.
        pub field: Regular<'a>,
        /// The number of its cells along the side of a coarse one.
        pub side: u32,
        /// The layer of samples at which the coarse cells start along z.
        pub first_layer: u32,
        /// The number of coarse cells along x and y.
        pub size: [u32; 2],
        /// The result.
        pub ranges: Out<'a, Range>,
    }
}

impl MapKernel for FindRanges<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let (cell, [width, height]) = (index as u32, self.size);
        let span = |cell: u32, axis: usize| {
            let first = cell * self.side + if axis == 2 { self.first_layer } else { 0 };
            first..(first + self.side + 1).min(self.field.size[axis])
        };
        let mut range = Range { detail: 1.0, ..Range::EMPTY };
        for z in span(cell / (width * height), 2) {
            for y in span(cell / width % height, 1) {
                for x in span(cell % width, 0) {
                    range = range.with(self.field.sample(self.field.index([x, y, z])));
                }
            }
        }
        self.ranges.set(index, range);
    }
}

entry_point!(map find_ranges: FindRanges<'_>);
