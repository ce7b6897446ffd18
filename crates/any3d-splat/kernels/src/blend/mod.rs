//! Composites each pixel's rows from front to back, and takes the gradients from back to front.
//!
//! One wave blends a block of 8x8 pixels, and never waits for another. It picks its entries out of the cell's list,
//! and its lanes each fetch one, drop it if it misses the pixels that have not ended, and put the rest in shared memory. All lanes then
//! go through those, each for its own pixels. The CPU takes a splat at a time, in vectors over the 64 pixels.
//!
//! A launch blends `F` features: some of the channels, and for a surface its normal and depth.

mod backward;
mod backward_pixels;
mod backward_wave;
mod features;
mod forward;
mod forward_pixels;
mod hits;
mod lists;
mod queue;
mod rays;
mod walk;

use any3d_device::{Divisor, In, Lane, arguments};
pub use backward::BlendBackward;
pub use features::{Features, Narrow, Rgb, SURFACE_FEATURES, Surface, Wide, Width};
pub use forward::Blend;
pub use hits::ListHits;
pub use lists::Lists;
use rays::Rays;

use crate::binning::{BLOCK, CELL_BLOCKS};
use crate::shape::{HALF, SIDE, Shape};

/// The number of lanes in a group: two waves of 32, or one of 64 that takes both blocks in turn.
const LANES: u32 = 64;

/// The number of blocks in a group, side by side.
pub const GROUP_BLOCKS: u32 = 2;

/// The number of groups that cover one of binning's cells.
pub const CELL_GROUPS: u32 = CELL_BLOCKS * CELL_BLOCKS / GROUP_BLOCKS;

const PIXELS: usize = SIDE * SIDE;

/// No splat is more opaque.
const MAX_ALPHA: f32 = 0.999;

/// A pixel ends before the splat that would leave it this much light or less.
const MIN_LIGHT: f32 = 1e-4;

/// An expected depth is divided by no less.
const MIN_COVER: f32 = 1e-10;

/// What the forward pass leaves for the backward one, with a plane of floats for each. Later ones may be missing.
#[derive(Clone, Copy)]
pub enum Plane {
    /// The light that is left.
    Light,
    /// The bits of the entry before which the pixel ended.
    End,
    /// The blended last channel, without a background or a division.
    Depth,
    /// The bits of the median's entry.
    Median,
}

arguments! {
    /// The images, all of one size.
    pub struct Canvas<'a> {
        /// The width and the height.
        pub size: [u32; 2],
        /// The number of pixels in all images.
        pub pixels: usize,
        /// The number of cells across an image.
        pub across: Divisor,
        /// The number of cells down an image.
        pub down: Divisor,
        /// The cell of each [`CELL_GROUPS`] groups in turn. If this is empty, they come by rows.
        pub order: In<'a, u32>,
    }
}

/// 8x8 pixels of one image. They are numbered by rows.
#[derive(Clone, Copy)]
struct Block {
    image: u32,
    /// In blocks.
    at: [u32; 2],
}

impl Block {
    #[inline(always)]
    fn middle(&self) -> [f32; 2] {
        self.at.map(|at| (at * BLOCK + BLOCK / 2) as f32)
    }

    #[inline(always)]
    fn offset(pixel: u32) -> [f32; 2] {
        [(pixel % BLOCK) as f32 - HALF, (pixel / BLOCK) as f32 - HALF]
    }
}

impl Canvas<'_> {
    /// One of a group's blocks, unless it lies outside the image.
    #[inline(always)]
    fn block(&self, group: usize, nth: u32) -> Option<Block> {
        let (turn, own) = (group / CELL_GROUPS as usize, group as u32 % CELL_GROUPS * GROUP_BLOCKS + nth);
        let cell = if self.order.is_empty() {
            turn as u32
        } else {
            self.order.get(turn).min(self.order.len() as u32 - 1)
        };
        let (line, x) = self.across.div_rem(cell);
        let (image, y) = self.down.div_rem(line);
        let at = [x * CELL_BLOCKS + own % CELL_BLOCKS, y * CELL_BLOCKS + own / CELL_BLOCKS];
        (at[0] * BLOCK < self.size[0] && at[1] * BLOCK < self.size[1]).then_some(Block { image, at })
    }

    /// Calls `blend` with each block of a lane's wave.
    #[inline(always)]
    fn for_each_block(&self, lane: &impl Lane, blend: impl Fn(Block)) {
        let mut nth = if lane.wave_width() == 32 { lane.uniform(lane.wave()) % GROUP_BLOCKS } else { 0 };
        loop {
            if let Some(block) = self.block(lane.group(), nth) {
                blend(block);
            }
            // On waves of 32 there is no loop left.
            nth += 1;
            if lane.wave_width() == 32 || nth == GROUP_BLOCKS {
                return;
            }
        }
    }

    /// A pixel's place among those of all images, unless it lies outside.
    #[inline(always)]
    fn place(&self, block: Block, pixel: u32) -> Option<usize> {
        let (x, y) = (block.at[0] * BLOCK + pixel % BLOCK, block.at[1] * BLOCK + pixel / BLOCK);
        let line = block.image as usize * self.size[1] as usize + y as usize;
        (x < self.size[0] && y < self.size[1]).then_some(line * self.size[0] as usize + x as usize)
    }

    #[inline(always)]
    fn in_plane(&self, plane: Plane, place: usize) -> usize {
        plane as usize * self.pixels + place
    }
}

/// Whether a splat takes so little work that a lane gains by overlapping several.
#[inline(always)]
const fn is_light<S: Shape, W: Width>() -> bool {
    S::IS_ON_GRID && !S::IS_SURFACE && W::FEATURES <= Narrow::FEATURES
}

/// A lane's `nth` pixel of the `N` that it has, which lie below each other.
#[inline(always)]
fn own_pixel<const N: usize>(lane: &impl Lane, nth: usize) -> u32 {
    let own = lane.index_in_wave();
    (own / BLOCK * N as u32 + nth as u32) * BLOCK + own % BLOCK
}

/// Calls `body` for each of `N` pixels: unrolled for a lane's few, and in a loop to vectorise for a whole block.
#[inline(always)]
fn each<const N: usize>(mut body: impl FnMut(usize)) {
    if const { N <= 2 } {
        body(0);
        if const { N == 2 } {
            body(1);
        }
    } else {
        for nth in 0..N {
            body(nth);
        }
    }
}
