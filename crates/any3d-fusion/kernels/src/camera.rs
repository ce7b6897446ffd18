//! Cameras among voxels.

use core::ops::Range;

use any3d_device::linear::{Mat3, Vec3, vec3};
use any3d_device::math::{fma, max, min};
use any3d_device::{In, Out, arguments};

use crate::directory::HASHED_REACH;

/// How many voxels a camera may lie from the origin along each axis.
pub const REACH: u32 = 8 * HASHED_REACH as u32;

/// The most pixels along a side of an image.
pub const MAX_SIDE: usize = 1 << 22;

/// The side of a tile of pixels.
pub(crate) const TILE: u32 = 16;

arguments! {
    /// Where voxels lie in the world.
    pub struct Placement {
        /// The centre of voxel 0, 0, 0.
        pub first: Vec3,
        /// The side of a voxel.
        pub voxel_size: f32,
        /// Its inverse.
        pub voxels_per_unit: f32,
    }
}

impl Placement {
    #[inline(always)]
    pub(crate) fn to_world(self, point: Vec3) -> Vec3 {
        self.first.plus_scaled(point, self.voxel_size)
    }
}

arguments! {
    /// A pinhole and its image.
    pub struct Lens {
        pub(crate) width: u32,
        pub(crate) height: u32,
        pub(crate) tile_columns: u32,
        focal: [f32; 2],
        inverse_focal: [f32; 2],
        centre: [f32; 2],
    }
}

/// The tiles in which a box may show, and its depths.
pub(crate) struct Footprint {
    pub columns: Range<u32>,
    pub rows: Range<u32>,
    pub near: f32,
    pub far: f32,
}

impl Lens {
    /// A lens from its size, focal lengths and principal point, in pixels.
    pub fn new([width, height]: [u32; 2], focal: [f32; 2], centre: [f32; 2]) -> Self {
        let inverse_focal = focal.map(f32::recip);
        Self { width, height, tile_columns: width.div_ceil(TILE), focal, inverse_focal, centre }
    }

    /// The number of tiles.
    pub fn tiles(&self) -> usize {
        self.tile_columns as usize * self.height.div_ceil(TILE) as usize
    }

    /// The first pixel of a tile.
    #[inline(always)]
    pub(crate) fn corner(&self, tile: usize) -> [u32; 2] {
        [tile as u32 % self.tile_columns * TILE, tile as u32 / self.tile_columns * TILE]
    }

    /// The index of a pixel, if the image has it.
    #[inline(always)]
    pub(crate) fn index(&self, [x, y]: [u32; 2]) -> Option<usize> {
        ((x < self.width) & (y < self.height)).then(|| (y * self.width + x) as usize)
    }

    /// The point at depth 1 on a pixel's ray.
    #[inline(always)]
    pub(crate) fn ray(&self, [x, y]: [u32; 2]) -> Vec3 {
        let (across, down) = (x as f32 - self.centre[0], y as f32 - self.centre[1]);
        vec3(across * self.inverse_focal[0], down * self.inverse_focal[1], 1.0)
    }

    /// How many pixels from the image's edge a point at depth 1 shows along an axis.
    #[inline(always)]
    pub(crate) fn project(&self, axis: usize, slope: f32) -> f32 {
        fma(slope, self.focal[axis], self.centre[axis] + 0.5)
    }

    #[inline(always)]
    fn tile_span(&self, axis: usize, side: u32, [low, high]: [f32; 2], [near, far]: [f32; 2]) -> Range<u32> {
        let first = self.project(axis, low * if low < 0.0 { near } else { far });
        let last = self.project(axis, high * if high > 0.0 { near } else { far });
        match (last >= 0.0) & (first < side as f32) {
            true => first as u32 / TILE..(last as u32).min(side - 1) / TILE + 1,
            false => 0..0,
        }
    }

    /// That of the box with this centre and these half sides.
    #[inline(always)]
    pub(crate) fn footprint(&self, projection: &Projection, centre: Vec3, half: Vec3) -> Option<Footprint> {
        let reach = |row: Vec3| vec3(row.x.abs(), row.y.abs(), row.z.abs()).dot(half);
        let (Mat3 { x, y, z }, centre) = (projection.to_camera, projection.apply(centre));
        let half = vec3(reach(x), reach(y), reach(z));
        let (low, high) = (centre - half, centre + half);
        if high.z <= 0.0 {
            return None;
        }
        let inverse_depths = [1.0 / max(low.z, 1e-9), 1.0 / high.z];
        let columns = self.tile_span(0, self.width, [low.x, high.x], inverse_depths);
        let rows = self.tile_span(1, self.height, [low.y, high.y], inverse_depths);
        let shows = !columns.is_empty() & !rows.is_empty();
        shows.then_some(Footprint { columns, rows, near: max(low.z, 0.0), far: min(high.z, f32::MAX) })
    }
}

