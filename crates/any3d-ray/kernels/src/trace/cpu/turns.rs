//! 64 rays in turns, a step at a time.
//!
//! A lone ray waits for each of its steps, and for the branch that it then mispredicts. Here steps of one kind run in
//! a row for different rays, and what comes next is a bit in a mask, so the processor overlaps them and their loads.

use core::hint::select_unpredictable;
use core::mem::take;

use any3d_device::math::fast_max;
use bytemuck::Zeroable;
use fearless_simd::Simd;

use super::lanes;
use super::slots::{Keys, SlotRay};
use crate::hit::triangle::areas;
use crate::node::{LEAF, Links, rank};
use crate::ray::{Hit, Ray};
use crate::record::{Record, kind};
use crate::trace::{Best, Local, MAX_LEVELS, Trace};

const RAYS: usize = u64::BITS as usize;

const LEVELS: usize = 2 * MAX_LEVELS;

/// A ray on its way.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Walker {
    slots: SlotRay,
    ray: Local,
    near: f32,
    best: Best,
    place: u32,
    /// Its next node, or the position of its next primitive.
    next: u32,
    /// A bit for that primitive, and one for each that follows in its slot.
    primitives: u32,
    /// The number of its levels.
    depth: u32,
    /// The depth at which it entered an instance.
    floor: u32,
}

/// A node that has slots left for a ray.
#[derive(Clone, Copy)]
struct Level {
    keys: Keys,
    links: Links,
}

/// A bit for each ray.
#[derive(Default)]
struct Masks {
    /// Those whose next step is a node.
    at_node: u64,
    /// Those whose next step is a primitive.
    at_primitive: u64,
}

impl Walker {
    #[inline(always)]
    fn new(place: u32, Ray { origin, near, direction, far }: Ray, unit: f32) -> Self {
        let (ray, best) = (Local::new(origin, direction, unit, 0), Best { hit: Hit::miss(far), instance: 0 });
        let slots = SlotRay::new(ray.slabs);
        Self { slots, ray, near, best, place, next: 0, primitives: 0, depth: 0, floor: u32::MAX }
    }

    #[inline(always)]
    fn change_space(&mut self, ray: Local, floor: u32) {
        (self.slots, self.ray, self.floor) = (SlotRay::new(ray.slabs), ray, floor);
    }

    /// Heads for the nearest slot of the level above its others, and keeps that level if another slot may matter.
    #[inline(always)]
    fn enter(&mut self, simd: impl Simd, Level { keys, links }: &mut Level, lane: usize, masks: &mut Masks) {
        let (links, (slot, is_live, has_more)) = (*links, keys.take_nearest(simd, self.best.hit.distance));
        let contents = select_unpredictable(is_live, links.contents.0, 0);
        let (has_node, primitives) = (contents >> 24 >> slot & 1, contents >> (LEAF * slot) & 7);
        let first_primitive = links.first_primitive + rank(links.contents.0, LEAF * slot);
        self.next = select_unpredictable(has_node != 0, links.node(slot), first_primitive);
        (self.primitives, self.depth) = (primitives, self.depth + has_more as u32);
        masks.at_node |= (has_node as u64) << lane;
        masks.at_primitive |= ((primitives & 1) as u64) << lane;
    }

    /// Rules out most triangles without a branch.
    #[inline(always)]
    fn may_hit(&self, record: &Record) -> bool {
        let corners = record.points().map(|corner| (corner - self.ray.slabs.origin).to_array());
        let [p, q, r] = areas(self.ray.shear.rows(), corners);
        let agree = (fast_max(fast_max(p, q), r) <= 0.0) | (fast_max(fast_max(-p, -q), -r) <= 0.0);
        agree | (record.kind() != kind::TRIANGLE)
    }
}

impl Trace<'_> {
    /// Traces the rays at some places.
    #[inline(always)]
    pub(super) fn trace_in_turns<const ALL: bool>(&self, simd: impl Simd, mut places: &[u32], unit: f32) {
        let mut walkers = [Walker::new(0, Ray::VOID, unit); RAYS];
        let mut levels = [[Level { keys: Keys::default(), links: Links::zeroed() }; RAYS]; LEVELS];
        let (mut masks, mut busy) = (Masks::default(), 0u64);
        while busy != 0 || !places.is_empty() {
            while busy != u64::MAX
                && let Some(&place) = places.split_off_first()
            {
                let lane = busy.trailing_ones() as usize % RAYS;
                walkers[lane] = Walker::new(place, self.rays.get(place as usize), unit);
                (busy, masks.at_node) = (busy | 1 << lane, masks.at_node | 1 << lane);
            }
            // Short loops overlap better than one long one.
            for lane in lanes(masks.at_node) {
                self.face_node::<ALL>(simd, &mut walkers[lane]);
            }
            for lane in lanes(take(&mut masks.at_node)) {
                let walker = &mut walkers[lane];
                let (node, level) = (self.nodes.get(walker.next as usize), walker.depth as usize % LEVELS);
                let keys = walker.slots.cross(simd, &node, walker.near, walker.best.hit.distance);
                levels[level][lane] = Level { keys, links: node.links };
                walker.enter(simd, &mut levels[level][lane], lane, &mut masks);
            }
            self.test_primitives::<ALL>(&mut walkers, &mut masks.at_primitive);

            let (stuck, mut done) = (busy & !masks.at_node & !masks.at_primitive, 0);
            for lane in lanes(stuck) {
                done |= ((walkers[lane].depth == 0) as u64) << lane;
            }
            for lane in lanes(done) {
                self.finish(walkers[lane].place, walkers[lane].best);
            }
            for lane in lanes(stuck & !done) {
                let walker = &mut walkers[lane];
                if ALL && walker.depth == walker.floor {
                    let Ray { origin, direction, .. } = self.rays.get(walker.place as usize);
                    walker.change_space(Local::new(origin, direction, unit, 0), u32::MAX);
                }
                walker.depth -= 1;
                walker.enter(simd, &mut levels[walker.depth as usize % LEVELS][lane], lane, &mut masks);
            }
            busy &= !done;
        }
    }

    #[inline(always)]
    fn face_node<const ALL: bool>(&self, simd: impl Simd, walker: &mut Walker) {
        let node = self.nodes.get(walker.next as usize);
        if ALL && node.is_portal() {
            walker.change_space(walker.ray.through(&node), walker.depth);
            walker.next = node.links.first_node;
        }
        walker.slots.face(simd, &self.nodes.get(walker.next as usize));
    }

    /// Tests one primitive for each ray that waits for it.
    #[inline(always)]
    fn test_primitives<const ALL: bool>(&self, walkers: &mut [Walker; RAYS], waiting: &mut u64) {
        let mut candidates = 0;
        for lane in lanes(take(waiting)) {
            let walker = &mut walkers[lane];
            candidates |= (walker.may_hit(&self.records.get(walker.next as usize)) as u64) << lane;
            (walker.next, walker.primitives) = (walker.next + 1, walker.primitives >> 1);
            *waiting |= ((walker.primitives & 1) as u64) << lane;
        }
        for lane in lanes(candidates) {
            let walker = &mut walkers[lane];
            if self.test::<ALL>(walker.next - 1, &walker.ray, walker.near, &mut walker.best) {
                (walker.depth, *waiting) = (0, *waiting & !(1 << lane));
            }
        }
    }
}
