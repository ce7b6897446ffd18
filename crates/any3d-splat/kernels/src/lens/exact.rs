//! From points to pixels and from pixels to rays, with distortion and a rolling shutter.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{atan2, fma, polynomial, sin_cos, sqrt};

use super::camera::Camera;
use super::distortion::{fisheye, quintic, solve};
use super::{CameraModel, Lenses, Shutter};
use crate::pose::Pose;

/// A pinhole's distortion is not trusted where it shrinks the image more than this.
const MIN_RADIAL_FACTOR: f32 = 0.8;

/// The most times that a point's pixel and the time of its line are worked out from each other.
const SHUTTER_ROUNDS: u32 = 10;

impl Lenses<'_> {
    /// The pixel of a point in the camera's frame, and whether the lens has one for it.
    #[inline(always)]
    fn pixel(&self, camera: &Camera, Vec3 { x, y, z }: Vec3) -> ([f32; 2], bool) {
        const NOWHERE: ([f32; 2], bool) = ([0.0; 2], false);
        match self.model {
            CameraModel::Orthographic => return (camera.intrinsics.pixel([x, y]), true),
            _ if z <= 0.0 => return NOWHERE,
            CameraModel::Pinhole => {
                let plain = [x * (1.0 / z), y * (1.0 / z)];
                let (bent, factor) =
                    if self.is_distorted { camera.distortion.apply(plain) } else { (plain, 1.0) };
                return (camera.intrinsics.pixel(bent), factor > MIN_RADIAL_FACTOR);
            }
            _ => {}
        }
        let off_axis = sqrt(fma(x, x, y * y)).max(1e-18);
        let (angle, lens) = (atan2(off_axis, z), &self.ftheta);
        if self.model == CameraModel::Fisheye {
            let scale = fisheye(camera.distortion.radial, angle.min(camera.max_angle)).0 / off_axis;
            return if scale > 0.0 {
                (camera.intrinsics.pixel([x * scale, y * scale]), true)
            } else {
                NOWHERE
            };
        }
        let angle = angle.min(lens.max_angle);
        let mut distance = Some(polynomial(lens.angle_to_distance, angle));
        if lens.is_defined_by_distance {
            distance =
                distance.and_then(|guess| solve(|at| quintic(lens.distance_to_angle, at), angle, guess));
        }
        let Some(distance) = distance else { return NOWHERE };
        let ([c, d, e], [cx, cy], scale) = (lens.skew, camera.intrinsics.centre, distance / off_axis);
        // This model counts from the centre of the first pixel.
        ([fma(fma(c, x, d * y), scale, cx + 0.5), fma(fma(e, x, y), scale, cy + 0.5)], true)
    }

    /// The pixel of a point in the world, and whether it lies within `margin` image sizes of the image.
    /// `first` is the camera's pose at time zero.
    #[inline(always)]
    pub(crate) fn observe(
        &self,
        (camera, first): (&Camera, &Pose),
        point: Vec3,
        margin: f32,
    ) -> ([f32; 2], bool) {
        let is_near = |at: f32, size: f32| at >= -margin * size && at < fma(margin, size, size);
        let (mut time, mut rounds, mut is_found) = (0.0, 0, false);
        let mut seen = first.apply(point);
        loop {
            let (pixel, exists) = self.pixel(camera, seen);
            is_found |= exists && is_near(pixel[0], self.size[0]) && is_near(pixel[1], self.size[1]);
            // A point that the first pose does not see gets a second chance with the last.
            let next = if is_found { self.time(pixel) } else { 1.0 };
            if self.shutter == Shutter::Global || next == time || rounds == SHUTTER_ROUNDS {
                return (pixel, is_found);
            }
            (time, rounds, seen) = (next, rounds + is_found as u32, camera.pose(next).apply(point));
        }
    }

    /// The origin and a direction of a pixel's ray in the camera's frame, if the lens has one.
    #[inline(always)]
    pub(crate) fn ray(&self, camera: &Camera, pixel: [f32; 2]) -> Option<(Vec3, Vec3)> {
        let lens = &self.ftheta;
        let [x, y] = if self.model == CameraModel::FTheta {
            let ([c, d, e], [cx, cy]) = (lens.skew, camera.intrinsics.centre);
            let (x, y, scale) = (pixel[0] - (cx + 0.5), pixel[1] - (cy + 0.5), 1.0 / fma(-d, e, c));
            [fma(-d, y, x) * scale, fma(c, y, -e * x) * scale]
        } else {
            camera.intrinsics.normalise(pixel)
        };
        let distance = sqrt(fma(x, x, y * y));
        let angle = match self.model {
            CameraModel::Orthographic => return Some((vec3(x, y, 0.0), vec3(0.0, 0.0, 1.0))),
            CameraModel::Pinhole => {
                let [x, y] = if self.is_distorted { camera.distortion.invert([x, y])? } else { [x, y] };
                return Some((Vec3::ZERO, vec3(x, y, 1.0)));
            }
            CameraModel::Fisheye => {
                let guess = distance.min(0.9 * camera.max_angle);
                solve(|angle| fisheye(camera.distortion.radial, angle), distance, guess)
                    .filter(|&angle| angle >= 0.0 && angle < camera.max_angle)?
            }
            CameraModel::FTheta if lens.is_defined_by_distance => {
                polynomial(lens.distance_to_angle, distance)
            }
            CameraModel::FTheta => {
                let guess = polynomial(lens.distance_to_angle, distance);
                solve(|angle| quintic(lens.angle_to_distance, angle), distance, guess)?
            }
        };
        let (sin, cos) = sin_cos(angle);
        let scale = if distance > 0.0 { sin / distance } else { 0.0 };
        Some((Vec3::ZERO, vec3(x * scale, y * scale, cos)))
    }
}
