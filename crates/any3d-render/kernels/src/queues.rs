//! The two queues that a vertex sends rays into.

use any3d_device::{Lane, Out, arguments};
use any3d_ray_kernels::ray::{Hit, Ray};

use crate::batch::Carried;
use crate::shadow::Promise;

arguments! {
    /// Where the shadow rays go.
    pub struct Shadows<'a> {
        /// For each segment.
        pub lens: Out<'a, u32>,
        /// For each place.
        pub rays: Out<'a, Ray>,
        /// For each place.
        pub promises: Out<'a, Promise>,
        /// For each place the emitting primitive that it aims at, unless the scene has none.
        pub targets: Out<'a, Hit>,
        /// The instances of those, unless there is only one.
        pub instances: Out<'a, u32>,
    }
}

arguments! {
    /// Where the next rays go.
    pub struct Onward<'a> {
        /// For each segment.
        pub lens: Out<'a, u32>,
        /// For each place.
        pub rays: Out<'a, Ray>,
        /// For each place.
        pub carried: Out<'a, Carried>,
        /// For each place.
        pub paths: Out<'a, u32>,
    }
}

impl Shadows<'_> {
    /// Writes one.
    #[inline(always)]
    pub fn send(&self, place: usize, ray: Ray, promise: Promise, target: Hit, instance: u32) {
        self.rays.set(place, ray);
        self.promises.set(place, promise);
        if !self.targets.is_empty() {
            self.targets.set(place, Hit { distance: ray.far, ..target });
        }
        if !self.instances.is_empty() {
            self.instances.set(place, instance);
        }
    }
}

/// Gives each lane that wants one the next place of a segment.
#[inline(always)]
pub fn claim(lane: &impl Lane, next: &mut u32, wants: bool) -> usize {
    let (wanting, first) = (lane.ballot(wants), *next);
    *next += wanting.count_ones();
    (first + (wanting & !(u64::MAX << lane.index_in_wave())).count_ones()) as usize
}
