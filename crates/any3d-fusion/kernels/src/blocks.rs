//! Blocks of 8x8x8 voxels.
//!
//! A block's values are planes of 512: distances, weights and each channel of colour. An unseen voxel's distance is
//! NaN. Block 0 is all unseen and stands for every missing one, so that reading needs no branch.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::{In, MapKernel, Out, Vec4, arguments, entry_point};

/// The voxels of a block.
pub const VOXELS: usize = 512;

/// The words of a block's header. The first [`LINKS`] are the numbers of the blocks around it, and its own.
pub const HEADER_WORDS: usize = 32;
pub(crate) const LINKS: usize = 27;
/// Three words: the block's place, in blocks.
pub(crate) const PLACE: usize = 27;
/// A byte for each axis, with a bit for each layer of voxels that ever had one behind a surface.
pub(crate) const INSIDE_LAYERS: usize = 30;

/// The values of a block with so many channels of colour.
#[inline(always)]
pub fn block_values(channels: u32) -> usize {
    (2 + channels as usize) * VOXELS
}

/// The values of block 0.
pub fn unseen_block(channels: u32) -> impl Iterator<Item = f32> {
    (0..block_values(channels)).map(|at| if at < VOXELS { f32::NAN } else { 0.0 })
}

/// Whether a distance is behind a surface. As in marching cubes, the level itself is, and NaN is not.
#[inline(always)]
pub(crate) fn is_inside(distance: f32) -> bool {
    distance <= 0.0
}

#[inline(always)]
pub(crate) fn to_vector([x, y, z]: [i32; 3]) -> Vec3 {
    vec3(x as f32, y as f32, z as f32)
}

/// A whole number below 2^22 in magnitude as an integer. Unlike a cast, the CPU does this in vectors.
#[inline(always)]
pub(crate) fn to_integer(whole: f32) -> i32 {
    const SHIFT: f32 = (3 << 22) as f32;
    (whole + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits()) as i32
}

/// The index in its block of a voxel.
#[inline(always)]
pub(crate) fn index_in_block([x, y, z]: [i32; 3]) -> usize {
    (x & 7 | (y & 7) << 3 | (z & 7) << 6) as usize
}

#[inline(always)]
pub(crate) fn place_of(headers: In<u32>, block: u32) -> [i32; 3] {
    let start = block as usize * HEADER_WORDS + PLACE;
    let words = headers.slice(start..start + 3);
    [words.get(0) as i32, words.get(1) as i32, words.get(2) as i32]
}

arguments! {
    /// The blocks of a volume, to read.
    pub struct Blocks<'a> {
        /// Their values.
        pub values: In<'a, f32>,
        /// Their headers.
        pub headers: In<'a, u32>,
        /// The channels of colour: 0, 1 or 3.
        pub channels: u32,
    }
}

impl Blocks<'_> {
    #[inline(always)]
    pub(crate) fn inside_layers(&self, block: u32) -> u32 {
        self.headers.get(block as usize * HEADER_WORDS + INSIDE_LAYERS)
    }

    /// The block that holds a voxel, which is counted from `block`'s first and lies from -8 to 15.
    #[inline(always)]
    pub(crate) fn holder(&self, block: u32, [x, y, z]: [i32; 3]) -> u32 {
        let link = 13 + (x >> 3) + 3 * (y >> 3) + 9 * (z >> 3);
        self.headers.get(block as usize * HEADER_WORDS + link as usize)
    }

    /// Where the distance of a voxel of this block is.
    #[inline(always)]
    pub(crate) fn address(&self, block: u32, voxel: [i32; 3]) -> usize {
        block as usize * block_values(self.channels) + index_in_block(voxel)
    }

    /// The same for a voxel that may lie in a block next to it.
    #[inline(always)]
    pub(crate) fn address_near(&self, block: u32, voxel: [i32; 3]) -> usize {
        self.address(self.holder(block, voxel), voxel)
    }

    /// The colour of the voxel at an address. There must be channels.
    #[inline(always)]
    pub(crate) fn color(&self, address: usize) -> Vec3 {
        let (red, step) = (address + 2 * VOXELS, self.channels as usize / 2 * VOXELS);
        vec3(self.values.get(red), self.values.get(red + step), self.values.get(red + 2 * step))
    }
}

arguments! {
    /// Copies blocks into more room.
    pub struct CopyQuads<'a> {
        /// The old memory.
        pub from: In<'a, Vec4<u32>>,
        /// The new.
        pub to: Out<'a, Vec4<u32>>,
    }
}

impl MapKernel for CopyQuads<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        self.to.set(index, self.from.get(index));
    }
}

entry_point!(map copy_quads: CopyQuads<'_>);
