//! A node of the wide tree: eight boxes in 80 bytes, as bytes on a grid of its own.
//!
//! Slots are octants: a child with bit 0 in its slot's number lies toward +x, and so on. The signs of a ray's
//! direction thus give an order from near to far. A slot holds one node, or up to three primitives.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{ceil, fast_max, floor, fma, from_f16_bits};
use any3d_device::{ON_CPU, Vec4, unroll};
use bytemuck::{Pod, Zeroable};

use crate::aabb::{Aabb, magnitude, scale_to};

/// The most primitives in a slot.
pub const LEAF: u32 = 3;

/// Boxes grow by this much of their distance. That is more than all rounding in a test of a box and of what is in it,
/// so no order of traversal can lose a hit, and all devices find the same.
pub const SLACK: f32 = 1.0 / (1 << 19) as f32;

/// What [`grid_lines`] adds to each byte.
const BIAS: f32 = if ON_CPU { 0.0 } else { 1024.0 };

/// The bits of a float that a cell's size keeps: the exponent and two more.
pub(crate) const CELL_BITS: u32 = 0x7fe0_0000;

/// Eight bytes as floats. NVIDIA converts integers at an eighth of its speed, so a GPU makes half floats of them.
#[inline(always)]
fn grid_lines(first: u32, second: u32) -> [f32; 8] {
    if ON_CPU {
        let bytes = ((second as u64) << 32 | first as u64).to_le_bytes();
        let mut lines = [0.0; 8];
        for slot in 0..8 {
            lines[slot] = bytes[slot] as f32;
        }
        return lines;
    }
    let halves = |word: u32| {
        let pair = word & 0x00ff_00ff | 0x6400_6400;
        (from_f16_bits(pair as u16), from_f16_bits((pair >> 16) as u16))
    };
    let ((a, c), (b, d)) = (halves(first), halves(first >> 8));
    let ((e, g), (f, h)) = (halves(second), halves(second >> 8));
    [a, b, c, d, e, f, g, h]
}

/// Some of a node's contents: three bits for the primitives of each slot, and from bit 24 one for each slot's node.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct Contents(pub u32);

impl Contents {
    /// All that a slot can hold.
    #[inline(always)]
    pub const fn of_slot(slot: u32) -> u32 {
        7 << (LEAF * slot) | 1 << (24 + slot)
    }

    /// The bits of the nodes, from bit 0.
    #[inline(always)]
    pub fn nodes(self) -> u32 {
        self.0 >> 24
    }

    /// The bits of the primitives.
    #[inline(always)]
    pub fn primitives(self) -> u32 {
        self.0 & 0xff_ffff
    }
}

/// How many of the bits below `bit` are set.
#[inline(always)]
pub fn rank(bits: u32, bit: u32) -> u32 {
    (bits & !(u32::MAX << bit)).count_ones()
}

/// Where a node's parent and contents are. Its nodes lie in a row, and so do its primitives.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Links {
    /// What it holds.
    pub contents: Contents,
    /// Eight times its parent's index, plus its slot there.
    pub parent: u32,
    /// The index of its first node.
    pub first_node: u32,
    /// The position of its first primitive.
    pub first_primitive: u32,
}

impl Links {
    /// Whether a slot holds a node.
    #[inline(always)]
    pub fn has_node(self, slot: u32) -> bool {
        self.contents.nodes() >> slot & 1 != 0
    }

    /// The index of a slot's node.
    #[inline(always)]
    pub fn node(self, slot: u32) -> u32 {
        self.first_node + rank(self.contents.nodes(), slot)
    }

    /// The positions of a slot's primitives.
    #[inline(always)]
    pub fn primitives(self, slot: u32) -> core::ops::Range<u32> {
        let first = self.first_primitive + rank(self.contents.0, LEAF * slot);
        first..first + (self.contents.0 >> (LEAF * slot) & 7).count_ones()
    }
}

/// A ray, ready for box tests.
#[derive(Clone, Copy)]
pub struct Slabs {
    /// Where it starts.
    pub origin: Vec3,
    /// The reciprocals of its direction's parts, all finite.
    pub inverse: Vec3,
}

impl Slabs {
    /// A part of the direction that is nearly zero is made a little larger, by less than the slack covers.
    #[inline(always)]
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        let least = magnitude(direction) * (SLACK / 64.0);
        let invert = |part: f32| 1.0 / fast_max(part.abs(), least).copysign(part);
        Self { origin, inverse: vec3(invert(direction.x), invert(direction.y), invert(direction.z)) }
    }

    /// The slot that the ray tends to reach last.
    #[inline(always)]
    pub fn last_slot(&self) -> u32 {
        let Vec3 { x, y, z } = self.inverse;
        (x > 0.0) as u32 | ((y > 0.0) as u32) << 1 | ((z > 0.0) as u32) << 2
    }
}

/// See the module.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Node {
    /// The grid's origin, and the three sizes of its cells.
    pub(crate) grid: Vec4<u32>,
    /// Its neighbours in the tree.
    pub links: Links,
    /// For each axis the eight low bytes, and the eight high ones.
    pub(crate) planes: [Vec4<u32>; 3],
}

