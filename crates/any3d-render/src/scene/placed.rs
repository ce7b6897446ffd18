//! Instances of volumes and isosurfaces, each of which a queue of rays passes in a launch of its own.

use any3d_cloud::Transform;
use any3d_device::linear::{Mat3, Vec3};
use any3d_device::{Random, Vec4};
use any3d_ray::{Queue, Wanted};
use any3d_ray_kernels::aabb::is_in_range;
use any3d_render_kernels::field::Passage;
use any3d_render_kernels::field::isosurface::CrossLevel;
use any3d_render_kernels::field::medium::{Collide, FindMajorants};
use any3d_render_kernels::tables::Transfer;
use any3d_runtime::{Buffer, In, Result};

use crate::field::with_view;
use crate::{Field, KERNELS};

/// The most collisions, real or not, that a ray may expect in a coarse cell.
const MOST_COLLISIONS: f32 = 1024.0;

pub(super) fn matrix(transform: &Transform) -> Mat3 {
    let [x, y, z] = transform.linear().map(|row| Vec3::from(row.map(|part| part as f32)));
    Mat3::from_rows(x, y, z)
}

/// The linear part of the inverse, if there is one in range.
pub(super) fn inverse(transform: &Transform) -> Option<Mat3> {
    transform
        .inverse()
        .ok()
        .as_ref()
        .map(matrix)
        .filter(|rows| [rows.x, rows.y, rows.z].into_iter().all(is_in_range))
}

pub(super) fn translation(transform: &Transform) -> Vec3 {
    transform.translation().map(|part| part as f32).into()
}

/// A field in the world.
pub(super) struct Placed {
    field: Field,
    to_world: Transform,
    inverse: Mat3,
    instance: u32,
    record: u32,
}

impl Placed {
    /// `None` if the field is flattened.
    pub fn new(field: &Field, transform: &Transform, instance: u32, record: u32) -> Option<Self> {
        let to_world = *transform * field.transform;
        Some(Self { field: field.clone(), inverse: inverse(&to_world)?, to_world, instance, record })
    }

    fn passage<'a>(&self, queue: Queue<'a>, wanted: Wanted, is_first: bool) -> Passage<'a> {
        Passage {
            segments: queue.segments,
            rays: queue.rays,
            inverse: self.inverse,
            translation: translation(&self.to_world),
            grid: self.field.stored.grid,
            is_first,
            takes_any: wanted == Wanted::Any,
            record: self.record,
            instance: self.instance,
            hits: queue.hits,
            instances: queue.instances,
        }
    }
}

pub(crate) struct Level {
    pub(super) placed: Placed,
    pub(super) level: f32,
}

impl Level {
    /// `is_first` says that the queue has no hits yet.
    pub fn cross(&self, queue: Queue, wanted: Wanted, is_first: bool) -> Result<()> {
        let (Self { placed, level }, stored) = (self, &self.placed.field.stored);
        let (passage, ranges) = (placed.passage(queue, wanted, is_first), stored.ranges.view());
        let (to_field, count) =
            (inverse(&placed.field.transform).unwrap_or(Mat3::ZERO), queue.segments.places as usize);
        with_view!(&stored.kind, |field| {
            stored.ranges.device().map(
                &KERNELS,
                count,
                CrossLevel { passage, field, ranges, level: *level, to_field },
            )
        })
    }
}

pub(crate) struct Medium {
    placed: Placed,
    transfer: Transfer,
    majorants: Buffer<f32>,
}

impl Medium {
    pub(super) fn new(placed: Placed, transfer: Transfer, vectors: In<Vec4<f32>>) -> Result<Self> {
        let (ranges, device) = (placed.field.stored.ranges.view(), placed.field.stored.ranges.device());
        let mut majorants = device.allocate(ranges.len())?;
        device.map(
            &KERNELS,
            ranges.len(),
            FindMajorants { ranges, transfer, vectors, majorants: majorants.out() },
        )?;
        Ok(Self { placed, transfer, majorants })
    }

    /// `is_first` says that the queue has no hits yet.
    pub fn collide(
        &self,
        queue: Queue,
        wanted: Wanted,
        is_first: bool,
        vectors: In<Vec4<f32>>,
        seed: Random,
    ) -> Result<()> {
        let (passage, majorants, transfer) =
            (self.placed.passage(queue, wanted, is_first), self.majorants.view(), self.transfer);
        let sides = matrix(&self.placed.to_world).scale_columns(passage.grid.cell);
        let ceiling = MOST_COLLISIONS
            / [sides.x, sides.y, sides.z].iter().flat_map(|row| row.to_array()).fold(0.0, f32::hypot);
        with_view!(&self.placed.field.stored.kind, |field| {
            let kernel = Collide {
                passage,
                field,
                majorants,
                transfer,
                vectors,
                ceiling,
                seed: seed.at(self.placed.record),
            };
            self.majorants.device().map(&KERNELS, queue.segments.places as usize, kernel)
        })
    }
}
