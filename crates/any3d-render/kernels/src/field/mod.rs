//! Scalar fields, as media and as isosurfaces. Each instance of one gets a launch of its own after the traversal, which
//! shortens the hits that it comes before. Media that overlap so add up, as they should.

pub mod amr;
pub mod cells;
pub mod coarse;
pub mod isosurface;
pub mod medium;
pub mod regular;
pub mod sparse;

use any3d_device::linear::{Mat3, Vec3};
use any3d_device::{Argument, In, Out, arguments};
use any3d_ray_kernels::ray::{Hit, Ray, Segments};

/// A kind of field.
pub trait Field: Argument {
    /// The value at a point in the field's own coordinates, or NaN where it has none.
    fn value(&self, point: Vec3) -> f32;
}

arguments! {
    /// Rays on their way through one instance of a field.
    pub struct Passage<'a> {
        /// Which places count.
        pub segments: Segments<'a>,
        /// The input.
        pub rays: In<'a, Ray>,
        /// From the world to the field's coordinates, after `translation` is taken off.
        pub inverse: Mat3,
        /// Where the field's origin lies.
        pub translation: Vec3,
        /// The field's coarse grid.
        pub grid: coarse::Grid,
        /// Whether nothing has written the hits yet.
        pub is_first: bool,
        /// Whether any hit will do.
        pub takes_any: bool,
        /// The record of a new hit.
        pub record: u32,
        /// Its instance.
        pub instance: u32,
        /// The input and the result.
        pub hits: Out<'a, Hit>,
        /// The result, unless it is empty.
        pub instances: Out<'a, u32>,
    }
}

impl Passage<'_> {
    /// Has `find` look for a hit on the part of a ray from `near` on that lies in the field, in the field's coordinates.
    #[inline(always)]
    fn shorten(
        &self,
        place: usize,
        ray: &Ray,
        near: f32,
        find: impl FnOnce(coarse::March) -> Option<(f32, f32, f32)>,
    ) {
        let mut hit = if self.is_first { Hit::miss(ray.far) } else { self.hits.get(place) };
        if self.takes_any && hit.record != Hit::MISS {
            return;
        }
        let (origin, direction) =
            (self.inverse * (ray.origin - self.translation), self.inverse * ray.direction);
        let (start, march) = self.grid.enter(origin, direction, near, hit.distance);
        let found = if march.length > 0.0 { find(march) } else { None };
        if let Some((distance, u, v)) = found {
            hit = Hit { distance: start + distance, u, v, record: self.record };
            if !self.instances.is_empty() {
                self.instances.set(place, self.instance);
            }
        }
        if self.is_first || found.is_some() {
            self.hits.set(place, hit);
        }
    }
}
