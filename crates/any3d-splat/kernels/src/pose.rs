//! A map from the world to a camera, and sums of its gradients.

use any3d_device::linear::{Mat3, Vec3, vec3};
use any3d_device::{Lane, Out, rolled, unroll};

/// An affine map.
#[derive(Clone, Copy)]
pub struct Pose {
    pub linear: Mat3,
    pub shift: Vec3,
}

impl Pose {
    /// From a 4x4 matrix by rows.
    #[inline(always)]
    pub fn new(m: [f32; 16]) -> Self {
        let linear = Mat3::from_rows(vec3(m[0], m[1], m[2]), vec3(m[4], m[5], m[6]), vec3(m[8], m[9], m[10]));
        Self { linear, shift: vec3(m[3], m[7], m[11]) }
    }

    /// The sums have gsplat's order. A surfel seen edge-on is so thin that its mean's last bit shows in gradients.
    #[inline(always)]
    pub fn apply(&self, point: Vec3) -> Vec3 {
        let Mat3 { x, y, z } = self.linear.transposed();
        (y * point.y).plus_scaled(x, point.x).plus_scaled(z, point.z) + self.shift
    }

    /// Where the camera stands.
    #[inline(always)]
    pub fn eye(&self) -> Vec3 {
        -(self.linear.inverse() * self.shift)
    }

    /// The gradient from that of a point or a direction which the inverse of this map gave, or zeros if it has none.
    #[inline(always)]
    pub fn inverse_gradient(&self, (result, w): (Vec3, f32), by_result: Vec3) -> PoseGradient {
        let (top, bottom) = (-self.linear.inverse().transposed_times(by_result), -self.eye().dot(by_result));
        if !top.is_finite() {
            return PoseGradient::default();
        }
        PoseGradient { linear: top.outer(result), shift: top * w, last_row: (result * bottom, w * bottom) }
    }
}

/// The gradient of a pose's 4x4 matrix. Its last row has one too, wherever the matrix is inverted.
#[derive(Clone, Copy, Default)]
pub struct PoseGradient {
    pub linear: Mat3,
    pub shift: Vec3,
    pub last_row: (Vec3, f32),
}

impl PoseGradient {
    #[inline(always)]
    pub fn new(linear: Mat3, shift: Vec3) -> Self {
        Self { linear, shift, ..Self::default() }
    }

    /// Adds the wave's gradients to an image's matrix. All lanes of the wave call it.
    #[inline(always)]
    #[track_caller]
    pub fn add_to(&self, lane: &impl Lane, matrices: Out<f32>, image: u32) {
        let (Mat3 { x, y, z }, shift) = (self.linear, self.shift);
        let mut rows = [(x, shift.x), (y, shift.y), (z, shift.z), self.last_row];
        for row in rolled(4) {
            let parts = [rows[0].0.x, rows[0].0.y, rows[0].0.z, rows[0].1];
            unroll::<4>(|column| {
                let sum = lane.wave_sum_f32(parts[column]);
                if lane.index_in_wave() == 0 && sum != 0.0 {
                    matrices.atomic(16 * image as usize + 4 * row as usize + column).add(sum);
                }
            });
            rows = [rows[1], rows[2], rows[3], rows[0]];
        }
    }
}
