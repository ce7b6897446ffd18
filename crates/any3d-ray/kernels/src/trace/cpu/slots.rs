//! A node's eight slots as one vector of the CPU. LLVM does not find these instructions by itself.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, i32x8, u32x4, u32x8};

use crate::node::{CELL_BITS, Node, SLACK, Slabs};

/// The key of a slot that is missed or done with.
const SPENT: i32 = i32::MAX;

/// For each slot the bits of where a ray enters it, with the slot's number in place of the lowest three.
#[derive(Clone, Copy, Default)]
pub(super) struct Keys([i32; 8]);

impl Keys {
    /// Spends the nearest slot. Gives its number, whether it begins within a distance, and whether another one does.
    #[inline(always)]
    pub fn take_nearest<S: Simd>(&mut self, simd: S, far: f32) -> (u32, bool, bool) {
        let (keys, limit) = (i32x8::load_array(simd, self.0), far.to_bits() as i32 | 7);
        let (nearest, live) = (keys.reduce_min(), keys.simd_le(limit).to_bitmask());
        self.0[nearest as usize % 8] = SPENT;
        (nearest as u32 % 8, live != 0, live & live.wrapping_sub(1) != 0)
    }
}

/// The bytes of an axis that hold the low sides, and those with the high ones.
static SIDES: [[u32; 8]; 2] = [[0, 1, 2, 3, 4, 5, 6, 7], [8, 9, 10, 11, 12, 13, 14, 15]];

/// A ray, ready for the slots of any node.
#[derive(Clone, Copy)]
pub(super) struct SlotRay {
    origin: [f32; 4],
    inverse: [f32; 4],
    /// For each axis, which of [`SIDES`] it meets first.
    first: [u8; 4],
    /// For each axis of the node that it faces: its way from one grid line to the next,
    step: [f32; 4],
    /// and to the first line, less the slack and plus it.
    early: [f32; 4],
    late: [f32; 4],
}

impl SlotRay {
    #[inline(always)]
    pub fn new(Slabs { origin, inverse }: Slabs) -> Self {
        let first = |part: f32| (part.to_bits() >> 31) as u8;
        Self {
            origin: [origin.x, origin.y, origin.z, 0.0],
            inverse: [inverse.x, inverse.y, inverse.z, 0.0],
            first: [first(inverse.x), first(inverse.y), first(inverse.z), 0],
            step: [0.0; 4],
            early: [0.0; 4],
            late: [0.0; 4],
        }
    }

    /// The part of [`Node::cross`] that all slots share.
    #[inline(always)]
    pub fn face<S: Simd>(&mut self, simd: S, node: &Node) {
        let words = |words| u32x4::load_array(simd, words);
        let sizes = u32x4::splat(simd, node.grid.0[3]) << words([0, 10, 20, 0]);
        let cell: f32x4<S> = (sizes & words([CELL_BITS, CELL_BITS, CELL_BITS, 0])).bitcast();
        let corner: f32x4<S> = (words(node.grid.0) & words([!0, !0, !0, 0])).bitcast();
        let (offset, inverse) =
            (corner - f32x4::load_array(simd, self.origin), f32x4::load_array(simd, self.inverse));
        let slack = inverse.abs() * SLACK * cell.mul_add(255.0, offset.abs()).reduce_max();
        self.step = (cell * inverse).to_array();
        self.early = offset.mul_sub(inverse, slack).to_array();
        self.late = offset.mul_add(inverse, slack).to_array();
    }

    /// The rest of it, for the node that it faces.
    #[inline(always)]
    pub fn cross<S: Simd>(&self, simd: S, node: &Node, near: f32, far: f32) -> Keys {
        let words = |words| u32x4::load_array(simd, words);
        let Self { step, early, late, .. } = self;
        let (mut entries, mut exits) =
            (i32x8::splat(simd, near.to_bits() as i32), i32x8::splat(simd, far.to_bits() as i32));
        for axis in 0..3 {
            let (bytes, first) = (u32x8::block_splat(words(node.planes[axis].0)), self.first[axis] as usize);
            entries = entries.max(reach(bytes, first, step[axis], early[axis]));
            exits = exits.min(reach(bytes, first ^ 1, step[axis], late[axis]));
        }
        let keys = entries & !7 | i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        Keys(entries.simd_gt(exits).select(i32x8::splat(simd, SPENT), keys).to_array())
    }
}

/// The bits of the distances to one side of each slot.
#[inline(always)]
fn reach<S: Simd>(bytes: u32x8<S>, side: usize, step: f32, start: f32) -> i32x8<S> {
    lines(bytes, side).mul_add(step, start).bitcast()
}

/// The grid lines of one of [`SIDES`].
#[inline(always)]
pub(super) fn lines<S: Simd>(bytes: u32x8<S>, side: usize) -> f32x8<S> {
    let places = u32x8::load_array(bytes.simd, SIDES[side % 2]).to_bytes();
    (bytes.swizzle_dyn_within_blocks(places) & 255).cast_signed().to_float()
}
