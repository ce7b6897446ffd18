//! A grid's values, its bricks, and a ray's way through them.

use any3d_device::linear::{Mat3, Vec3, vec3};
use any3d_device::math::{fast_max, fma, from_f16_bits, max};
use any3d_device::{In, MapKernel, Out, arguments, entry_point};
use bytemuck::{Pod, Zeroable};

use crate::slabs::{Slabs, by_axis, fast_min, greatest, least};

/// A grid's values start at a multiple of this many bytes.
pub const ALIGNMENT: usize = 16;

/// The types of values.
#[allow(missing_docs)]
pub mod stored {
    pub const U8: u32 = 0;
    pub const I16: u32 = 1;
    pub const U16: u32 = 2;
    pub const F16: u32 = 3;
    pub const F32: u32 = 4;
}

arguments! {
    /// Where a grid lies in arrays that may hold several.
    #[derive(Pod, Zeroable)]
    pub struct Grid {
        /// The number of samples along each axis, the fastest first.
        pub size: [u32; 3],
        /// One of [`stored`].
        pub stored: u32,
        /// The side of a brick in cells is two to this power.
 pub brick_bits: u32,
/// The start of its values, in units of [`ALIGNMENT`].
        pub first_value: u32,
        /// The start of its bricks.
        pub first_brick: u32,
    }
}

/// Evaluates the body with a function from an index to a value. All lanes take the same branch.
macro_rules! with_values {
    ($grid:expr, $bytes:expr, |$value:ident| $body:expr) => {{
        let first = $grid.first_value as usize * ALIGNMENT;
        match $grid.stored {
            stored::U8 => with_values!($bytes, first, u8, f32::from, $value, $body),
            stored::I16 => with_values!($bytes, first, i16, f32::from, $value, $body),
            stored::U16 => with_values!($bytes, first, u16, f32::from, $value, $body),
            stored::F16 => with_values!($bytes, first, u16, from_f16_bits, $value, $body),
            _ => with_values!($bytes, first, f32, f32::from, $value, $body),
        }
    }};
    ($bytes:expr, $first:expr, $type:ty, $convert:expr, $value:ident, $body:expr) => {{
        let values = $bytes.cast::<$type>();
        let $value = |index: usize| $convert(values.get($first / size_of::<$type>() + index));
        $body
    }};
}

impl Grid {
    /// The number of bricks along an axis.
    #[inline(always)]
    pub fn bricks(&self, axis: usize) -> u32 {
        (self.size[axis] + (1 << self.brick_bits) - 1) >> self.brick_bits
    }

    /// The trilinear value at a place, and its gradient.
    #[inline(always)]
    pub(crate) fn sample(&self, bytes: In<u8>, place: Vec3) -> (f32, Vec3) {
        let along = |axis: usize, stride: usize| {
            let (last, place) = (self.size[axis] - 1, place.to_array()[axis]);
            let held = if place > 0.0 { place } else { 0.0 };
            let below = (held as u32).min(last);
            (below as usize * stride, if below < last { stride } else { 0 }, held - below as f32)
        };
        let row = self.size[0] as usize;
        let ((x, right, u), (y, up, v), (z, back, w)) =
            (along(0, 1), along(1, row), along(2, row * self.size[1] as usize));
        let (near, far) = (x + y + z, x + y + z + back);
        let [a, b, c, d, e, f, g, h] = with_values!(self, bytes, |value| [
            value(near),
            value(near + right),
            value(near + up),
            value(near + up + right),
            value(far),
            value(far + right),
            value(far + up),
            value(far + up + right),
        ]);
        let mix = |from: f32, to: f32, share: f32| fma(to - from, share, from);
        let (ab, cd, ef, gh) = (mix(a, b, u), mix(c, d, u), mix(e, f, u), mix(g, h, u));
        let (front, behind) = (mix(ab, cd, v), mix(ef, gh, v));
        let across = mix(mix(b - a, d - c, v), mix(f - e, h - g, v), w);
        (mix(front, behind, w), vec3(across, mix(cd - ab, gh - ef, w), behind - front))
    }
}