impl Node {
    /// Packs the boxes of the slots, which lie within `bounds`.
    #[inline(always)]
    pub fn new(links: Links, bounds: Aabb, slots: &[Aabb; 8]) -> Self {
        let origin = if bounds.is_empty() { Vec3::ZERO } else { bounds.low() };
        let sides = bounds.sides();
        // A flat side still gets cells, and no denormals.
        let least = fast_max(magnitude(sides) * SLACK, 256.0 * f32::MIN_POSITIVE);
        let size = |side: f32| ((fast_max(side, least) / 255.0).to_bits() + 0x20_0000) & CELL_BITS;
        let cell = [size(sides.x), size(sides.y), size(sides.z)];
        let mut planes = [Vec4([0; 4]); 3];
        unroll::<24>(
            #[inline(always)]
            |step| {
                let (axis, slot) = (step / 8, step % 8);
                let line = |corner: Vec3| (corner - origin).to_array()[axis] / f32::from_bits(cell[axis]);
                let byte = |line: f32| (line as u32).min(255) << (8 * (slot % 4));
                planes[axis].0[slot / 4] |= byte(floor(line(slots[slot].low())));
                planes[axis].0[2 + slot / 4] |= byte(ceil(line(slots[slot].high())));
            },
        );
        let sizes = cell[0] | cell[1] >> 10 | cell[2] >> 20;
        Self {
            grid: Vec4([origin.x.to_bits(), origin.y.to_bits(), origin.z.to_bits(), sizes]),
            links,
            planes,
        }
    }

    #[inline(always)]
    pub(crate) fn corner(&self) -> Vec3 {
        let [x, y, z, _] = self.grid.0;
        vec3(f32::from_bits(x), f32::from_bits(y), f32::from_bits(z))
    }

    #[inline(always)]
    pub(crate) fn cell(&self) -> Vec3 {
        let size = |shift: u32| f32::from_bits(self.grid.0[3] << shift & CELL_BITS);
        vec3(size(0), size(10), size(20))
    }

    /// The power of two that makes this node about a million units long, so that products of lengths stay in range.
    #[inline(always)]
    pub fn unit(&self) -> f32 {
        scale_to(magnitude(self.cell()), 12)
    }

    /// The sizes of the cells, the way from a point to where [`grid_lines`] counts from, and the slack.
    #[inline(always)]
    fn seen_from(&self, point: Vec3) -> (Vec3, Vec3, f32) {
        let (cell, offset) = (self.cell(), self.corner() - point);
        let slack = SLACK * fma(magnitude(cell), 255.0 + BIAS, magnitude(offset));
        (cell, if ON_CPU { offset } else { offset.plus_scaled(cell, -BIAS) }, slack)
    }

    /// The contents of the slots that a ray crosses between two distances.
    ///
    /// `near` is not negative, so distances compare as integers, of which GPUs take the largest of three at once.
    #[inline(always)]
    pub fn cross(&self, ray: &Slabs, near: f32, far: f32) -> Contents {
        let (cell, offset, slack) = self.seen_from(ray.origin);
        let (mut entries, mut exits) = ([near.to_bits() as i32; 8], [far.to_bits() as i32; 8]);
        unroll::<3>(
            #[inline(always)]
            |axis| {
                let ([a, b, c, d], inverse) = (self.planes[axis].0, ray.inverse.to_array()[axis]);
                let (step, start) = (cell.to_array()[axis] * inverse, offset.to_array()[axis] * inverse);
                let (early, late) = (fma(-slack, inverse.abs(), start), fma(slack, inverse.abs(), start));
                let (a, b, c, d) = if inverse > 0.0 { (a, b, c, d) } else { (c, d, a, b) };
                let (first, last) = (grid_lines(a, b), grid_lines(c, d));
                for slot in 0..8 {
                    entries[slot] = entries[slot].max(fma(first[slot], step, early).to_bits() as i32);
                    exits[slot] = exits[slot].min(fma(last[slot], step, late).to_bits() as i32);
                }
            },
        );
        let mut crossed = 0;
        for slot in 0..8 {
            crossed |= if entries[slot] <= exits[slot] { Contents::of_slot(slot as u32) } else { 0 };
        }
        Contents(crossed & self.links.contents.0)
    }

    /// For each slot, at most the squared distance from a point, once lengths are scaled.
    #[inline(always)]
    pub fn squared_gaps(&self, point: Vec3, scale: f32) -> [f32; 8] {
        let (cell, offset, slack) = self.seen_from(point);
        let mut squares = [0.0; 8];
        unroll::<3>(
            #[inline(always)]
            |axis| {
                let [a, b, c, d] = self.planes[axis].0;
                let (step, start) = (cell.to_array()[axis], offset.to_array()[axis]);
                let (low, high) = (grid_lines(a, b), grid_lines(c, d));
                for slot in 0..8 {
                    let gap =
                        fast_max(fma(low[slot], step, start - slack), -fma(high[slot], step, start + slack));
                    let gap = fast_max(gap, 0.0) * scale;
                    squares[slot] = fma(gap, gap, squares[slot]);
                }
            },
        );
        squares
    }
}
