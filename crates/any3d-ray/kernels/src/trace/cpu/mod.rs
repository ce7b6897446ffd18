//! The CPU's schedule. Eight rays that run side by side make a [`packet`], and the others take [`turns`].

mod packet;
mod slots;
mod turns;

use fearless_simd::{Level, Simd, dispatch};

use super::{CPU_SEGMENTS, Trace};
use crate::aabb::magnitude;
use crate::ray::Ray;

/// The rays of a packet differ by less than this, in direction and in their origins' share of the scene.
const SPREAD: f32 = 1.0 / 16.0;

/// The most rays that are set aside for taking turns.
const STRAYS: usize = 1024;

/// The numbers of the bits that are set.
#[inline(always)]
fn lanes(mut mask: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

impl Trace<'_> {
    pub(super) fn run_on_cpu<const ALL: bool>(self, group: u32) {
        dispatch!(Level::new(), simd => self.run_segments::<ALL>(simd, group));
    }

    #[inline(always)]
    fn run_segments<const ALL: bool>(self, simd: impl Simd, group: u32) {
        let root = self.nodes.get(0);
        let (unit, reach) = (root.unit(), SPREAD * 255.0 * magnitude(root.cell()));
        let mut segments = group * CPU_SEGMENTS..self.segments.count().min((group + 1) * CPU_SEGMENTS);
        let (mut places, mut strays, mut stack) = (0..0, [0; STRAYS], packet::empty_stack());
        while !(places.is_empty() && segments.is_empty()) {
            let (mut len, mut gathered) = (0, 0);
            while len < STRAYS {
                let Some(place) = places.next() else {
                    let Some(segment) = segments.next() else { break };
                    places = self.segments.taken(segment);
                    continue;
                };
                strays[len] = place;
                let is_open = (self.rays.get(place as usize).near != Ray::SETTLED) as usize;
                (len, gathered) = (len + is_open, gathered + is_open);
                if gathered == 8
                    && let Some(&eight) = strays[..len].last_chunk()
                {
                    gathered = 0;
                    if self.are_side_by_side(eight, reach) {
                        self.trace_packet::<ALL, _>(simd, eight, unit, &mut stack);
                        len -= 8;
                    }
                }
            }
            if len > 0 {
                self.trace_in_turns::<ALL>(simd, &strays[..len], unit);
            }
        }
    }

    /// A guess from three of the rays. A wrong one costs time alone.
    #[inline(always)]
    fn are_side_by_side(&self, places: [u32; 8], reach: f32) -> bool {
        let [first, middle, last] = [0, 4, 7].map(|lane| self.rays.get(places[lane] as usize));
        [first, last].iter().all(|ray| {
            magnitude(ray.direction - middle.direction) <= SPREAD
                && magnitude(ray.origin - middle.origin) <= reach
        })
    }
}
