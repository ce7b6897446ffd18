//! Eight rays that share a stack, and meet each box and triangle as one vector.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};

use super::lanes;
use super::slots::lines;
use crate::aabb::magnitude;
use crate::hit::triangle::{Fused, areas};
use crate::node::{Contents, Node, SLACK};
use crate::ray::{Hit, Ray};
use crate::record::{Record, kind};
use crate::trace::{Best, Local, MAX_LEVELS, Trace};

/// A slot that some of the rays cross.
#[derive(Clone, Copy)]
pub(super) struct Crossed {
    /// Where each ray enters it, or NaN.
    entries: [f32; 8],
    /// Its node, or the position of its first primitive.
    first: u32,
    primitives: u32,
}

/// Each level of two trees may leave seven slots.
type Stack = [Crossed; 2 * 8 * MAX_LEVELS];

pub(super) fn empty_stack() -> Stack {
    [Crossed { entries: [0.0; 8], first: 0, primitives: 0 }; _]
}

impl<S: Simd> Fused for f32x8<S> {
    #[inline(always)]
    fn fma(self, factor: Self, addend: Self) -> Self {
        self.mul_add_precise(factor, addend)
    }
}

/// The rays in the space of one tree, with a vector for each of their numbers.
struct Packet<S: Simd> {
    origin: [f32x8<S>; 3],
    inverse: [f32x8<S>; 3],
    shear: [[f32x8<S>; 3]; 2],
}

impl<S: Simd> Packet<S> {
    #[inline(always)]
    fn new(simd: S, rays: &[Local; 8]) -> Self {
        let mut parts = [[[0.0; 8]; 3]; 4];
        for (lane, ray) in rays.iter().enumerate() {
            let [across, up] = ray.shear.rows();
            for (part, vector) in
                parts.iter_mut().zip([ray.slabs.origin.to_array(), ray.slabs.inverse.to_array(), across, up])
            {
                for axis in 0..3 {
                    part[axis][lane] = vector[axis];
                }
            }
        }
        let mut vectors = [[f32x8::splat(simd, 0.0); 3]; 4];
        for (vector, numbers) in vectors.as_flattened_mut().iter_mut().zip(parts.as_flattened()) {
            *vector = f32x8::load_array_ref(simd, numbers);
        }
        let [origin, inverse, across, up] = vectors;
        Self { origin, inverse, shear: [across, up] }
    }

    /// Pushes the slots that any ray crosses, from the octant that `last_slot` names, and gives the new depth.
    #[inline(always)]
    fn cross(
        &self,
        node: &Node,
        [near, far]: [f32x8<S>; 2],
        last_slot: u32,
        stack: &mut Stack,
        mut depth: usize,
    ) -> usize {
        let (simd, corner, cell) = (near.simd, node.corner().to_array(), node.cell());
        let (mut offsets, mut sides) = (self.origin, [[[0.0; 8]; 2]; 3]);
        for axis in 0..3 {
            let bytes = u32x8::block_splat(node.planes[axis].0.simd_into(simd));
            offsets[axis] = f32x8::splat(simd, corner[axis]) - self.origin[axis];
            let size = cell.to_array()[axis];
            sides[axis] = [(lines(bytes, 0) * size).to_array(), (lines(bytes, 1) * size).to_array()];
        }
        let slack =
            (offsets[0].abs().max(offsets[1].abs()).max(offsets[2].abs()) + 255.0 * magnitude(cell)) * SLACK;
        let (mut lows, mut highs) = (offsets, offsets);
        for axis in 0..3 {
            lows[axis] = (offsets[axis] - slack) * self.inverse[axis];
            highs[axis] = (offsets[axis] + slack) * self.inverse[axis];
        }
        for turn in 0..8 {
            let (slot, mut entries, mut exits) = ((turn ^ last_slot) % 8, near, far);
            for axis in 0..3 {
                let low = self.inverse[axis].mul_add(sides[axis][0][slot as usize], lows[axis]);
                let high = self.inverse[axis].mul_add(sides[axis][1][slot as usize], highs[axis]);
                (entries, exits) = (entries.max(low.min(high)), exits.min(low.max(high)));
            }
            let crosses = entries.simd_le(exits);
            if crosses.any_true() && node.links.contents.0 & Contents::of_slot(slot) != 0 {
                let leaf = node.links.primitives(slot);
                stack[depth] = Crossed {
                    entries: crosses.select(entries, f32x8::splat(simd, f32::NAN)).to_array(),
                    first: if leaf.is_empty() { node.links.node(slot) } else { leaf.start },
                    primitives: leaf.len() as u32,
                };
                depth += 1;
            }
        }
        depth
    }

