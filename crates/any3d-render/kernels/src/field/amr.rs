//! Blocks of cells of several sizes, with a value in the middle of each cell.
//!
//! Each cell spreads its value under a tent that reaches its neighbours' middles. Where the finest cells at a point
//! do not add up to one, as at the rim of their blocks, the next finest fill in. So it does not matter whether coarse
//! blocks go on beneath fine ones.

use any3d_device::linear::Vec3;
use any3d_device::math::{fast_max, floor, fma};
use any3d_device::{In, arguments};
use any3d_ray_kernels::node::Node;
use any3d_ray_kernels::search::{Search, keys_around, walk};
use bytemuck::{Pod, Zeroable};

use super::Field;

/// One block.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Block {
    /// Its lowest corner.
    pub low: Vec3,
    /// The number of its cells in a unit of length.
    pub fineness: f32,
    /// The number of its cells along each axis.
    pub size: [u32; 3],
    /// The place of its first value. x runs fastest.
    pub first: u32,
}

arguments! {
    /// See the module.
    pub struct Amr<'a> {
        /// A tree over the blocks, each grown by half a cell.
        pub nodes: In<'a, Node>,
        /// By their positions in it.
        pub blocks: In<'a, Block>,
        /// Of all blocks.
        pub values: In<'a, f32>,
    }
}

/// What the cells of one size add up to.
#[derive(Clone, Copy, Default)]
struct Sum {
    fineness: f32,
    weight: f32,
    value: f32,
}

struct Tents<'a> {
    field: Amr<'a>,
    point: Vec3,
    is_inside: bool,
    finest: Sum,
    next: Sum,
}

impl Search for Tents<'_> {
    #[inline(always)]
    fn keys(&self, node: &Node) -> [u32; 8] {
        keys_around(node, self.point)
    }

    #[inline(always)]
    fn bound(&self) -> Option<u32> {
        Some(0)
    }

    #[inline(always)]
    fn visit(&mut self, position: u32) {
        let Block { low, fineness, size: [width, height, depth], first } =
            self.field.blocks.get(position as usize);
        let Vec3 { x, y, z } = (self.point - low) * fineness;
        let holds = |place: f32, size: u32| (-1e-3..=size as f32 + 1e-3).contains(&place);
        self.is_inside |= holds(x, width) & holds(y, height) & holds(z, depth);
        let mut sum = Sum { fineness, ..Sum::default() };
        for corner in 0..8 {
            let tent = |place: f32, bit: u32, size: u32| {
                let cell = floor(place - 0.5) + (corner & bit != 0) as u32 as f32;
                let is_own = (cell >= 0.0) & (cell < size as f32);
                (cell as u32, if is_own { 1.0 - (place - 0.5 - cell).abs() } else { 0.0 })
            };
            let (x, y, z) = (tent(x, 1, width), tent(y, 2, height), tent(z, 4, depth));
            let weight = x.1 * y.1 * z.1;
            if weight > 0.0 {
                let value = self.field.values.get((first + (z.0 * height + y.0) * width + x.0) as usize);
                (sum.weight, sum.value) = (sum.weight + weight, fma(weight, value, sum.value));
            }
        }
        if sum.weight == 0.0 {
            return;
        }
        let joined =
            |other: Sum| Sum { fineness, weight: other.weight + sum.weight, value: other.value + sum.value };
        (self.finest, self.next) = match () {
            () if fineness > self.finest.fineness => (sum, self.finest),
            () if fineness == self.finest.fineness => (joined(self.finest), self.next),
            () if fineness > self.next.fineness => (self.finest, sum),
            () if fineness == self.next.fineness => (self.finest, joined(self.next)),
            () => (self.finest, self.next),
        };
    }
}

impl Field for Amr<'_> {
    #[inline(always)]
    fn value(&self, point: Vec3) -> f32 {
        let mut tents =
            Tents { field: *self, point, is_inside: false, finest: Sum::default(), next: Sum::default() };
        walk(self.nodes, &mut tents);
        let Tents { finest, next, .. } = tents;
        // The coarser cells fill in no more than they weigh, which keeps the field whole where their blocks end.
        let rest = -fast_max(-fast_max(1.0 - finest.weight, 0.0), -next.weight);
        let filling = if rest > 0.0 { rest * next.value / next.weight } else { 0.0 };
        if tents.is_inside { (finest.value + filling) / (finest.weight + rest) } else { f32::NAN }
    }
}
