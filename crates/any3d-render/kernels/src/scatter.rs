//! One vertex of each path: it takes the light that its ray met, and sends a shadow ray and the next ray.
//!
//! A wave takes one segment of the queue, and packs the rays that it sends into the same segment of two others.

use any3d_device::linear::{Mat3, Vec3, vec3};
use any3d_device::math::{fast_max, min};
use any3d_device::{GroupKernel, In, Lane, Out, SharedMemory, SoloLane, arguments, entry_point};
use any3d_ray_kernels::aabb::{is_in_range, magnitude};
use any3d_ray_kernels::ray::{Hit, Ray};
use bytemuck::Zeroable;

use crate::batch::{Batch, Carried, Gathered};
use crate::light::{Drawn, Lights, balance};
use crate::queues::{Onward, Shadows, claim};
use crate::sampler::Sampler;
use crate::scattering::{Look, Scattering, flag};
use crate::shadow::Promise;
use crate::space::{facing, frame_of, xyz};
use crate::surface::place::LIFT;
use crate::surface::{Described, Ends};
use crate::tables::{MEDIUM, Tables, is_surface};

/// The number of segments that a group takes.
pub const SEGMENTS: u32 = 2;

/// The number of bounces before dim paths start to end at random.
const SURE_BOUNCES: u32 = 3;

/// The purposes of a vertex's pairs of numbers.
const CHOICES: u32 = 0;
const LIGHT: u32 = 1;
const DIRECTION: u32 = 2;

arguments! {
    /// See the module.
    pub struct Scatter<'a> {
        /// The scene.
        pub tables: Tables<'a>,
        /// Its lights.
        pub lights: Lights<'a>,
        /// The paths.
        pub batch: Batch,
        /// The number of vertices before this one. If that is zero, each place is its path and carries nothing.
        pub bounce: u32,
        /// Whether no vertex follows.
        pub is_last: bool,
        /// The most radiance that a bounce may add.
        pub limit: f32,
        /// The input.
        pub ends: Ends<'a>,
        /// The input.
        pub described: Described<'a>,
        /// The input.
        pub carried: In<'a, Carried>,
        /// The input.
        pub paths: In<'a, u32>,
        /// For each path.
        pub gathered: Out<'a, Gathered>,
        /// A result.
        pub shadows: Shadows<'a>,
        /// A result.
        pub onward: Onward<'a>,
    }
}

#[derive(Clone, Copy)]
struct Vertex {
    path: u32,
    /// Zero if the path has ended.
    weight: Vec3,
    position: Vec3,
    /// From the surface to where rays start on the side that the path came from. It is zero in a medium.
    lift: Vec3,
    frame: Mat3,
    scattering: Scattering,
}

impl Vertex {
    #[inline(always)]
    fn ended() -> Self {
        let scattering = Scattering { look: Look::zeroed(), back: Vec3::ZERO };
        Self {
            path: 0,
            weight: Vec3::ZERO,
            position: Vec3::ZERO,
            lift: Vec3::ZERO,
            frame: Mat3::ZERO,
            scattering,
        }
    }

    /// As [`Scattering::evaluate`], for a direction of the world. No light passes where the shape and its shading differ.
    #[inline(always)]
    fn evaluate(&self, direction: Vec3, way: Vec3) -> (Vec3, f32) {
        let (share, density) = self.scattering.evaluate(way);
        (if self.lift.dot(direction) * way.z < 0.0 { Vec3::ZERO } else { share.times(self.weight) }, density)
    }

    #[inline(always)]
    fn start(&self, direction: Vec3) -> Vec3 {
        self.position + facing(self.lift, direction)
    }
}

#[inline(always)]
fn is_worth_a_ray(weight: Vec3, ray: &Ray) -> bool {
    weight.is_finite() & (magnitude(weight) > 0.0) & is_in_range(ray.origin) & ray.direction.is_finite()
}

