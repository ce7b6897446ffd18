//! One ray at a time, with a node's eight boxes in one vector and its children sorted by distance.

use super::{Best, Local, MAX_LEVELS, Trace};
use crate::node::{LEAF, rank};
use crate::ray::{Hit, Ray};

/// Each level of two trees may leave seven children. An entry has the bits of a distance above a node's index.
type Stack = [u64; 2 * 8 * MAX_LEVELS];

impl Trace<'_> {
    #[inline(always)]
    pub(super) fn run_segment<const ALL: bool>(&self, segment: u32) {
        let (mut stack, unit) = ([0; _], self.nodes.get(0).unit());
        for place in self.segments.taken(segment) {
            let ray = self.rays.get(place as usize);
            if ray.near != Ray::SETTLED {
                self.finish(place, self.walk::<ALL>(ray, unit, &mut stack));
            }
        }
    }

    #[inline(always)]
    fn walk<const ALL: bool>(
        &self,
        Ray { origin, near, direction, far }: Ray,
        unit: f32,
        stack: &mut Stack,
    ) -> Best {
        let outside = Local::new(origin, direction, unit, 0);
        let mut best = Best { hit: Hit::miss(far), instance: 0 };
        let (mut ray, mut index, mut depth, mut floor) = (outside, 0, 0, usize::MAX);
        loop {
            let node = self.nodes.get(index as usize);
            if ALL && node.is_portal() {
                (ray, index, floor) = (ray.through(&node), node.links.first_node, depth);
                continue;
            }
            let ((crossed, entries), links) = (node.cross(&ray.slabs, near, best.hit.distance), node.links);
            let (mut primitives, mut nodes) = (crossed.primitives(), crossed.nodes());
            while primitives != 0 {
                let bit = primitives.trailing_zeros();
                primitives &= primitives - 1;
                let position = links.first_primitive + rank(links.contents.0, bit);
                if entries[(bit / LEAF % 8) as usize] <= best.hit.distance.to_bits() as i32
                    && self.test::<ALL>(position, &ray, near, &mut best)
                {
                    return best;
                }
            }
            if nodes.is_power_of_two() {
                index = links.node(nodes.trailing_zeros());
                continue;
            }
            let bottom = depth;
            while nodes != 0 {
                let slot = nodes.trailing_zeros() % 8;
                nodes &= nodes - 1;
                let (entry, mut place) =
                    ((entries[slot as usize] as u64) << 32 | links.node(slot) as u64, depth);
                while place > bottom && stack[place - 1] < entry {
                    (stack[place], place) = (stack[place - 1], place - 1);
                }
                (stack[place], depth) = (entry, depth + 1);
            }
            loop {
                if ALL && depth == floor {
                    (ray, floor) = (outside, usize::MAX);
                }
                if depth == 0 {
                    return best;
                }
                depth -= 1;
                if (stack[depth] >> 32) as u32 <= best.hit.distance.to_bits() {
                    index = stack[depth] as u32;
                    break;
                }
            }
        }
    }
}
