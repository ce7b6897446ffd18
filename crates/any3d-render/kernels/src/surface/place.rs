//! The geometry of a hit.

use core::f32::consts::PI;

use any3d_device::linear::Vec3;
use any3d_device::math::fma;
use any3d_ray_kernels::aabb::{magnitude, scale_to};
use any3d_ray_kernels::hit::cone::Side;
use any3d_ray_kernels::ray::{Hit, Ray};
use any3d_ray_kernels::record::{Record, kind};

use super::Point;
use crate::space::{unfold, unit_or};
use crate::tables::{ISOSURFACE, InstanceRow, Tables};

/// More than the rounding of a hit's position and of the next ray's test, relative to their coordinates.
pub const LIFT: f32 = 1.0 / (1 << 20) as f32;

/// The area of a triangle or a sphere. Light samples take no other shape, so those have none.
#[inline(always)]
pub fn area(record: &Record) -> f32 {
    let [a, b, c] = record.points();
    match record.kind() {
        kind::TRIANGLE => 0.5 * (b - a).cross(c - a).length(),
        kind::SPHERE => 4.0 * PI * c.x * c.x,
        _ => 0.0,
    }
}

/// A vector along the normal of a triangle of any size.
#[inline(always)]
pub fn triangle_normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    let scale = scale_to(magnitude(b - a), 0);
    ((b - a) * scale).cross((c - a) * scale)
}

/// A vector along the normal of a round shape, at a point on it.
#[inline(always)]
fn round_normal(record: &Record, position: Vec3, hit: Hit) -> Vec3 {
    let ([a, b, radii], is_first) = (record.points(), hit.u < 0.5);
    let side = Side::new(record.kind(), b - a, radii.x, radii.y);
    if record.kind() == kind::SPHERE || record.kind() == kind::CAPSULE && hit.v > 0.0 {
        position - if is_first { a } else { b }
    } else if hit.v > 0.0 {
        if is_first { -side.axis } else { side.axis }
    } else {
        let outward = (position - a).plus_scaled(side.axis, -(position - a).dot(side.axis));
        outward.plus_scaled(side.axis, -side.slope * outward.length())
    }
}

impl InstanceRow {
    /// The density, per area of the world, with which a light sample draws a point with this normal in the instance.
    #[inline(always)]
    pub fn density(&self, tables: &Tables, position: u32, record: &Record, normal: Vec3) -> f32 {
        let sums = tables.weight_sums.slice(position as usize..position as usize + 2);
        let weight = (sums.get(1) - sums.get(0)) as u32 as f32;
        let growth = self.growth * self.inverse.transposed_times(normal).length();
        if weight > 0.0 { self.chance * weight / (area(record) * growth) } else { 0.0 }
    }

    /// How far to stay from a point of the world that was worked out from coordinates of some size in the instance.
    #[inline(always)]
    pub fn lift(&self, position: Vec3, size: f32) -> f32 {
        LIFT * fma(size, self.stretch, 0.25 * magnitude(position))
    }
}

/// A hit within its instance.
pub struct Place {
    /// The number of its surface.
    pub surface: u32,
    /// The rank of its primitive.
    pub rank: u32,
    /// The hit's record, if that is a triangle's.
    pub triangle: u32,
    /// Of the primitive's second and third vertices.
    pub weights: [f32; 2],
    /// Where it is.
    pub position: Vec3,
    /// One unit long.
    pub normal: Vec3,
}

impl Place {
    /// The place of a hit, and its point of the world with flat shading.
    #[inline(always)]
    pub fn new(tables: &Tables, instance: &InstanceRow, ray: &Ray, hit: Hit) -> (Self, Point) {
        let (origin, direction) =
            (instance.inverse * (ray.origin - instance.translation), instance.inverse * ray.direction);
        let position = origin.plus_scaled(direction, hit.distance);
        let mut place = Self {
            surface: 0,
            rank: 0,
            triangle: Hit::MISS,
            weights: [0.0; 2],
            position,
            normal: Vec3::ZERO,
        };
        let (mut size, mut lift, mut density) = (magnitude(origin) + magnitude(position), 0.0, 0.0);
        if hit.record >= ISOSURFACE {
            (place.surface, place.normal) = (hit.record - ISOSURFACE, unfold(hit.u, hit.v));
            let surface = tables.surfaces.get(place.surface as usize);
            (place.rank, lift) = (surface.first_rank, surface.lift * instance.stretch);
        } else {
            let record = tables.records.get(hit.record as usize);
            let [a, b, c] = record.points();
            let reach = magnitude(a).max(magnitude(b)).max(magnitude(c));
            let normal = if record.kind() == kind::TRIANGLE {
                (place.triangle, place.weights, size) = (hit.record, [hit.u, hit.v], reach);
                place.position = a.plus_scaled(b - a, hit.u).plus_scaled(c - a, hit.v);
                triangle_normal([a, b, c])
            } else {
                (place.weights, size) = ([hit.u, 0.0], size + reach);
                round_normal(&record, position, hit)
            };
            (place.surface, place.rank) = (instance.first_surface + record.part(), record.rank());
            place.normal = unit_or(normal, -direction);
            if instance.chance > 0.0 {
                density = instance.density(tables, hit.record, &record, place.normal);
            }
        }
        let position = instance.linear * place.position + instance.translation;
        let normal = unit_or(instance.inverse.transposed_times(place.normal), -ray.direction);
        let lift = lift + instance.lift(position, size);
        let point = Point { position, lift, normal, density, shading: normal, look: place.surface };
        (place, point)
    }
}