arguments! {
    /// Finds the least and the greatest finite value that each brick's cells mix. Without any, both are NaN.
    pub struct FindRanges<'a> {
        /// The grid.
        pub grid: Grid,
        /// Its values.
        pub bytes: In<'a, u8>,
        /// The result.
        pub ranges: Out<'a, [f32; 2]>,
    }
}

impl MapKernel for FindRanges<'_> {
    #[inline(always)]
    fn run(&self, brick: usize) {
        let (grid, line) = (&self.grid, brick as u32 / self.grid.bricks(0));
        let samples = |axis: usize, at: u32| {
            let (first, end) = (at << grid.brick_bits, (at + 1) << grid.brick_bits);
            first.saturating_sub(1) as usize..(end + 1).min(grid.size[axis]) as usize
        };
        let (mut low, mut high) = (f32::INFINITY, f32::NEG_INFINITY);
        for z in samples(2, line / grid.bricks(1)) {
            for y in samples(1, line % grid.bricks(1)) {
                let row = (z * grid.size[1] as usize + y) * grid.size[0] as usize;
                with_values!(grid, self.bytes, |value| for x in samples(0, brick as u32 % grid.bricks(0)) {
                    let value = value(row + x);
                    low = if value.is_finite() & (value < low) { value } else { low };
                    high = if value.is_finite() & (value > high) { value } else { high };
                });
            }
        }
        self.ranges.set(brick, if low <= high { [low, high] } else { [f32::NAN; 2] });
    }
}

arguments! {
    /// A grid in front of the camera.
    #[derive(Pod, Zeroable)]
    pub struct Placed {
        /// The grid.
        pub grid: Grid,
        /// From the camera's directions to the grid's indices.
        pub to_indices: Mat3,
        /// The camera's indices.
        pub eye: Vec3,
        /// The longest step of a ray, in cells.
        pub step: f32,
    }
}

/// A part of a ray: in one brick that has something to show, or else in empty space.
pub(crate) struct Stretch {
    /// Past its start, and infinite after the grid.
    pub end: f32,
    pub shows: bool,
}

impl Placed {
    #[inline(always)]
    pub(crate) fn ray(&self, sight: Vec3) -> Slabs {
        Slabs::new(self.eye, self.to_indices * sight)
    }

    /// The longest step in depth.
    #[inline(always)]
    pub(crate) fn step_along(&self, ray: &Slabs) -> f32 {
        self.step / ray.direction.length()
    }

    /// The stretch that begins at a depth.
    #[inline(always)]
    pub(crate) fn stretch(&self, clearances: In<u8>, ray: &Slabs, step: f32, start: f32) -> Stretch {
        let (grid, low) = (&self.grid, vec3(-0.5, -0.5, -0.5));
        let high = by_axis(|axis| grid.size[axis] as f32 - 0.5);
        let (entry, exit) = (greatest(ray.entries(low, high)), least(ray.exits(low, high)));
        // A stretch starts on a brick's side, so a place just past that tells the brick.
        let inside = start + fast_max(1e-6 * start, max(1e-3 * step, f32::MIN_POSITIVE));
        if !(entry <= inside && inside < exit) {
            return Stretch {
                end: if inside < entry && entry < exit { entry } else { f32::INFINITY },
                shows: false,
            };
        }
        let place = (ray.at(inside) - low).to_array();
        let along = |axis: usize| (place[axis] as u32 >> grid.brick_bits).min(grid.bricks(axis) - 1);
        let brick = [along(0), along(1), along(2)];
        let index = grid.first_brick + (brick[2] * grid.bricks(1) + brick[1]) * grid.bricks(0) + brick[0];
        let clearance = clearances.get(index as usize) as i32;
        let corner =
            |more: i32| low + by_axis(|axis| ((brick[axis] as i32 + more) << grid.brick_bits) as f32);
        let end = least(ray.exits(corner(1 - clearance.max(1)), corner(clearance.max(1))));
        Stretch { end: max(inside, fast_min(exit, end)), shows: clearance == 0 }
    }
}

entry_point!(map find_ranges: FindRanges<'_>);