    /// A bit for each ray that may hit a primitive.
    #[inline(always)]
    fn may_hit(&self, record: &Record) -> u64 {
        if record.kind() != kind::TRIANGLE {
            return u64::MAX;
        }
        let mut corners = [self.origin; 3];
        for (corner, point) in corners.iter_mut().zip(record.points()) {
            for (part, coordinate) in corner.iter_mut().zip(point.to_array()) {
                *part = f32x8::splat(part.simd, coordinate) - *part;
            }
        }
        let [p, q, r] = areas(self.shear, corners);
        (p.min(q).min(r).simd_ge(0.0) | p.max(q).max(r).simd_le(0.0)).to_bitmask()
    }
}

impl Trace<'_> {
    #[inline(always)]
    pub(super) fn trace_packet<const ALL: bool, S: Simd>(
        &self,
        simd: S,
        places: [u32; 8],
        unit: f32,
        stack: &mut Stack,
    ) {
        let mut outside = [Local::new(Ray::VOID.origin, Ray::VOID.direction, unit, 0); 8];
        let (mut nears, mut fars, mut best) =
            ([0.0; 8], [0.0; 8], [Best { hit: Hit::miss(0.0), instance: 0 }; 8]);
        for lane in 0..8 {
            let Ray { origin, near, direction, far } = self.rays.get(places[lane] as usize);
            outside[lane] = Local::new(origin, direction, unit, 0);
            (nears[lane], fars[lane], best[lane].hit.distance) = (near, far, far);
        }
        let (mut rays, mut packet) = (outside, Packet::new(simd, &outside));
        let (near, mut far) = (f32x8::load_array(simd, nears), f32x8::load_array(simd, fars));
        let (mut depth, mut floor) = (1, usize::MAX);
        stack[0] = Crossed { entries: nears, first: 0, primitives: 0 };
        while depth > 0 {
            if ALL && depth == floor {
                (rays, packet, floor) = (outside, Packet::new(simd, &outside), usize::MAX);
            }
            depth -= 1;
            let Crossed { entries, first, primitives } = stack[depth];
            let live = f32x8::load_array(simd, entries).simd_le(far).to_bitmask();
            if live == 0 {
                continue;
            }
            if primitives == 0 {
                let mut node = self.nodes.get(first as usize);
                if ALL && node.is_portal() {
                    for ray in &mut rays {
                        *ray = ray.through(&node);
                    }
                    (packet, floor, node) =
                        (Packet::new(simd, &rays), depth, self.nodes.get(node.links.first_node as usize));
                }
                depth = packet.cross(&node, [near, far], rays[4].slabs.last_slot(), stack, depth);
            }
            for position in first..first + primitives {
                for lane in lanes(live & packet.may_hit(&self.records.get(position as usize)) & 255) {
                    let is_done = self.test::<ALL>(position, &rays[lane], nears[lane], &mut best[lane]);
                    let distance = if is_done { -1.0 } else { best[lane].hit.distance };
                    let is_lane = u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]).simd_eq(lane as u32);
                    far = is_lane.select(far.min(distance), far);
                }
            }
        }
        for (place, best) in places.into_iter().zip(best) {
            self.finish(place, best);
        }
    }
}
