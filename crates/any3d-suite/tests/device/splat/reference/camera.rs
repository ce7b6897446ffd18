//! Where a point lands in an image and which ray a pixel sees, for OpenCV's two lenses and for parallel rays.

use std::array::from_fn;

use any3d::splat::{CameraModel, Shutter};

use super::linear::*;
use super::tape::Real;
use crate::splat::case::Case;

pub struct Camera {
    pub model: CameraModel,
    pub pose: Pose,
    /// The same as `pose` under a global shutter.
    pub end_pose: Pose,
    pub size: [f64; 2],
    pub focal: [f64; 2],
    pub centre: [f64; 2],
    shutter: Shutter,
    radial: [f64; 6],
    tangential: [f64; 2],
    prism: [f64; 4],
}

fn coefficients<const N: usize>(all: &[f32], image: usize) -> [f64; N] {
    from_fn(|at| if all.is_empty() { 0.0 } else { all[N * image + at].into() })
}

impl Camera {
    pub fn new(case: &Case, image: usize) -> Self {
        let variables =
            |pose: &[f32; 16]| from_fn(|row| from_fn(|column| Real::variable(pose[4 * row + column])));
        let (pose, matrix) = (variables(&case.poses[image]), case.intrinsics[image].map(f64::from));
        Self {
            model: case.model,
            pose,
            end_pose: case.end_poses.get(image).map_or(pose, variables),
            size: case.size.map(f64::from),
            focal: [matrix[0], matrix[4]],
            centre: [matrix[2], matrix[5]],
            shutter: case.shutter,
            radial: match case.model {
                CameraModel::Fisheye => {
                    let [a, b, c, d] = coefficients(&case.radial, image);
                    [a, b, c, d, 0.0, 0.0]
                }
                _ => coefficients(&case.radial, image),
            },
            tangential: coefficients(case.tangential.as_flattened(), image),
            prism: coefficients(case.prism.as_flattened(), image),
        }
    }

    pub fn eye(&self) -> Vector {
        scaled(plus(shift(inverse(self.pose)), shift(inverse(self.end_pose))), 0.5)
    }

    /// The rotation and the shift at a time from 0 to 1: a steady turn about one axis, and a straight line.
    fn pose_at(&self, time: f64) -> (Matrix, Vector) {
        let (rotation, start) = (linear_part(self.pose), shift(self.pose));
        if self.shutter == Shutter::Global {
            return (rotation, start);
        }
        let turn =
            product(linear_part(self.end_pose), transposed(rotation)).map(|row| row.map(|it| it.value));
        let spin = constants([turn[2][1] - turn[1][2], turn[0][2] - turn[2][0], turn[1][0] - turn[0][1]]);
        let angle = dot(spin, spin).value.sqrt().atan2(turn[0][0] + turn[1][1] + turn[2][2] - 1.0);
        let (sine, cosine) = (time * angle / 2.0).sin_cos();
        let [x, y, z] = scaled(unit(spin), sine);
        let part = transposed(axes([cosine.into(), x, y, z]));
        (product(part, rotation), plus(start, scaled(minus(shift(self.end_pose), start), time)))
    }

    pub fn local(&self, point: Vector, time: f64) -> [f64; 3] {
        let (rotation, shift) = self.pose_at(time);
        plus(times(rotation, point), shift).map(|part| part.value)
    }

    fn time(&self, [x, y]: [f64; 2]) -> f64 {
        let [width, height] = self.size;
        match self.shutter {
            Shutter::TopToBottom => y.floor() / (height - 1.0),
            Shutter::LeftToRight => x.floor() / (width - 1.0),
            Shutter::BottomToTop => (height - y.ceil()) / (height - 1.0),
            Shutter::RightToLeft => (width - x.ceil()) / (width - 1.0),
            Shutter::Global => 0.0,
        }
    }

    /// A factor and a shift.
    fn distortion(&self, [x, y]: [f64; 2]) -> (f64, [f64; 2]) {
        let (Self { radial: k, tangential: p, prism: s, .. }, r2) = (self, x * x + y * y);
        let cubic = |k: &[f64]| 1.0 + r2 * (k[0] + r2 * (k[1] + r2 * k[2]));
        let across = 2.0 * p[0] * x * y + p[1] * (r2 + 2.0 * x * x) + r2 * (s[0] + r2 * s[1]);
        let down = 2.0 * p[1] * x * y + p[0] * (r2 + 2.0 * y * y) + r2 * (s[2] + r2 * s[3]);
        (cubic(&k[..3]) / cubic(&k[3..]), [across, down])
    }

    /// A fisheye's factor for an angle off its axis.
    fn stretch(&self, angle: f64) -> f64 {
        1.0 + self.radial.iter().rev().fold(0.0, |sum, k| (sum + k) * angle * angle)
    }

    fn through_lens(&self, [x, y, z]: [f64; 3]) -> ([f64; 2], bool) {
        let pixel = |flat: [f64; 2]| from_fn(|axis| flat[axis] * self.focal[axis] + self.centre[axis]);
        match self.model {
            CameraModel::Orthographic => (pixel([x, y]), true),
            CameraModel::Pinhole if z <= 0.0 => ([0.0; 2], false),
            CameraModel::Pinhole => {
                let (factor, shift) = self.distortion([x / z, y / z]);
                (pixel([factor * x / z + shift[0], factor * y / z + shift[1]]), factor > 0.8)
            }
            CameraModel::Fisheye => {
                let angle = x.hypot(y).atan2(z);
                (pixel([x, y].map(|part| part / x.hypot(y) * angle * self.stretch(angle))), z > 0.0)
            }
            _ => unimplemented!("the reference has no such lens"),
        }
    }

    /// A point's pixel, unless it lies more than `margin` image sizes outside when the shutter opens and closes.
    pub fn pixel(&self, point: Vector, margin: f64) -> Option<[f64; 2]> {
        let at = |time: f64| self.through_lens(self.local(point, time));
        let is_inside = |pixel: [f64; 2]| {
            (0..2).all(|axis| (-margin..1.0 + margin).contains(&(pixel[axis] / self.size[axis])))
        };
        let (first, _) =
            [0.0, 1.0].map(at).into_iter().find(|&(pixel, is_seen)| is_seen && is_inside(pixel))?;
        let steps = if self.shutter == Shutter::Global { 0 } else { 10 };
        Some((0..steps).fold(first, |pixel, _| at(self.time(pixel)).0))
    }

    /// The origin and the direction in the world.
    pub fn ray(&self, pixel: [f64; 2]) -> [Vector; 2] {
        let seen: [f64; 2] = from_fn(|axis| (pixel[axis] - self.centre[axis]) / self.focal[axis]);
        let [x, y] = (0..40).fold(seen, |flat, _| {
            let (factor, shift) = self.distortion(flat);
            from_fn(|axis| (seen[axis] - shift[axis]) / factor)
        });
        let [origin, direction] = match self.model {
            CameraModel::Orthographic => [[x, y, 0.0], [0.0, 0.0, 1.0]],
            CameraModel::Pinhole => [[0.0; 3], [x, y, 1.0]],
            CameraModel::Fisheye => {
                let ([x, y], distance) = (seen, seen[0].hypot(seen[1]));
                let angle = (0..40).fold(distance, |angle, _| distance / self.stretch(angle));
                [[0.0; 3], [x, y, distance / angle.tan()]]
            }
            _ => unimplemented!("the reference has no such lens"),
        };
        let (rotation, shift) = self.pose_at(self.time(pixel));
        [minus(constants(origin), shift), constants(direction)]
            .map(|local| times(transposed(rotation), local))
    }
}
