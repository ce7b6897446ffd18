//! Where rays cross a level of a field. They step through the coarse cells that hold it, and bisect a change of sign.

use any3d_device::linear::{Mat3, Vec3, vec3};
use any3d_device::math::{fast_max, fma, min};
use any3d_device::{In, MapKernel, arguments, entry_point, rolled};
use any3d_ray_kernels::ray::Ray;

use super::coarse::{March, Range};
use super::{Field, Passage, amr, cells, regular, sparse};
use crate::space::{fold, unit_or};

/// The steps across the finest detail, and the most across a coarse cell.
const STEPS: f32 = 2.0;
const MOST_STEPS: f32 = 512.0;
const BISECTIONS: u32 = 12;

arguments! {
    /// Ends each ray that is not settled at its first crossing.
    pub struct CrossLevel<'a, F: Field> {
        /// The rays.
        pub passage: Passage<'a>,
        /// The field.
        pub field: F,
        /// For each coarse cell.
        pub ranges: In<'a, Range>,
        /// The level. The front of its surface is toward lower values.
        pub level: f32,
        /// From the instance's coordinates to the field's.
        pub to_field: Mat3,
    }
}

impl<F: Field> CrossLevel<'_, F> {
    /// The distance of the first crossing, and the size of a step there. One loop steps and bisects, so that the
    /// field's code stands once.
    #[inline(always)]
    fn find(&self, mut march: March) -> Option<(f32, f32)> {
        let (pace, shortest) = (1.0 / march.direction.length(), self.passage.grid.diagonal() / MOST_STEPS);
        // The last sample before the crossing with its value, and the first that is known to lie past it.
        let (mut before, mut was, mut after) = (0.0, f32::NAN, f32::NAN);
        let (mut distance, mut step, mut bisections) = (0.0, 0.0, 0);
        loop {
            while after.is_nan() {
                let range = self.ranges.get(march.cell());
                if (range.low..=range.high).contains(&self.level) {
                    step = fast_max(range.detail / STEPS, shortest);
                    break;
                }
                (distance, was) = (march.exit(), f32::NAN);
                if !march.advance(distance) {
                    return None;
                }
            }
            let value = self.field.value(march.at(distance)) - self.level;
            if (was < 0.0) & (value >= 0.0) | (was >= 0.0) & (value < 0.0) {
                after = distance;
            } else if after.is_nan() || !value.is_nan() {
                (before, was) = (distance, value);
            }
            if !after.is_nan() {
                (distance, bisections) = (0.5 * (before + after), bisections + 1);
                if bisections > BISECTIONS {
                    return Some((distance, step));
                }
            } else if distance < march.exit() {
                distance = min(fma(step, pace, distance), march.exit());
            } else if !march.advance(distance) {
                return None;
            }
        }
    }

    /// By central differences, which are smoother than the field's own slope.
    #[inline(always)]
    fn slope(&self, point: Vec3, step: f32) -> Vec3 {
        let (mut slope, mut way) = (Vec3::ZERO, vec3(1.0, 0.0, 0.0));
        for _ in rolled(6) {
            let value = self.field.value(point.plus_scaled(way, step)) - self.level;
            slope = if value.is_finite() { slope.plus_scaled(way, value) } else { slope };
            way = -vec3(way.z, way.x, way.y);
        }
        slope
    }
}

impl<F: Field> MapKernel for CrossLevel<'_, F> {
    #[inline(always)]
    fn run(&self, place: usize) {
        if !self.passage.segments.holds(place as u32) {
            return;
        }
        let ray = self.passage.rays.get(place);
        if ray.near != Ray::SETTLED {
            self.passage.shorten(
                place,
                &ray,
                ray.near,
                #[inline(always)]
                |march| {
                    let (distance, step) = self.find(march)?;
                    let slope = self.to_field.transposed_times(self.slope(march.at(distance), step));
                    let (u, v) = fold(unit_or(-slope, vec3(0.0, 0.0, 1.0)));
                    Some((distance, u, v))
                },
            );
        }
    }
}

entry_point!(map cross_regular: CrossLevel<'_, regular::Regular<'_>>);
entry_point!(map cross_sparse: CrossLevel<'_, sparse::Sparse<'_>>);
entry_point!(map cross_amr: CrossLevel<'_, amr::Amr<'_>>);
entry_point!(map cross_cells: CrossLevel<'_, cells::Cells<'_>>);
