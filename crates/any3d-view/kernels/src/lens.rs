//! Between space and pixels.

use any3d_device::linear::{Mat3, Vec3, vec3};
use any3d_device::math::{ceil, floor, fma, max, min};
use any3d_device::{Divisor, arguments};

/// Pixels go in tiles of this width and height, so that a wave's rays stay together.
pub const TILE: [u32; 2] = [8, 4];

arguments! {
    /// A pinhole camera, in the frame of one object.
    pub struct Lens {
        /// From the object's directions to the camera's.
        pub rotation: Mat3,
        /// Where the camera is.
        pub eye: Vec3,
        /// In pixels.
        pub focal: [f32; 2],
        /// The principal point, which each sample shifts.
        pub centre: [f32; 2],
    }
}

impl Lens {
    /// A point in the camera's frame.
    #[inline(always)]
    pub(crate) fn seen(&self, point: Vec3) -> Vec3 {
        self.rotation * (point - self.eye)
    }

    #[inline(always)]
    pub(crate) fn project(&self, seen: Vec3) -> [f32; 2] {
        let scale = 1.0 / seen.z;
        [
            fma(seen.x * scale, self.focal[0], self.centre[0]),
            fma(seen.y * scale, self.focal[1], self.centre[1]),
        ]
    }

    /// The ray through the middle of a pixel, in the camera's frame.
    #[inline(always)]
    pub(crate) fn sight(&self, [x, y]: [u32; 2]) -> Vec3 {
        let slope = |axis: usize, at: u32| (at as f32 + 0.5 - self.centre[axis]) * (1.0 / self.focal[axis]);
        vec3(slope(0, x), slope(1, y), 1.0)
    }

    /// The same in the object's frame.
    #[inline(always)]
    pub(crate) fn ray(&self, pixel: [u32; 2]) -> Vec3 {
        self.rotation.transposed_times(self.sight(pixel))
    }
}

arguments! {
    /// The rectangle of pixels that an object may cover.
    pub struct Window {
        start: [u32; 2],
        end: [u32; 2],
        tiles_across: Divisor,
    }
}

impl Window {
    /// From one corner up to the other.
    pub fn new(start: [u32; 2], end: [u32; 2]) -> Self {
        Self { start, end, tiles_across: Divisor::new((end[0] - start[0]).div_ceil(TILE[0]).max(1)) }
    }

    /// The number of indices that cover it.
    pub fn indices(&self) -> usize {
        let whole = |axis: usize| (self.end[axis] - self.start[axis]).next_multiple_of(TILE[axis]) as usize;
        whole(0) * whole(1)
    }

    /// An index's pixel, unless that lies outside.
    #[inline(always)]
    pub(crate) fn pixel(&self, index: usize) -> Option<[u32; 2]> {
        let (tile, within) = (index as u32 / (TILE[0] * TILE[1]), index as u32 % (TILE[0] * TILE[1]));
        let (down, across) = self.tiles_across.div_rem(tile);
        let x = self.start[0] + across * TILE[0] + within % TILE[0];
        let y = self.start[1] + down * TILE[1] + within / TILE[0];
        (x < self.end[0] && y < self.end[1]).then_some([x, y])
    }

    /// The lowest and the highest coordinate along an axis.
    #[inline(always)]
    pub(crate) fn ends(&self, axis: usize) -> [f32; 2] {
        [self.start[axis] as f32, self.end[axis] as f32]
    }
}

/// The first pixel whose middle lies above `low`, and the first above `high`, both held within `ends`.
#[inline(always)]
pub(crate) fn pixels_between(low: f32, high: f32, ends: [f32; 2]) -> [u32; 2] {
    let after = |at: f32| min(max(ends[0], floor(at + 0.5)), ends[1]) as u32;
    [after(low), after(high)]
}

/// The number of steps, each at most `step` long, that cover a length. It is from 1 to 1024.
#[inline(always)]
pub(crate) fn steps_along(length: f32, step: f32) -> f32 {
    min(max(1.0, ceil(length / step)), 1024.0)
}

/// A number from 0 to 1 that differs much between neighbours (Jimenez, 2014), and moves on by `turn`.
#[inline(always)]
pub(crate) fn dither([x, y]: [u32; 2], turn: f32) -> f32 {
    let fraction = |value: f32| value - floor(value);
    fraction(52.982_918 * fraction(fma(0.067_110_56, x as f32, 0.005_837_15 * y as f32)) + turn)
}
