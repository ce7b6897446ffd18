//! What lies where a ray ends on a surface.

pub mod attribute;
pub mod place;
pub mod texture;

use any3d_device::linear::Vec3;
use any3d_device::{In, MapKernel, Out, arguments, entry_point};
use any3d_ray_kernels::ray::{Hit, Ray, Segments};
use bytemuck::{Pod, Zeroable};
use place::Place;

use crate::scattering::{Look, flag};
use crate::tables::{Tables, is_surface};

/// A point of a surface.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Point {
    /// Where it is.
    pub position: Vec3,
    /// How far from the surface a ray must start so as not to hit it.
    pub lift: f32,
    /// Of the shape, toward its front.
    pub normal: Vec3,
    /// The density, per area, with which a light sample draws the point.
    pub density: f32,
    /// Of the shading.
    pub shading: Vec3,
    /// The number of its surface if that looks the same everywhere, and else [`Self::OWN_LOOK`].
    pub look: u32,
}

impl Point {
    /// See [`Self::look`].
    pub const OWN_LOOK: u32 = u32::MAX;

    /// The radiance that it gives back along a ray.
    #[inline(always)]
    pub fn emission(&self, look: &Look, direction: Vec3) -> Vec3 {
        if look.flags & flag::ONE_SIDED != 0 && self.normal.dot(direction) > 0.0 {
            Vec3::ZERO
        } else {
            look.emission
        }
    }
}

arguments! {
    /// Rays with their hits.
    pub struct Ends<'a> {
        /// Which places count.
        pub segments: Segments<'a>,
        /// For each place.
        pub rays: In<'a, Ray>,
        /// For each place.
        pub hits: In<'a, Hit>,
        /// For each place. If this is empty, there is only one instance.
        pub instances: In<'a, u32>,
    }
}

impl Ends<'_> {
    /// The instance of a hit.
    #[inline(always)]
    pub fn instance(&self, place: usize) -> usize {
        if self.instances.is_empty() { 0 } else { self.instances.get(place) as usize }
    }
}

arguments! {
    /// What [`Describe`] wrote.
    pub struct Described<'a> {
        /// For each ray that ends on a surface.
        pub points: In<'a, Point>,
        /// For each of those with a look of its own.
        pub looks: In<'a, Look>,
    }
}

impl Described<'_> {
    /// The point and the look at a place.
    #[inline(always)]
    pub fn get(&self, tables: &Tables, place: usize) -> (Point, Look) {
        let point = self.points.get(place);
        let look = match point.look {
            Point::OWN_LOOK => self.looks.get(place),
            surface => tables.looks.get(surface as usize),
        };
        (point, look)
    }
}

arguments! {
    /// Writes the point of each ray that ends on a surface. Only this kernel reads textures.
    pub struct Describe<'a> {
        /// The scene.
        pub tables: Tables<'a>,
        /// The input.
        pub ends: Ends<'a>,
        /// Whether settled rays have theirs already.
        pub skips_settled: bool,
        /// A result.
        pub points: Out<'a, Point>,
        /// A result.
        pub looks: Out<'a, Look>,
    }
}

impl MapKernel for Describe<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        if !self.ends.segments.holds(index as u32) {
            return;
        }
        let (hit, ray, tables) = (self.ends.hits.get(index), self.ends.rays.get(index), &self.tables);
        if !is_surface(hit) || self.skips_settled && ray.near == Ray::SETTLED {
            return;
        }
        let instance = self.ends.instance(index);
        let (place, mut point) = Place::new(tables, &tables.instances.get(instance), &ray, hit);
        let surface = tables.surfaces.get(place.surface as usize);
        if surface.steps[0] < surface.steps[1] {
            let look;
            (look, point.shading) = attribute::run_steps(tables, instance, &surface, &place, &point);
            self.looks.set(index, look);
            point.look = Point::OWN_LOOK;
        }
        self.points.set(index, point);
    }
}

entry_point!(map describe: Describe<'_>);
