//! A camera without distortion near one point: its pixel, its Jacobian, and the gradient through both.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{atan2, fma, polynomial, sqrt};

use super::{CameraModel, Intrinsics};

/// A pinhole's Jacobian is taken no further outside the image than this part of its size.
const MARGIN: f32 = 0.15;

pub(crate) struct Linearised {
    pub model: CameraModel,
    pub intrinsics: Intrinsics,
    pub size: [f32; 2],
    /// In the camera's frame.
    pub point: Vec3,
}

/// A fisheye maps (x, y) to `scale` times itself. Its derivatives all follow from these.
struct Fisheye {
    scale: f32,
    /// The derivative of `scale` by x, over x.
    bend: f32,
    /// The derivative of `bend` by x, over x.
    twist: f32,
    /// One over the squared distance.
    nearness: f32,
}

impl Fisheye {
    #[inline(always)]
    fn at(Vec3 { x, y, z }: Vec3) -> Self {
        let off_axis = fma(x, x, y * y);
        let nearness = 1.0 / fma(z, z, off_axis);
        // Near the axis the closed forms cancel, and a series takes over.
        if z > 0.0 && off_axis < 0.03 * z * z {
            let (inverse, square) = (1.0 / z, 1.0 / (z * z));
            let series = |terms| inverse * polynomial::<4>(terms, off_axis * square);
            return Self {
                scale: series([1.0, -1.0 / 3.0, 1.0 / 5.0, -1.0 / 7.0]),
                bend: series([-2.0 / 3.0, 4.0 / 5.0, -6.0 / 7.0, 8.0 / 9.0]) * square,
                twist: series([8.0 / 5.0, -24.0 / 7.0, 48.0 / 9.0, -80.0 / 11.0]) * square * square,
                nearness,
            };
        }
        let scale = atan2(sqrt(off_axis), z) / sqrt(off_axis);
        let bend = fma(z, nearness, -scale) / off_axis;
        Self { scale, bend, twist: -(2.0 * z * nearness * nearness + 3.0 * bend) / off_axis, nearness }
    }
}

impl Linearised {
    /// A pinhole's `x / z` or `y / z`, held near the image.
    #[inline(always)]
    fn held(&self, axis: usize, slope: f32) -> f32 {
        let (per_pixel, centre) = (1.0 / self.intrinsics.focal[axis], self.intrinsics.centre[axis]);
        let (low, high) = (-MARGIN * self.size[axis] - centre, (1.0 + MARGIN) * self.size[axis] - centre);
        let (low, high) = (low * per_pixel, high * per_pixel);
        slope.max(low.min(high)).min(low.max(high))
    }

    /// The pixel, and the two rows of the Jacobian.
    #[inline(always)]
    pub fn evaluate(&self) -> ([f32; 2], [Vec3; 2]) {
        let Vec3 { x, y, z } = self.point;
        let (scale, across, down) = match self.model {
            CameraModel::Orthographic => (1.0, vec3(1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0)),
            CameraModel::Fisheye => {
                let Fisheye { scale, bend, nearness, .. } = Fisheye::at(self.point);
                let across = vec3(fma(bend * x, x, scale), bend * x * y, -x * nearness);
                (scale, across, vec3(across.y, fma(bend * y, y, scale), -y * nearness))
            }
            _ => {
                let scale = 1.0 / z;
                let across = vec3(scale, 0.0, -scale * self.held(0, x * scale));
                (scale, across, vec3(0.0, scale, -scale * self.held(1, y * scale)))
            }
        };
        let [fx, fy] = self.intrinsics.focal;
        (self.intrinsics.pixel([x * scale, y * scale]), [across * fx, down * fy])
    }

    /// The point's gradient, from those of what [`Self::evaluate`] gives.
    #[inline(always)]
    pub fn gradient(&self, by_pixel: [f32; 2], by_jacobian: [Vec3; 2]) -> Vec3 {
        let (Vec3 { x, y, z }, [fx, fy]) = (self.point, self.intrinsics.focal);
        let (by_x, by_y) = (fx * by_pixel[0], fy * by_pixel[1]);
        let (across, down) = (by_jacobian[0] * fx, by_jacobian[1] * fy);
        let (diagonal, outward) = (across.x + down.y, by_x * x + by_y * y);
        match self.model {
            CameraModel::Orthographic => vec3(by_x, by_y, 0.0),
            CameraModel::Fisheye => {
                let Fisheye { scale, bend, twist, nearness } = Fisheye::at(self.point);
                let (skew, falloff) = (across.y + down.x, 2.0 * nearness * nearness);
                let (square, depth) =
                    (across.x * x * x + skew * x * y + down.y * y * y, across.z * x + down.z * y);
                let radial = bend * (diagonal + outward) + twist * square + falloff * depth;
                vec3(
                    x * radial + scale * by_x + bend * (2.0 * across.x * x + skew * y) - nearness * across.z,
                    y * radial + scale * by_y + bend * (2.0 * down.y * y + skew * x) - nearness * down.z,
                    falloff * (square + z * depth) - nearness * (diagonal + outward),
                )
            }
            _ => {
                let scale = 1.0 / z;
                let held = [self.held(0, x * scale), self.held(1, y * scale)];
                // A slope that is held does not follow the point.
                let free_x = if held[0] == x * scale { across.z } else { 0.0 };
                let free_y = if held[1] == y * scale { down.z } else { 0.0 };
                let tilt = (across.z + free_x) * held[0] + (down.z + free_y) * held[1];
                vec3(by_x - free_x * scale, by_y - free_y * scale, (tilt - diagonal - outward) * scale)
                    * scale
            }
        }
    }
}
