//! 2D Gaussian splatting (Huang et al., 2024): the projective map from a flat splat's plane to the image.

use any3d_device::arguments;
use any3d_device::linear::{Mat3, Vec3, vec3};
use any3d_device::math::{ceil, fma, sqrt};

use super::{Differentiable, Footprint, Gaussian, MAX_EXTENT, Projection, Pull, Views};
use crate::lens::Intrinsics;
use crate::pose::{Pose, PoseGradient};

/// With these weights, a product of two rows of the map is an entry of the unit circle's dual conic.
const CIRCLE: Vec3 = vec3(1.0, 1.0, -1.0);

/// The least squared half-size of the unit circle's image.
const MIN_SPREAD: f32 = 1e-4;

arguments! {
    /// The projection of 2DGS, through a pinhole.
    pub struct Surfel {
        /// Whether normals stay in the world's frame, and not the camera's.
        pub has_world_normals: bool,
    }
}

/// A splat in the camera's frame.
struct Placed {
    /// The columns are its two scaled axes and its mean, in the world.
    world: Mat3,
    /// The same for the camera.
    seen: Mat3,
    normal: Vec3,
    /// 1 or -1, to make the normal face the camera.
    side: f32,
}

impl Placed {
    #[inline(always)]
    fn new(splat: &impl Gaussian, pose: &Pose) -> Self {
        let ((quat, scale), mean) = (splat.orientation(), splat.mean());
        let (axes, point) = (quat.rotation().transposed(), pose.apply(mean));
        let (first, second) = (axes.x * scale.x, axes.y * scale.y);
        Self {
            world: Mat3::from_rows(first, second, mean).transposed(),
            seen: Mat3::from_rows(pose.linear * first, pose.linear * second, point).transposed(),
            normal: axes.z,
            side: if (pose.linear * axes.z).dot(point) < 0.0 { 1.0 } else { -1.0 },
        }
    }

    /// The middle and the squared half-size of the unit circle's image along a row of `seen`, on the plane z = 1.
    #[inline(always)]
    fn span(&self, row: Vec3) -> (f32, f32) {
        // Measured from the mean's own image, the two terms of the size do not cancel.
        let (depth, slope) = (self.seen.z, row.z / self.seen.z.z);
        let (u, v) = (fma(-slope, depth.x, row.x), fma(-slope, depth.y, row.y));
        let scale = 1.0 / depth.dot(depth.times(CIRCLE));
        let offset = fma(u, depth.x, v * depth.y) * scale;
        (slope + offset, fma(offset, offset, -fma(u, u, v * v) * scale))
    }
}

impl Projection for Surfel {
    const IS_SURFEL: bool = true;

    #[inline(always)]
    fn project(&self, views: &Views, image: u32, splat: &impl Gaussian) -> Option<Footprint> {
        let pose = views.pose(image);
        let depth = pose.apply(splat.mean()).z;
        (depth > views.depths[0] && depth < views.depths[1] && splat.opacity().is_none_or(f32::is_finite))
            .then_some(())?;
        let (placed, intrinsics) = (Placed::new(splat, &pose), views.intrinsics(image));
        let (Mat3 { x, y, z }, Intrinsics { focal, centre }) = (placed.seen, intrinsics);
        let (across, down) = (placed.span(x), placed.span(y));
        let radius =
            |spread: f32, focal: f32| ceil(MAX_EXTENT * sqrt((spread * focal * focal).max(MIN_SPREAD)));
        views.admit(Footprint {
            radii: [radius(across.1, focal[0]), radius(down.1, focal[1])],
            centre: intrinsics.pixel([across.0, down.0]),
            depth,
            compensation: 1.0,
            shape: Mat3::from_rows(
                (x * focal[0]).plus_scaled(z, centre[0]),
                (y * focal[1]).plus_scaled(z, centre[1]),
                z,
            ),
            normal: if self.has_world_normals { placed.normal } else { pose.linear * placed.normal }
                * placed.side,
        })
    }
}

impl Differentiable for Surfel {
    #[inline(always)]
    fn pull(&self, views: &Views, image: u32, splat: &impl Gaussian, by: &Footprint) -> Pull {
        let (pose, Intrinsics { focal, centre }) = (views.pose(image), views.intrinsics(image));
        let placed = Placed::new(splat, &pose);
        let Mat3 { x, y, z } = placed.seen;
        let scale = 1.0 / z.dot(z.times(CIRCLE));
        let (by_x, by_y) = (by.centre[0] * focal[0] * scale, by.centre[1] * focal[1] * scale);
        let through_centre = x.plus_scaled(z, -2.0 * placed.span(x).0) * by_x
            + y.plus_scaled(z, -2.0 * placed.span(y).0) * by_y;
        let through_map = by.shape.z.plus_scaled(by.shape.x, centre[0]).plus_scaled(by.shape.y, centre[1]);
        let by_seen = Mat3::from_rows(
            (by.shape.x * focal[0]).plus_scaled(z.times(CIRCLE), by_x),
            (by.shape.y * focal[1]).plus_scaled(z.times(CIRCLE), by_y),
            through_map + through_centre.times(CIRCLE) + vec3(0.0, 0.0, by.depth),
        );

        let mut by_normal = by.normal * placed.side;
        let mut by_pose = PoseGradient::new(by_seen * placed.world.transposed(), by_seen.transposed().z);
        if self.has_world_normals {
            // These are the camera's normals taken back by the inverse, and only its last row does not cancel.
            by_pose.last_row = pose.inverse_gradient((placed.normal, 0.0), by_normal).last_row;
        } else {
            by_pose.linear = by_pose.linear + by_normal.outer(placed.normal);
            by_normal = pose.linear.transposed_times(by_normal);
        }
        let ((quat, scale), by_columns) = (splat.orientation(), by_seen.transposed() * pose.linear);
        let axes = quat.rotation().transposed();
        let by_axes = Mat3::from_rows(by_columns.x * scale.x, by_columns.y * scale.y, by_normal);
        Pull {
            mean: by_columns.z,
            quat: quat.rotation_gradient(by_axes.transposed()),
            scale: vec3(by_columns.x.dot(axes.x), by_columns.y.dot(axes.y), 0.0),
            covariance: Mat3::ZERO,
            pose: by_pose,
            compensation: 1.0,
        }
    }
}
