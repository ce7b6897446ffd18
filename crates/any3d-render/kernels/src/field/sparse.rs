//! Samples in bricks of 8³, under tables for regions of 128³. Its coordinates are indices from the first region.
//!
//! An entry of a table is twice the place of what it leads to. With one more, it is that of a single value for all.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::floor;
use any3d_device::{In, arguments};

use super::Field;
use super::regular::trilinear;

/// The side of a brick.
pub const BRICK: u32 = 8;

/// The side of a region.
pub const REGION: u32 = 128;

/// The index of a place in a cube, with x running fastest.
#[inline(always)]
pub fn index_in([x, y, z]: [u32; 3], unit: u32, side: u32) -> u32 {
    (z / unit % side * side + y / unit % side) * side + x / unit % side
}

arguments! {
    /// See the module.
    pub struct Sparse<'a> {
        /// The number of regions along each axis.
        pub size: [u32; 3],
        /// An entry for each region, and then the regions' tables of bricks.
        pub entries: In<'a, u32>,
        /// The background, and then single values and bricks.
        pub values: In<'a, f32>,
    }
}

impl Sparse<'_> {
    #[inline(always)]
    fn sample(&self, place @ [x, y, z]: [u32; 3]) -> f32 {
        let ([x, y, z], [width, height, depth]) = ([x / REGION, y / REGION, z / REGION], self.size);
        let is_within = (x < width) & (y < height) & (z < depth);
        let mut entry = if is_within { self.entries.get(((z * height + y) * width + x) as usize) } else { 1 };
        if entry & 1 == 0 {
            entry = self.entries.get((entry / 2 + index_in(place, BRICK, REGION / BRICK)) as usize);
        }
        self.values.get((entry / 2 + if entry & 1 == 0 { index_in(place, 1, BRICK) } else { 0 }) as usize)
    }
}

impl Field for Sparse<'_> {
    #[inline(always)]
    fn value(&self, point: Vec3) -> f32 {
        let below = vec3(floor(point.x), floor(point.y), floor(point.z));
        let (x, y, z) = (below.x as i32 as u32, below.y as i32 as u32, below.z as i32 as u32);
        let row = |y: u32, z: u32| (self.sample([x, y, z]), self.sample([x.wrapping_add(1), y, z]));
        let (above, behind) = (y.wrapping_add(1), z.wrapping_add(1));
        let ((a, b), (c, d), (e, f), (g, h)) = (row(y, z), row(above, z), row(y, behind), row(above, behind));
        trilinear([a, b, c, d, e, f, g, h], point - below)
    }
}