impl Scatter<'_> {
    #[inline(always)]
    fn arrive(&self, place: usize) -> Vertex {
        let (ray, hit, tables) = (self.ends.rays.get(place), self.ends.hits.get(place), &self.tables);
        let (mut vertex, mut density) =
            (Vertex { path: place as u32, weight: vec3(1.0, 1.0, 1.0), ..Vertex::ended() }, None);
        if self.bounce > 0 {
            let carried = self.carried.get(place);
            (vertex.path, vertex.weight, density) =
                (self.paths.get(place), carried.weight, Some(carried.density));
        }
        let (mut light, is_met) = self.lights.meet(tables, &ray, hit, density);
        let (back, mut axis) = (-ray.direction, -ray.direction);
        if is_surface(hit) {
            let (point, mut look) = self.described.get(tables, place);
            let slant = point.normal.dot(back);
            let other = point.density * hit.distance * hit.distance / slant.abs();
            let share =
                density.map_or(1.0, |own| if point.density > 0.0 { balance(own, other) } else { 1.0 });
            light = light.plus_scaled(point.emission(&look, ray.direction), share);
            if slant < 0.0 && look.transmission > 0.0 && look.flags & flag::THIN == 0 {
                look.ior = 1.0 / look.ior;
            }
            let (normal, shading) =
                (facing(point.normal, back), facing(point.shading, facing(point.normal, back)));
            axis = if shading.dot(back) > 0.0 { shading } else { normal };
            (vertex.position, vertex.lift, vertex.scattering.look) =
                (point.position, normal * point.lift, look);
        } else if hit.record != Hit::MISS {
            let medium = tables.media.get((hit.record - MEDIUM) as usize);
            let color = xyz(medium.transfer().look_up(tables.vectors, hit.u));
            let look = Look {
                color: color * medium.albedo,
                flags: flag::MEDIUM,
                roughness: medium.anisotropy,
                ..Look::zeroed()
            };
            (vertex.position, vertex.scattering.look) = (ray.at(hit.distance), look);
            light = light.plus_scaled(color, medium.emission);
        }
        let light = light.times(vertex.weight);
        if self.bounce == 0 {
            let coverage = (is_met | (hit.record != Hit::MISS)) as u32 as f32;
            self.gathered
                .set(place, Gathered { color: if light.is_finite() { light } else { Vec3::ZERO }, coverage });
        } else {
            Promise { light, path: vertex.path }.keep(self.gathered, self.limit);
        }
        vertex.frame = frame_of(axis);
        vertex.scattering.back = vertex.frame * back;
        vertex.weight = if hit.record == Hit::MISS { Vec3::ZERO } else { vertex.weight };
        vertex
    }

    /// A shadow ray, the light that it brings if nothing is in its way, and where it ends.
    #[inline(always)]
    fn aim(&self, vertex: &Vertex, sampler: Sampler, choice: f32) -> (Ray, Vec3, Drawn) {
        let share = if self.is_last { 1.0 - self.lights.ambient_chance } else { 1.0 };
        let (from, random) = (vertex.position, sampler.random().at(0));
        let drawn = self.lights.draw(&self.tables, from, choice / share, sampler.pair(LIGHT), random);
        let origin = vertex.start(if drawn.is_far { drawn.target } else { drawn.target - from });
        let (mut direction, mut far) = (drawn.target, f32::INFINITY);
        if !drawn.is_far {
            let distance = (drawn.target - origin).length();
            (direction, far) = ((drawn.target - origin) * (1.0 / distance), distance * (1.0 - LIFT));
        }
        let (weight, other) = vertex.evaluate(direction, vertex.frame * direction);
        let share = if self.is_last { 1.0 / share } else { balance(drawn.density, other) };
        (Ray { origin, near: 0.0, direction, far }, weight.times(drawn.weight) * share, drawn)
    }

    #[inline(always)]
    fn bounce_off(&self, vertex: &Vertex, sampler: Sampler, choice: f32) -> (Ray, Carried) {
        let way = vertex.scattering.draw(sampler.pair(DIRECTION), choice);
        let direction = vertex.frame.transposed_times(way);
        let (weight, density) = vertex.evaluate(direction, way);
        let mut weight = weight * (1.0 / density);
        if self.bounce >= SURE_BOUNCES {
            let chance = min(fast_max(2.0 * magnitude(weight), 0.05), 1.0);
            weight = weight * if sampler.random().uniform() < chance { 1.0 / chance } else { 0.0 };
        }
        (
            Ray { origin: vertex.start(direction), near: 0.0, direction, far: f32::INFINITY },
            Carried { weight, density },
        )
    }

    #[inline(always)]
    fn run_segment(&self, lane: &impl Lane, segment: u32) {
        let places = self.ends.segments.taken(segment);
        let (mut first, mut shadows, mut onward) = (places.start, places.start, places.start);
        while first < places.end {
            let place = first + lane.index_in_wave();
            let vertex = if place < places.end { self.arrive(place as usize) } else { Vertex::ended() };
            let (path, is_alive) = (vertex.path, magnitude(vertex.weight) > 0.0);
            let sampler = self.batch.sampler(path, self.bounce + 1);
            let (light_choice, lobe_choice) = sampler.pair(CHOICES);
            let asks_ambient = self.is_last && light_choice >= 1.0 - self.lights.ambient_chance;

            let (mut ray, mut light, mut drawn) = (Ray::VOID, Vec3::ZERO, Drawn::far(Vec3::ZERO, Vec3::ZERO));
            if is_alive && !asks_ambient && !self.lights.rows.is_empty() {
                (ray, light, drawn) = self.aim(&vertex, sampler, light_choice);
            }
            let (mut next, mut carried) = (Ray::VOID, Carried::zeroed());
            if is_alive && (asks_ambient || !self.is_last) {
                (next, carried) = self.bounce_off(&vertex, sampler, lobe_choice);
            }
            if asks_ambient {
                (ray, light) =
                    (next, carried.weight.times(self.lights.ambient) * (1.0 / self.lights.ambient_chance));
            }

            let (lights_up, goes_on) =
                (is_worth_a_ray(light, &ray), !self.is_last & is_worth_a_ray(carried.weight, &next));
            let (shadow, place) = (claim(lane, &mut shadows, lights_up), claim(lane, &mut onward, goes_on));
            if lights_up {
                self.shadows.send(shadow, ray, Promise { light, path }, drawn.hit, drawn.instance);
            }
            if goes_on {
                self.onward.rays.set(place, next);
                self.onward.carried.set(place, carried);
                self.onward.paths.set(place, path);
            }
            first += lane.wave_width();
        }
        if lane.index_in_wave() == 0 {
            self.shadows.lens.set(segment as usize, shadows - places.start);
            self.onward.lens.set(segment as usize, onward - places.start);
        }
    }

    #[inline(always)]
    fn run_group(&self, lane: &impl Lane) {
        let (first, waves) = (lane.group() as u32 * SEGMENTS, lane.group_size() / lane.wave_width());
        let mut segment = first + lane.wave();
        while segment < self.ends.segments.count().min(first + SEGMENTS) {
            self.run_segment(lane, segment);
            segment += waves;
        }
    }
}

impl GroupKernel for Scatter<'_> {
    const LANES: u32 = 32 * SEGMENTS;
    const SHARED_BYTES: usize = 0;
    const REGISTERS: u32 = 96;

    fn run(&self, lane: &impl Lane, _: SharedMemory<'_>) {
        self.run_group(lane);
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        self.run_group(&SoloLane { group });
    }
}

entry_point!(group scatter: Scatter<'_>);
