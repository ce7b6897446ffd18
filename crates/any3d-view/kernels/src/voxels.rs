//! Voxel grids, as cubes.
//!
//! Each level has a hash table of the blocks, four times as wide as the last level's, that hold a voxel. A ray
//! crosses the widest empty block around it at once. A slot names a voxel, which stands for its block.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{max, min};
use any3d_device::{In, MapKernel, Out, arguments, entry_point, unroll};

use crate::canvas::{Canvas, saturated};
use crate::lens::{Lens, Window};
use crate::paint::{Blend, Paint};
use crate::slabs::{Slabs, by_axis, greatest, least};

/// A block is two to this power times as wide as one of the level below.
pub const LEVEL_BITS: u32 = 2;

/// The share of a cube's side that is darker along each edge, and by how much.
const EDGE: [f32; 2] = [0.05, 0.18];

arguments! {
    /// Voxels, and the shape of their tables.
    pub struct Blocks<'a> {
        /// Each voxel's cell.
        pub cells: In<'a, [i32; 3]>,
        /// The least index along each axis. Cells count from there.
        pub low: [i32; 3],
        /// A table has two to this power slots, which is more than there are voxels.
        pub slot_bits: u32,
    }
}

impl Blocks<'_> {
    #[inline(always)]
    fn cell(&self, voxel: u32) -> [i32; 3] {
        let cell = self.cells.get(voxel as usize);
        [cell[0] - self.low[0], cell[1] - self.low[1], cell[2] - self.low[2]]
    }

    #[inline(always)]
    fn home(&self, level: u32, cell: [i32; 3]) -> u32 {
        let part =
            |axis: usize, factor: u32| (cell[axis] as u32 >> (LEVEL_BITS * level)).wrapping_mul(factor);
        let mixed =
            part(0, 0x8da6_b343).wrapping_add(part(1, 0xd816_3841)).wrapping_add(part(2, 0xcb1a_b31f));
        (mixed ^ mixed >> 15).wrapping_mul(0x9e37_79b1) >> (32 - self.slot_bits)
    }

    #[inline(always)]
    fn place(&self, level: u32, slot: u32) -> usize {
        ((level as usize) << self.slot_bits) + (slot & ((1 << self.slot_bits) - 1)) as usize
    }
}

/// The bits in which two cells differ along any axis.
#[inline(always)]
fn difference(a: [i32; 3], b: [i32; 3]) -> u32 {
    (a[0] ^ b[0] | a[1] ^ b[1] | a[2] ^ b[2]) as u32
}

arguments! {
    /// Enters each voxel in one level's table.
    ///
    /// A lower index pushes a higher one on to the next slot, so a search finds the lowest of a block first.
    pub struct EnterVoxels<'a> {
        /// The voxels.
        pub blocks: Blocks<'a>,
        /// The level.
        pub level: u32,
        /// All tables: zeros, which become the complements of indices.
        pub slots: Out<'a, u32>,
    }
}

impl MapKernel for EnterVoxels<'_> {
    #[inline(always)]
    fn run(&self, voxel: usize) {
        let (mut carried, mut cell) = (!(voxel as u32), self.blocks.cell(voxel as u32));
        let mut slot = self.blocks.home(self.level, cell);
        loop {
            let word = self.slots.atomic(self.blocks.place(self.level, slot));
            let seen = word.load();
            let held = if seen < carried { word.max(carried) } else { seen };
            if held == 0 {
                return;
            }
            let held_cell = self.blocks.cell(!held);
            if difference(cell, held_cell) >> (LEVEL_BITS * self.level) == 0 {
                return;
            }
            if held < carried {
                (carried, cell) = (held, held_cell);
            }
            slot += 1;
        }
    }
}

arguments! {
    /// Takes the window's indices.
    pub struct DrawVoxels<'a> {
        /// The camera, with its eye in cells from the lowest.
        pub lens: Lens,
        /// The pixels.
        pub window: Window,
        /// The voxels.
        pub blocks: Blocks<'a>,
        /// Their tables.
        pub slots: In<'a, u32>,
        /// The highest level.
        pub top: u32,
        /// The number of cells along each axis.
        pub extent: [i32; 3],
        /// The side of a cube.
        pub side: f32,
        /// Their colours. Heights count from the lowest corner.
        pub paint: Paint<'a>,
        /// The result.
        pub canvas: Canvas<'a>,
    }
}

/// The axis of a vector's part that has this value.
#[inline(always)]
fn axis_of(vector: Vec3, value: f32) -> usize {
    if vector.x == value { 0 } else { 2 - (vector.y == value) as usize }
}

