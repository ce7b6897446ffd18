//! The camera, and how each object sees it.

use std::array::from_fn;

use any3d_cloud::Transform;
use any3d_device::linear::{Mat3, Vec3};
use any3d_runtime::Result;
use any3d_view_kernels::lens::{Lens, Window};

use crate::check;
use crate::survey::Bounds;
use crate::vector::{corners, dot, narrow};

const MAX_SIDE: u32 = 16384;
/// How far the products of a pose's rows may lie from a rotation's.
const RIGID_TOLERANCE: f64 = 0.01;

/// A perspective camera. It has no near or far plane to set.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pinhole {
    /// The rigid map from the world to the camera, by rows. x is right, y down and z forward.
    pub pose: [[f64; 4]; 3],
    /// The width and the height in pixels, each from 1 to 16384.
    pub size: [u32; 2],
    /// The focal length along x and y, in pixels.
    pub focal: [f64; 2],
    /// The principal point. The first pixel's centre is at (0.5, 0.5).
    pub centre: [f64; 2],
}

pub(crate) fn single(vector: [f64; 3]) -> Vec3 {
    narrow(vector).into()
}

pub(crate) fn matrix(transform: &Transform) -> Mat3 {
    let [x, y, z] = transform.linear().map(single);
    Mat3::from_rows(x, y, z)
}

pub(crate) fn affine(rows: [[f64; 4]; 3]) -> Result<Transform> {
    Transform::from_parts(rows.map(|[x, y, z, _]| [x, y, z]), rows.map(|row| row[3]))
}

impl Pinhole {
    /// A camera from its extrinsic and intrinsic parts.
    pub fn new(pose: [[f64; 4]; 3], size: [u32; 2], focal: [f64; 2], centre: [f64; 2]) -> Self {
        Self { pose, size, focal, centre }
    }

    /// The same view in a picture of another size.
    pub fn resized(&self, size: [u32; 2]) -> Self {
        let scaled = |pair: [f64; 2]| from_fn(|at| pair[at] * f64::from(size[at]) / f64::from(self.size[at]));
        Self { size, focal: scaled(self.focal), centre: scaled(self.centre), ..*self }
    }
}

/// A camera that has been checked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct View {
    pub size: [u32; 2],
    pub focal: [f64; 2],
    pub centre: [f64; 2],
    pub to_camera: Transform,
    pub from_camera: Transform,
}

impl View {
    pub fn new(&Pinhole { pose, size, focal, centre }: &Pinhole) -> Result<Self> {
        check::that(size.iter().all(|side| (1..=MAX_SIDE).contains(side)), "size", || {
            format!("must be from 1 to {MAX_SIDE} each way, not {}x{}", size[0], size[1])
        })?;
        check::that(focal.iter().all(|focal| (1e-3..=1e9).contains(focal)), "focal", || {
            format!("must be from 1e-3 to 1e9 pixels, not {focal:?}")
        })?;
        check::that(centre.iter().all(|centre| centre.abs() <= 1e6), "centre", || {
            format!("must lie within 1e6 pixels of the picture, not at {centre:?}")
        })?;
        check::finite("pose", pose.as_flattened())?;
        let to_camera = affine(pose)?;
        let rows = to_camera.linear();
        let error = |at: usize| (dot(rows[at / 3], rows[at % 3]) - f64::from(at.is_multiple_of(4))).abs();
        check::that((0..9).all(|at| error(at) <= RIGID_TOLERANCE), "pose", || "must be rigid".into())?;
        Ok(Self { size, focal, centre, to_camera, from_camera: to_camera.inverse()? })
    }

    pub fn pixels(&self) -> usize {
        self.size[0] as usize * self.size[1] as usize
    }

    /// The same camera, for things whose coordinates count from `origin`.
    pub fn relative_to(&self, origin: [f64; 3]) -> Self {
        let back = Transform::shift(origin.map(|part| -part));
        let (to_camera, from_camera) = (self.to_camera * Transform::shift(origin), back * self.from_camera);
        Self { to_camera, from_camera, ..*self }
    }

    pub fn shifted(&self, [right, down]: [f64; 2]) -> Self {
        Self { centre: [self.centre[0] + right, self.centre[1] + down], ..*self }
    }

    pub fn lens(&self) -> Lens {
        Lens {
            rotation: matrix(&self.to_camera),
            eye: single(self.from_camera.translation()),
            focal: self.focal.map(|focal| focal as f32),
            centre: self.centre.map(|centre| centre as f32),
        }
    }

    /// The point at a depth behind the middle of a pixel.
    pub fn point_at(&self, pixel: [u32; 2], depth: f64) -> [f64; 3] {
        let part =
            |axis: usize| (f64::from(pixel[axis]) + 0.5 - self.centre[axis]) / self.focal[axis] * depth;
        self.from_camera.apply([part(0), part(1), depth])
    }

    pub fn whole(&self) -> Window {
        Window::new([0; 2], self.size)
    }

    /// The pixels within a margin of a box, unless there are none.
    pub fn window(&self, bounds: Bounds, margin: f64) -> Option<Window> {
        // Kernels have the eye in single precision.
        let is_in_range = self.from_camera.translation().iter().all(|part| part.abs() < 1e27);
        let seen = corners(bounds).map(|corner| self.to_camera.apply(corner));
        if !is_in_range || seen.iter().all(|corner| corner[2] <= 0.0) {
            return None;
        }
        if seen.iter().any(|corner| corner[2] <= 0.0) {
            return Some(self.whole());
        }
        let end = |axis: usize, pick: fn(f64, f64) -> f64, more: f64| {
            let slope = seen.iter().map(|corner| corner[axis] / corner[2]).fold(f64::NAN, pick);
            ((slope * self.focal[axis] + self.centre[axis] + more) as u32).min(self.size[axis])
        };
        let start = from_fn(|axis| end(axis, f64::min, -margin - 1.0));
        let end = from_fn(|axis| end(axis, f64::max, margin + 2.0));
        (start[0] < end[0] && start[1] < end[1]).then(|| Window::new(start, end))
    }
}
