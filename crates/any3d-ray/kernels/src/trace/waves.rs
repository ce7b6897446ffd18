//! Each wave stays until the queue is empty, and gives new rays to its idle lanes once there are enough of them.
//!
//! A turn of its loop visits a node in each lane, and then tests primitives for as long as enough lanes have some.
//! A stack entry holds all that is left of one node's children, so the stack is no deeper than the tree.

use any3d_device::{Lane, Shared, SharedMemory};

use super::{Best, Local, Trace};
use crate::node::rank;
use crate::ray::{Hit, Ray};

/// The number of lanes in a group.
pub const LANES: u32 = 128;

/// The number of a lane's newest stack entries that lie in shared memory.
pub const SHORT_STACK: u32 = 8;

const IDLE: u32 = u32::MAX;
const OUTSIDE: u32 = u32::MAX;

/// Moves each of eight bits to its place XOR `slot`.
#[inline(always)]
fn reorder(mut bits: u32, slot: u32) -> u32 {
    for (step, lower) in [(1, 0x55), (2, 0x33), (4, 0x0f)].iter() {
        let shift = slot & step;
        bits = (bits & lower) << shift | (bits & !lower) >> shift;
    }
    bits
}

/// A row of nodes or of primitives, some of which are still to be tested.
#[derive(Clone, Copy, Default)]
struct Row {
    first: u32,
    /// The bits of all that the row holds.
    present: u32,
    /// Those to test. For nodes they are reordered, so that the highest is the nearest.
    pending: u32,
}

impl Row {
    /// Takes the highest pending bit, and gives the index of what it stands for.
    #[inline(always)]
    fn take(&mut self, order: u32) -> u32 {
        let bit = 31 - self.pending.leading_zeros();
        self.pending ^= 1 << bit;
        self.first + rank(self.present, bit ^ order)
    }
}

/// One lane's stack.
struct Stack<'a> {
    newest: Shared<'a, u64>,
    lane: u32,
    lane_in_launch: u32,
    depth: u32,
}

impl Stack<'_> {
    #[inline(always)]
    fn places(&self, trace: &Trace) -> (u32, Option<usize>) {
        let spill =
            self.depth.checked_sub(SHORT_STACK).map(|level| level * trace.lanes + self.lane_in_launch);
        (self.depth % SHORT_STACK * LANES + self.lane, spill.map(|spill| spill as usize))
    }

    #[inline(always)]
    fn push(&mut self, trace: &Trace, row: Row) {
        let (place, spill) = self.places(trace);
        if let Some(spill) = spill {
            trace.spills.set(spill, self.newest.get(place));
        }
        self.newest.set(place, ((row.present << 8 | row.pending) as u64) << 32 | row.first as u64);
        self.depth += 1;
    }

    #[inline(always)]
    fn pop(&mut self, trace: &Trace) -> Row {
        self.depth -= 1;
        let (place, spill) = self.places(trace);
        let entry = self.newest.get(place);
        if let Some(spill) = spill {
            self.newest.set(place, trace.spills.get(spill));
        }
        Row { first: entry as u32, present: (entry >> 40) as u32, pending: (entry >> 32) as u32 & 0xff }
    }
}

/// One lane's ray on its way.
struct Walk {
    place: u32,
    ray: Local,
    near: f32,
    last_slot: u32,
    best: Best,
    nodes: Row,
    primitives: Row,
    /// The stack's depth when the ray entered its instance.
    floor: u32,
}

impl Walk {
    #[inline(always)]
    fn new(place: u32, ray: Ray, unit: f32) -> Self {
        let mut walk = Self {
            place: if ray.near == Ray::SETTLED { IDLE } else { place },
            ray: Local::new(ray.origin, ray.direction, unit, 0),
            near: ray.near,
            last_slot: 0,
            best: Best { hit: Hit::miss(ray.far), instance: 0 },
            nodes: Row::default(),
            primitives: Row::default(),
            floor: OUTSIDE,
        };
        walk.start_at(0);
        walk
    }

