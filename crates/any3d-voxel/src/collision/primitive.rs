//! Boxes, spheres and capsules at a pose.

use std::array::from_fn;
use std::f64::consts::PI;

use any3d_cloud::{Aabb, Transform};
use any3d_mesh::{TriangleMesh, shapes};
use any3d_runtime::{Device, Error, Result};
use any3d_voxel_kernels::collision::bodies::{AXES, SOLID_ROWS};
use any3d_voxel_kernels::vector::Wide;

/// The largest length or coordinate, which leaves the boxes of a tree room in float32.
const MAX_LENGTH: f64 = 1e30;

/// How far from a rotation a pose may be, as one that was rounded to a few digits is.
const SKEW: f64 = 1e-3;

/// A solid about the origin. Lengths may be zero.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A box along the axes.
    Box {
        /// Its sides.
        size: [f64; 3],
    },
    /// A ball.
    Sphere {
        /// Its radius.
        radius: f64,
    },
    /// All within a radius of a segment along z.
    Capsule {
        /// That radius.
        radius: f64,
        /// The length of the segment.
        height: f64,
    },
}

/// A shape somewhere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Primitive {
    /// What it is.
    pub shape: Shape,
    /// From the shape's frame to the world: a rotation and a translation.
    pub pose: Transform,
}

/// All within a radius of a centre plus or minus some of each axis. The last axis is a sweep's.
#[derive(Clone, Copy)]
pub(super) struct Core {
    pub center: Wide,
    pub axes: [Wide; AXES],
    pub radius: f64,
}

impl Core {
    /// As a kernel takes it.
    pub fn rows(mut self) -> [[f64; 3]; SOLID_ROWS] {
        self.axes.sort_by(|a, b| b.squared().total_cmp(&a.squared()));
        let [a, b, c, d] = self.axes;
        [self.center, a, b, c, d, Wide(self.radius, 0.0, 0.0)].map(Wide::to_array)
    }
}

impl Shape {
    /// The shape at a pose.
    pub fn at(self, pose: Transform) -> Primitive {
        Primitive { shape: self, pose }
    }

    /// The space inside it.
    pub fn volume(&self) -> f64 {
        let ([x, y, z], radius) = self.sides_and_radius();
        x * y * z + PI * radius * radius * (z + 4.0 / 3.0 * radius)
    }

    fn sides_and_radius(&self) -> ([f64; 3], f64) {
        match *self {
            Self::Box { size } => (size, 0.0),
            Self::Sphere { radius } => ([0.0; 3], radius),
            Self::Capsule { radius, height } => ([0.0, 0.0, height], radius),
        }
    }
}

/// The columns of a pose's rotation.
pub(super) fn rigid_axes(name: &'static str, pose: &Transform) -> Result<[Wide; 3]> {
    let axes: [Wide; 3] = from_fn(|column| pose.linear().map(|row| row[column]).into());
    let is_square =
        |at: usize| (axes[at / 3].dot(axes[at % 3]) - f64::from(at.is_multiple_of(4))).abs() < SKEW;
    if !((0..9).all(is_square) && pose.determinant() > 0.0) {
        return Err(Error::argument(name, format!("must be rigid, but {:?} is no rotation", pose.linear())));
    }
    match pose.translation() {
        place if place.iter().all(|value| value.abs() <= MAX_LENGTH) => Ok(axes),
        place => Err(Error::argument(
            name,
            format!("must lie within {MAX_LENGTH:e} of the origin, not at {place:?}"),
        )),
    }
}

impl Primitive {
    pub(super) fn core(&self) -> Result<Core> {
        let ((sides, radius), axes) = (self.shape.sides_and_radius(), rigid_axes("pose", &self.pose)?);
        if !sides.iter().chain([&radius]).all(|length| (0.0..=MAX_LENGTH).contains(length)) {
            let problem = format!("must have lengths from 0 to {MAX_LENGTH:e}, unlike {:?}", self.shape);
            return Err(Error::argument("shape", problem));
        }
        let axes = from_fn(|at| if at < 3 { axes[at] * (sides[at] / 2.0) } else { Wide::ZERO });
        Ok(Core { center: self.pose.translation().into(), axes, radius })
    }

    /// The least box along the axes that holds it.
    pub fn bounds(&self) -> Result<Aabb> {
        let Core { center, axes, radius } = self.core()?;
        let half = axes.iter().fold(Wide::splat(radius), |half, axis| half + axis.abs());
        Ok(Aabb { min: (center - half).to_array(), max: (center + half).to_array() })
    }

    /// Its surface. `resolution` is that of [`shapes::sphere`] or [`shapes::capsule`].
    pub fn to_mesh(&self, device: &Device, resolution: usize) -> Result<TriangleMesh> {
        self.core()?;
        let (mesh, corner) = match self.shape {
            Shape::Box { size } => (shapes::cuboid(device, size)?, size.map(|side| -side / 2.0)),
            Shape::Sphere { radius } | Shape::Capsule { radius, height: 0.0 } => {
                (shapes::sphere(device, radius, resolution)?, [0.0; 3])
            }
            Shape::Capsule { radius, height } => {
                (shapes::capsule(device, radius, height, resolution, 4)?, [0.0; 3])
            }
        };
        mesh.transformed(&(self.pose * Transform::shift(corner)))
    }
}