arguments! {
    /// A map from a camera to the voxels.
    pub struct Stance {
        /// Its rotation.
        pub rotation: Mat3,
        /// The camera's place.
        pub position: Vec3,
    }
}

impl Stance {
    /// Whether it only turns and moves, to within what poses in files do.
    #[inline(always)]
    pub fn is_rigid(&self) -> bool {
        let Mat3 { x, y, z } = self.rotation;
        let lengths = vec3(x.dot(x), y.dot(y), z.dot(z)) - vec3(1.0, 1.0, 1.0);
        let angles = vec3(x.dot(y), y.dot(z), z.dot(x));
        (lengths.dot(lengths) + angles.dot(angles) < 4e-4) & (x.cross(y).dot(z) > 0.0)
    }

    /// Whether it lies within [`REACH`].
    #[inline(always)]
    pub fn is_in_reach(&self) -> bool {
        let (Vec3 { x, y, z }, reach) = (self.position, REACH as f32);
        (x.abs() <= reach) & (y.abs() <= reach) & (z.abs() <= reach)
    }

    #[inline(always)]
    pub(crate) fn projection(&self) -> Projection {
        Projection { to_camera: self.rotation.inverse(), position: self.position }
    }
}

/// A map from the voxels to a camera.
#[derive(Clone, Copy)]
pub(crate) struct Projection {
    pub to_camera: Mat3,
    position: Vec3,
}

/// The numbers in which one kernel hands a projection to the next.
pub const PROJECTION_NUMBERS: usize = 12;

impl Projection {
    #[inline(always)]
    pub fn apply(&self, point: Vec3) -> Vec3 {
        self.to_camera * (point - self.position)
    }

    #[inline(always)]
    pub fn load(numbers: In<f32>) -> Self {
        let numbers = numbers.slice(0..PROJECTION_NUMBERS);
        let row = |at: usize| vec3(numbers.get(at), numbers.get(at + 1), numbers.get(at + 2));
        Self { to_camera: Mat3::from_rows(row(0), row(3), row(6)), position: row(9) }
    }

    #[inline(always)]
    pub fn store(&self, numbers: Out<f32>) {
        let put = |at: usize, Vec3 { x, y, z }| {
            numbers.set(at, x);
            numbers.set(at + 1, y);
            numbers.set(at + 2, z);
        };
        put(0, self.to_camera.x);
        put(3, self.to_camera.y);
        put(6, self.to_camera.z);
        put(9, self.position);
    }
}

arguments! {
    /// A lens and its pose.
    pub struct Camera<'a> {
        /// The lens.
        pub lens: Lens,
        /// The voxels in the world.
        pub placement: Placement,
        /// The pose. With one in `held`, it is zeros at the world's origin.
        pub known: Stance,
        /// Three rows of a matrix from the camera to the world, or nothing.
        pub held: In<'a, f32>,
        /// A word that is not zero if tracking is lost, or nothing.
        pub lost: In<'a, u32>,
    }
}

impl Camera<'_> {
    /// The pose, and whether it is sound.
    #[inline(always)]
    pub(crate) fn stance(&self) -> (Stance, bool) {
        if self.held.is_empty() {
            // The sum keeps LLVM from choosing between this and a load by their addresses.
            let Stance { rotation, position } = self.known;
            return (Stance { rotation: rotation + Mat3::ZERO, position: position + Vec3::ZERO }, true);
        }
        let held = self.held.slice(0..12);
        let three = |at: usize, step: usize| vec3(held.get(at), held.get(at + step), held.get(at + 2 * step));
        let stance = Stance {
            rotation: Mat3::from_rows(three(0, 1), three(4, 1), three(8, 1)),
            position: self.known.position.plus_scaled(three(3, 4), self.placement.voxels_per_unit),
        };
        let is_lost = !self.lost.is_empty() && self.lost.get(0) != 0;
        (stance, stance.is_rigid() & stance.is_in_reach() & !is_lost)
    }
}