impl DrawVoxels<'_> {
    /// The lowest voxel in a cell's block.
    #[inline(always)]
    fn find(&self, level: u32, cell: [i32; 3]) -> Option<u32> {
        let mut slot = self.blocks.home(level, cell);
        loop {
            let held = self.slots.get(self.blocks.place(level, slot));
            if held == 0 || difference(cell, self.blocks.cell(!held)) >> (LEVEL_BITS * level) == 0 {
                return (held != 0).then_some(!held);
            }
            slot += 1;
        }
    }

    /// The first voxel that a ray enters before `far`, at which distance, and across which axis.
    #[inline(always)]
    fn trace(&self, ray: &Slabs, far: f32) -> Option<(u32, f32, usize)> {
        let extent = by_axis(|axis| self.extent[axis] as f32);
        let (entries, far) =
            (ray.entries(Vec3::ZERO, extent), min(far, least(ray.exits(Vec3::ZERO, extent))));
        let (mut distance, mut crossed) = (max(0.0, greatest(entries)), axis_of(entries, greatest(entries)));
        let start =
            |axis: usize| (ray.at(distance).to_array()[axis] as i32).min(self.extent[axis] - 1).max(0);
        let (mut cell, mut level) = ([start(0), start(1), start(2)], self.top);
        while distance < far {
            if let Some(voxel) = self.find(level, cell) {
                if level > 0 {
                    level -= 1;
                    continue;
                }
                // The camera sees out of the voxel that it is in.
                if distance > 0.0 {
                    return Some((voxel, distance, crossed));
                }
            }
            let width = 1 << (LEVEL_BITS * level);
            let low = |axis: usize| cell[axis] & -width;
            let exits =
                ray.exits(by_axis(|axis| low(axis) as f32), by_axis(|axis| (low(axis) + width) as f32));
            (distance, crossed) = (max(distance, least(exits)), axis_of(exits, least(exits)));
            // No rounding takes a cell backward, so the walk ends.
            let (reached, mut next) = (ray.at(distance).to_array(), cell);
            unroll::<3>(
                #[inline(always)]
                |axis| {
                    let reached = (reached[axis] as i32).min(self.extent[axis] - 1);
                    next[axis] = match (axis == crossed, ray.rises(axis)) {
                        (true, true) => low(axis) + width,
                        (true, false) => low(axis) - 1,
                        (false, true) => reached.max(cell[axis]).min(low(axis) + width - 1),
                        (false, false) => reached.min(cell[axis]).max(low(axis)),
                    };
                },
            );
            let is_inside = |axis: usize| (next[axis] as u32) < self.extent[axis] as u32;
            (is_inside(0) & is_inside(1) & is_inside(2)).then_some(())?;
            (level, cell) = (((difference(cell, next) | 1).ilog2() / LEVEL_BITS).min(self.top), next);
        }
        None
    }
}

impl MapKernel for DrawVoxels<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let Some(pixel) = self.window.pixel(index) else { return };
        let ray = Slabs::new(self.lens.eye, self.lens.ray(pixel));
        let Some((voxel, distance, crossed)) = self.trace(&ray, self.canvas.depth(pixel) / self.side) else {
            return;
        };
        let facing = |axis: usize| if ray.rises(axis) { -1.0 } else { 1.0 };
        let normal = by_axis(|axis| if axis == crossed { facing(axis) } else { 0.0 });
        let cell = self.blocks.cell(voxel);
        let middle = by_axis(|axis| cell[axis] as f32 + 0.5);
        let color = self.paint.color(Blend::single(voxel), middle * self.side, normal);

        // Darker edges tell neighbours apart. They fade out before they get thinner than a pixel.
        let offset = (ray.at(distance) - middle).times(vec3(1.0, 1.0, 1.0) - normal.times(normal));
        let inset = 0.5 - greatest(vec3(offset.x.abs(), offset.y.abs(), offset.z.abs()));
        let pixels = self.lens.focal[1] / distance;
        let edge = saturated((EDGE[0] - inset) * pixels + 0.5) * saturated(pixels * 0.15 - 0.5);
        let color = color * if self.paint.is_lit { 1.0 - EDGE[1] * edge } else { 1.0 };
        self.canvas.put(pixel, distance * self.side, self.paint.surface(&self.lens, color, normal));
    }
}

entry_point!(map enter_voxels: EnterVoxels<'_>);
entry_point!(map draw_voxels: DrawVoxels<'_>);
