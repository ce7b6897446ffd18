//! Triangles and spheres that emit. Each has a whole number as its weight, so that sums over millions stay exact.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{ceil, fma, sqrt};
use any3d_device::{In, MapKernel, Out, Random, arguments, entry_point};
use any3d_ray_kernels::aabb::magnitude;
use any3d_ray_kernels::ray::Hit;
use any3d_ray_kernels::record::{Record, kind};

use super::{Drawn, last_not_above};
use crate::scattering::Look;
use crate::space::{facing, on_sphere};
use crate::surface::place::{area, triangle_normal};
use crate::tables::Tables;

/// The weight of a group's strongest primitive.
pub const FULL_WEIGHT: f32 = (1 << 24) as f32;

/// Draws a point of an instance, and lifts it toward the vertex.
#[inline(always)]
pub(super) fn draw(tables: &Tables, number: u32, from: Vec3, (u, v): (f32, f32), random: Random) -> Drawn {
    let (instance, sum) =
        (tables.instances.get(number as usize), |at: u32| tables.weight_sums.get(at as usize));
    let [first, end] = instance.records;
    let position = last_not_above(first..end, sum(first) + random.below(sum(end) - sum(first)), sum);
    let record = tables.records.get(position as usize);
    let [a, b, c] = record.points();
    let (u, v, point, normal) = if record.kind() == kind::TRIANGLE {
        let (u, v) = (sqrt(u) * (1.0 - v), sqrt(u) * v);
        (u, v, a.plus_scaled(b - a, u).plus_scaled(c - a, v), triangle_normal([a, b, c]).normalized())
    } else {
        let normal = on_sphere(fma(2.0, u, -1.0), v);
        (0.0, 0.0, a.plus_scaled(normal, c.x), normal)
    };
    let per_area = instance.density(tables, position, &record, normal);
    let point = instance.linear * point + instance.translation;
    let (normal, offset) = (instance.inverse.transposed_times(normal).normalized(), from - point);
    let density = per_area * offset.dot(offset) * (offset.length() / normal.dot(offset).abs());
    let size = magnitude(a).max(magnitude(b)).max(magnitude(c)) + magnitude(instance.inverse * offset);
    Drawn {
        target: point.plus_scaled(facing(normal, offset), instance.lift(point, size)),
        is_far: false,
        weight: vec3(1.0, 1.0, 1.0) * (1.0 / density),
        density,
        hit: Hit { distance: 0.0, u, v, record: position },
        instance: number,
    }
}

arguments! {
    /// Writes the area times the greatest emission of each primitive of a group.
    pub struct FindPowers<'a> {
        /// The group's.
        pub records: In<'a, Record>,
        /// The group's.
        pub looks: In<'a, Look>,
        /// The result.
        pub powers: Out<'a, f32>,
    }
}

impl MapKernel for FindPowers<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let record = self.records.get(position);
        let power = area(&record) * magnitude(self.looks.get(record.part() as usize).emission);
        self.powers.set(position, if power.is_finite() { power } else { 0.0 });
    }
}

arguments! {
    /// Turns powers into weights.
    pub struct WeighPowers<'a> {
        /// From [`FindPowers`].
        pub powers: In<'a, f32>,
        /// The greatest, which is not zero.
        pub greatest: f32,
        /// The result.
        pub weights: Out<'a, u64>,
    }
}

impl MapKernel for WeighPowers<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        self.weights
            .set(position, ceil(self.powers.get(position) / self.greatest * FULL_WEIGHT) as u32 as u64);
    }
}

entry_point!(map find_powers: FindPowers<'_>);
entry_point!(map weigh_powers: WeighPowers<'_>);
