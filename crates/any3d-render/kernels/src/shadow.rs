//! What becomes of rays at surfaces that are not opaque, and of the light of shadow rays.

use any3d_device::linear::Vec3;
use any3d_device::math::min;
use any3d_device::{In, MapKernel, Out, Random, arguments, entry_point};
use any3d_ray_kernels::aabb::magnitude;
use any3d_ray_kernels::ray::{Hit, Ray, Segments};
use bytemuck::{Pod, Zeroable};

use crate::batch::Gathered;
use crate::sampler;
use crate::surface::Described;
use crate::tables::{ISOSURFACE, Tables, is_surface};

/// Light that a path gets if a ray is free.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Promise {
    /// The radiance.
    pub light: Vec3,
    /// The path.
    pub path: u32,
}

impl Promise {
    /// Adds the light, dimmed to a limit. A path has one ray in a launch, so nothing else writes there.
    #[inline(always)]
    pub fn keep(self, gathered: Out<Gathered>, limit: f32) {
        let peak = magnitude(self.light);
        if self.light.is_finite() && peak > 0.0 {
            let before = gathered.get(self.path as usize);
            let share = if peak > limit { min(limit / peak, 1.0) } else { 1.0 };
            gathered.set(
                self.path as usize,
                Gathered { color: before.color.plus_scaled(self.light, share), ..before },
            );
        }
    }
}

arguments! {
    /// Moves the start of each ray past its hit, by the chance that the surface lets it through, and settles the others.
    pub struct PassThrough<'a> {
        /// The scene.
        pub tables: Tables<'a>,
        /// Which places count.
        pub segments: Segments<'a>,
        /// The input.
        pub hits: In<'a, Hit>,
        /// The input.
        pub described: Described<'a>,
        /// Differs for each launch of a frame.
        pub seed: Random,
        /// The input and the result.
        pub rays: Out<'a, Ray>,
        /// Is set if any ray goes on.
        pub goes_on: Out<'a, u32>,
    }
}

impl MapKernel for PassThrough<'_> {
    #[inline(always)]
    fn run(&self, place: usize) {
        if !self.segments.holds(place as u32) {
            return;
        }
        let (ray, hit, mut near) = (self.rays.get(place), self.hits.get(place), Ray::SETTLED);
        if ray.near == Ray::SETTLED {
            return;
        }
        if is_surface(hit) {
            let (point, look) = self.described.get(&self.tables, place);
            if sampler::along(&ray, self.seed).at(hit.distance.to_bits()).uniform() >= look.opacity {
                near = f32::from_bits(hit.distance.to_bits() + 1)
                    + if hit.record >= ISOSURFACE { point.lift } else { 0.0 };
                self.goes_on.atomic(0).store(1);
            }
        }
        self.rays.set(place, Ray { near, ..ray });
    }
}

arguments! {
    /// Adds the light of each shadow ray that hit nothing.
    pub struct KeepPromises<'a> {
        /// The scene.
        pub tables: Tables<'a>,
        /// Which places count.
        pub segments: Segments<'a>,
        /// The input.
        pub rays: In<'a, Ray>,
        /// The input.
        pub hits: In<'a, Hit>,
        /// The input.
        pub promises: In<'a, Promise>,
        /// The emitting primitives that they aim at, unless the scene has none.
        pub targets: In<'a, Hit>,
        /// The points of those.
        pub described: Described<'a>,
        /// The most radiance that one may add.
        pub limit: f32,
        /// For each path.
        pub gathered: Out<'a, Gathered>,
    }
}

impl MapKernel for KeepPromises<'_> {
    #[inline(always)]
    fn run(&self, place: usize) {
        if !self.segments.holds(place as u32) || self.hits.get(place).record != Hit::MISS {
            return;
        }
        let mut promise = self.promises.get(place);
        if !self.targets.is_empty() && is_surface(self.targets.get(place)) {
            let (point, look) = self.described.get(&self.tables, place);
            promise.light =
                promise.light.times(point.emission(&look, self.rays.get(place).direction)) * look.opacity;
        }
        promise.keep(self.gathered, self.limit);
    }
}

entry_point!(map pass_through: PassThrough<'_>);
entry_point!(map keep_promises: KeepPromises<'_>);
