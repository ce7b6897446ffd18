//! The field between voxels.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{floor, fma};
use any3d_device::{ON_CPU, unroll};

use crate::blocks::{Blocks, to_integer};
use crate::directory::Directory;

/// Finds blocks, and remembers the last.
pub(crate) struct Finder {
    place: [i32; 3],
    block: u32,
}

impl Finder {
    /// No block lies this far out.
    pub const NEW: Self = Self { place: [i32::MAX; 3], block: 0 };

    /// The block of a voxel.
    #[inline(always)]
    pub fn block(&mut self, directory: &Directory, [x, y, z]: [i32; 3]) -> u32 {
        let place = [x >> 3, y >> 3, z >> 3];
        if (place[0] != self.place[0]) | (place[1] != self.place[1]) | (place[2] != self.place[2]) {
            *self = Self { place, block: directory.find(place) };
        }
        self.block
    }
}

#[inline(always)]
pub(crate) fn floored(Vec3 { x, y, z }: Vec3) -> Vec3 {
    vec3(floor(x), floor(y), floor(z))
}

#[inline(always)]
pub(crate) fn to_index(Vec3 { x, y, z }: Vec3) -> [i32; 3] {
    [to_integer(x), to_integer(y), to_integer(z)]
}

#[inline(always)]
fn mix(from: f32, to: f32, share: f32) -> f32 {
    fma(to - from, share, from)
}

/// The eight voxels around a point.
pub(crate) struct Cell {
    addresses: [usize; 8],
    shares: Vec3,
}

impl Cell {
    #[inline(always)]
    pub fn around(point: Vec3, blocks: &Blocks, directory: &Directory, finder: &mut Finder) -> Self {
        let lowest = floored(point);
        let voxel @ [x, y, z] = to_index(lowest);
        let (block, mut addresses) = (finder.block(directory, voxel), [0; 8]);
        if ON_CPU && (x & 7 < 7) & (y & 7 < 7) & (z & 7 < 7) {
            let first = blocks.address(block, voxel);
            addresses =
                [first, first + 1, first + 8, first + 9, first + 64, first + 65, first + 72, first + 73];
        } else {
            unroll::<8>(
                #[inline(always)]
                |corner| {
                    let step = corner as i32;
                    let voxel = [(x & 7) + (step & 1), (y & 7) + (step >> 1 & 1), (z & 7) + (step >> 2)];
                    addresses[corner] = blocks.address_near(block, voxel);
                },
            );
        }
        Self { addresses, shares: point - lowest }
    }

    /// The trilinear distance and its gradient, which are NaN unless all eight voxels were seen.
    #[inline(always)]
    pub fn distance(&self, blocks: &Blocks) -> (f32, Vec3) {
        let (Vec3 { x, y, z }, mut rows, mut slopes) = (self.shares, [0.0; 4], [0.0; 4]);
        unroll::<4>(
            #[inline(always)]
            |row| {
                let from = blocks.values.get(self.addresses[2 * row]);
                slopes[row] = blocks.values.get(self.addresses[2 * row + 1]) - from;
                rows[row] = fma(slopes[row], x, from);
            },
        );
        let (low, high) = (mix(rows[0], rows[1], y), mix(rows[2], rows[3], y));
        let along_x = mix(mix(slopes[0], slopes[1], y), mix(slopes[2], slopes[3], y), z);
        (mix(low, high, z), vec3(along_x, mix(rows[1] - rows[0], rows[3] - rows[2], z), high - low))
    }

    #[inline(always)]
    pub fn color(&self, blocks: &Blocks) -> Vec3 {
        let (Vec3 { x, y, z }, mut sum) = (self.shares, Vec3::ZERO);
        unroll::<8>(
            #[inline(always)]
            |corner| {
                let share = |bit: usize, upper: f32| if corner & bit == 0 { 1.0 - upper } else { upper };
                sum = sum.plus_scaled(
                    blocks.color(self.addresses[corner]),
                    share(1, x) * share(2, y) * share(4, z),
                );
            },
        );
        sum
    }
}
