//! Between a user's arrays and the rays and hits of a traversal.

use any3d_device::linear::Vec3;
use any3d_device::math::max;
use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use crate::aabb::{is_in_range, magnitude, scale_to};
use crate::ray::{Hit, Ray};
use crate::record::Record;

arguments! {
    /// A user's rays. Each list has one element for each ray, or one for all.
    pub struct RayArrays<'a> {
        /// Where they start.
        pub origins: In<'a, Vec3>,
        /// Of any length.
        pub directions: In<'a, Vec3>,
        /// The least distances, in lengths of the direction. Empty means zero.
        pub nears: In<'a, f32>,
        /// The greatest. Empty means infinity.
        pub fars: In<'a, f32>,
    }
}

impl RayArrays<'_> {
    /// A direction, and the power of two that makes it about one unit long, which changes no digit.
    #[inline(always)]
    fn direction(&self, index: usize) -> (Vec3, f32) {
        let direction = self.directions.get(index.min(self.directions.len() - 1));
        (direction, scale_to(magnitude(direction).abs(), 0))
    }
}

arguments! {
    /// Writes the rays from one on. Those with a NaN, an infinity or no direction hit nothing.
    pub struct PackRays<'a> {
        /// The input.
        pub arrays: RayArrays<'a>,
        /// The first to take.
        pub first: usize,
        /// The result.
        pub rays: Out<'a, Ray>,
    }
}

impl MapKernel for PackRays<'_> {
    #[inline(always)]
    fn run(&self, place: usize) {
        let (RayArrays { origins, nears, fars, .. }, index) = (self.arrays, self.first + place);
        let (origin, (direction, scale)) =
            (origins.get(index.min(origins.len() - 1)), self.arrays.direction(index));
        let near = if nears.is_empty() { 0.0 } else { nears.get(index.min(nears.len() - 1)) };
        let far = if fars.is_empty() { f32::INFINITY } else { fars.get(index.min(fars.len() - 1)) };
        let ray = Ray {
            origin,
            near: max(0.0, near / scale),
            direction: direction * scale,
            far: far / scale + 0.0,
        };
        let has_range = (near <= far) & (ray.near != Ray::SETTLED);
        let is_valid = is_in_range(origin) & direction.is_finite() & (magnitude(direction) > 0.0) & has_range;
        self.rays.set(place, if is_valid { ray } else { Ray::VOID });
    }
}

arguments! {
    /// Writes the results from one on, each unless it is empty.
    pub struct UnpackHits<'a> {
        /// The rays.
        pub arrays: RayArrays<'a>,
        /// The first of them.
        pub first: usize,
        /// From the traversal.
        pub hits: In<'a, Hit>,
        /// From the traversal.
        pub hit_instances: In<'a, u32>,
        /// The primitives.
        pub records: In<'a, Record>,
        /// Infinite for a miss. If this is empty, so are the next two.
        pub distances: Out<'a, f32>,
        /// -1 for a miss.
        pub faces: Out<'a, i32>,
        /// Zeros for a miss.
        pub barycentrics: Out<'a, [f32; 2]>,
        /// -1 for a miss.
        pub instances: Out<'a, i32>,
        /// One for a hit.
        pub flags: Out<'a, u8>,
    }
}

impl MapKernel for UnpackHits<'_> {
    #[inline(always)]
    fn run(&self, place: usize) {
        let (hit, index) = (self.hits.get(place), self.first + place);
        let is_hit = hit.record != Hit::MISS;
        if !self.distances.is_empty() {
            let distance = if is_hit { hit.distance * self.arrays.direction(index).1 } else { f32::INFINITY };
            self.distances.set(index, distance);
            self.faces
                .set(index, if is_hit { self.records.get(hit.record as usize).rank() as i32 } else { -1 });
            self.barycentrics.set(index, [hit.u, hit.v]);
        }
        if !self.instances.is_empty() {
            self.instances.set(index, if is_hit { self.hit_instances.get(place) as i32 } else { -1 });
        }
        if !self.flags.is_empty() {
            self.flags.set(index, is_hit as u8);
        }
    }
}

entry_point!(map pack_rays: PackRays<'_>);
entry_point!(map unpack_hits: UnpackHits<'_>);