    #[inline(always)]
    fn start_at(&mut self, root: u32) {
        self.last_slot = self.ray.slabs.last_slot();
        self.nodes = Row { first: root, present: 0, pending: 1 };
    }

    /// Tests the next node, of which there must be one.
    #[inline(always)]
    fn visit<const ALL: bool>(&mut self, trace: &Trace, stack: &mut Stack, unit: f32) {
        if self.nodes.pending == 0 {
            if ALL && stack.depth == self.floor {
                let ray = trace.rays.get(self.place as usize);
                (self.ray, self.floor) = (Local::new(ray.origin, ray.direction, unit, 0), OUTSIDE);
                self.last_slot = self.ray.slabs.last_slot();
            }
            self.nodes = stack.pop(trace);
        }
        let node = trace.nodes.get(self.nodes.take(self.last_slot) as usize);
        if self.nodes.pending != 0 {
            stack.push(trace, self.nodes);
        }
        if ALL && node.is_portal() {
            (self.ray, self.floor) = (self.ray.through(&node), stack.depth);
            return self.start_at(node.links.first_node);
        }
        let (crossed, links) = (node.cross(&self.ray.slabs, self.near, self.best.hit.distance), node.links);
        let pending = reorder(crossed.nodes(), self.last_slot);
        self.nodes = Row { first: links.first_node, present: links.contents.nodes(), pending };
        self.primitives =
            Row { first: links.first_primitive, present: links.contents.0, pending: crossed.primitives() };
    }
}

impl Trace<'_> {
    /// The places of the next segment that has rays, or none once all are taken.
    #[inline(always)]
    fn next_segment(&self, lane: &impl Lane) -> core::ops::Range<u32> {
        loop {
            let ticket =
                lane.uniform(if lane.index_in_wave() == 0 { self.ticket.atomic(0).add(1) } else { 0 });
            if ticket >= self.segments.count() {
                return 0..0;
            }
            let places = self.segments.taken(ticket);
            if !places.is_empty() {
                return places;
            }
        }
    }

    #[inline(always)]
    pub(super) fn run_wave<const ALL: bool>(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let (width, unit) = (lane.wave_width(), self.nodes.get(0).unit());
        let lane_in_launch = lane.group() as u32 * LANES + lane.index();
        let mut stack =
            Stack { newest: shared.take(LANES * SHORT_STACK), lane: lane.index(), lane_in_launch, depth: 0 };
        let (mut walk, mut fresh) = (Walk::new(IDLE, Ray::VOID, unit), self.next_segment(lane));
        loop {
            let idle = lane.ballot(walk.place == IDLE);
            if fresh.is_empty() {
                if idle.count_ones() == width {
                    return;
                }
            } else if idle.count_ones() >= width * 3 / 8 {
                let place = fresh.start + (idle & !(u64::MAX << lane.index_in_wave())).count_ones();
                if walk.place == IDLE && place < fresh.end {
                    (walk, stack.depth) = (Walk::new(place, self.rays.get(place as usize), unit), 0);
                }
                fresh.start += idle.count_ones();
                if fresh.is_empty() {
                    fresh = self.next_segment(lane);
                }
            }
            if walk.place != IDLE && walk.primitives.pending == 0 {
                walk.visit::<ALL>(self, &mut stack, unit);
            }
            loop {
                if walk.primitives.pending != 0
                    && self.test::<ALL>(walk.primitives.take(0), &walk.ray, walk.near, &mut walk.best)
                {
                    (walk.primitives.pending, walk.nodes.pending, stack.depth) = (0, 0, 0);
                }
                if lane.ballot(walk.primitives.pending != 0).count_ones() < width / 4 {
                    break;
                }
            }
            if walk.place != IDLE && walk.primitives.pending | walk.nodes.pending | stack.depth == 0 {
                self.finish(walk.place, walk.best);
                walk.place = IDLE;
            }
        }
    }
}
