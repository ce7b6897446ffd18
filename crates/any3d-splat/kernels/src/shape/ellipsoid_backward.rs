//! From the moments that blending summed for 3DGUT to the gradients of splats and poses.
//!
//! The logarithm of alpha is `-|p|^2 / 2` for the ray's point p nearest to zero in the splat's space. Since p is
//! the best point, a change that slides it along the ray has no effect, and its first two moments say all.

use any3d_device::linear::{Mat3, Quat, Vec3};
use any3d_device::{GroupKernel, In, Lane, Out, SharedMemory, SoloLane, Vec4, arguments, entry_point};

use super::ellipsoid::MIN_SCALE;
use crate::pose::{Pose, PoseGradient};
use crate::{ROW_LANES, Rows};

/// Three first moments, six second ones, the opacity's gradient, and two of filler.
pub const ELLIPSOID_COLUMNS: usize = 12;

/// What blending summed for one row.
#[derive(Clone, Copy)]
pub struct Moments {
    first: Vec3,
    second: Mat3,
}

/// The gradients that follow from [`Moments`].
pub struct Strain {
    /// The mean's.
    pub by_mean: Vec3,
    /// The quaternion's.
    pub by_quat: Quat,
    /// The scales'.
    pub by_scale: Vec3,
    /// The sum of the offsets from the mean, each times the pull on the mean there.
    tensor: Mat3,
}

impl Moments {
    /// The moments of a row's first [`ELLIPSOID_COLUMNS`] unless all are zero, and the opacity's gradient.
    #[inline(always)]
    pub fn new(
        [[x, y, z, xx], [xy, xz, yy, yz], [zz, by_opacity, ..]]: [[f32; 4]; 3],
    ) -> (Option<Self>, f32) {
        let moments = Self { first: [x, y, z].into(), second: Mat3::symmetric([xx, xy, xz, yy, yz, zz]) };
        ([x, y, z, xx, yy, zz].iter().any(|&sum| sum != 0.0).then_some(moments), by_opacity)
    }

    /// The gradients of the row's splat.
    #[inline(always)]
    pub fn strain(&self, quat: Quat, scales: [f32; 3]) -> Strain {
        let (Self { first, second }, sizes) = (*self, scales.map(|scale| scale.abs().max(MIN_SCALE)));
        let (turn, shrink) = (quat.rotation(), Vec3::from(sizes.map(f32::recip)));
        let tensor = turn.scale_columns(sizes.into()) * second.scale_columns(shrink) * turn.transposed();
        let signs = Vec3::from(scales.map(|scale| 1_f32.copysign(scale)));
        Strain {
            by_mean: turn * first.times(shrink),
            by_quat: quat.rotation_gradient(-tensor * turn),
            by_scale: Vec3::from([second.x.x, second.y.y, second.z.z]).times(shrink).times(signs),
            tensor,
        }
    }
}

arguments! {
    /// Takes a group for each [`ROW_LANES`] splats of each batch.
    pub struct EllipsoidsBackward<'a> {
        /// The splats of each batch.
        pub means: In<'a, [f32; 3]>,
        /// Their rotations.
        pub quats: In<'a, [f32; 4]>,
        /// Their standard deviations.
        pub scales: In<'a, [f32; 3]>,
        /// Each image's rigid pose.
        pub poses: In<'a, [f32; 16]>,
        /// Dense, with all seen.
        pub rows: Rows<'a>,
        /// What blending summed.
        pub sums: In<'a, Vec4<f32>>,
        /// The number of channels that each row has after its [`ELLIPSOID_COLUMNS`].
        pub channels: usize,
        /// An output.
        pub by_means: Out<'a, [f32; 3]>,
        /// An output.
        pub by_quats: Out<'a, [f32; 4]>,
        /// An output.
        pub by_scales: Out<'a, [f32; 3]>,
        /// For each row the gradients of its opacity and its channels, so that the moments can be freed.
        pub rest: Out<'a, f32>,
        /// Sixteen for each image, which are added to, unless this is empty.
        pub by_poses: Out<'a, f32>,
    }
}

impl EllipsoidsBackward<'_> {
    /// Copies the rest of a row, and gives its moments unless all are zero.
    #[inline(always)]
    fn take(&self, row: usize) -> Option<Moments> {
        let vectors = (ELLIPSOID_COLUMNS + self.channels).div_ceil(4);
        let (sums, first) = (self.sums.slice(row * vectors..(row + 1) * vectors), row * (1 + self.channels));
        let (moments, by_opacity) = Moments::new([sums.get(0).0, sums.get(1).0, sums.get(2).0]);
        self.rest.set(first, by_opacity);
        for channel in 0..self.channels {
            self.rest.set(first + 1 + channel, sums.cast::<f32>().get(ELLIPSOID_COLUMNS + channel));
        }
        moments
    }

    #[inline(always)]
    fn visit(&self, lane: &impl Lane, batch: u32, splat: u32) {
        let source = self.rows.dense(batch, splat);
        let (mut by_mean, mut by_quat, mut by_scale) = (Vec3::ZERO, Quat::default(), Vec3::ZERO);
        for image in self.rows.images(batch) {
            let (moments, mut by_pose) =
                (self.rows.row(image, splat).and_then(|row| self.take(row)), PoseGradient::default());
            if let Some(moments) = moments {
                let strain = moments.strain(self.quats.get(source).into(), self.scales.get(source));
                (by_mean, by_quat, by_scale) =
                    (by_mean + strain.by_mean, by_quat + strain.by_quat, by_scale + strain.by_scale);
                if !self.by_poses.is_empty() {
                    let (linear, mean) =
                        (Pose::new(self.poses.get(image as usize)).linear, self.means.get(source));
                    by_pose = PoseGradient::new(
                        linear * (strain.tensor.transposed() + strain.by_mean.outer(mean.into())),
                        linear * strain.by_mean,
                    );
                }
            }
            if !self.by_poses.is_empty() && lane.ballot(moments.is_some()) != 0 {
                by_pose.add_to(lane, self.by_poses, image);
            }
        }
        if splat < self.rows.splats {
            self.by_means.set(source, by_mean.to_array());
            self.by_quats.set(source, by_quat.to_array());
            self.by_scales.set(source, by_scale.to_array());
        }
    }
}

impl GroupKernel for EllipsoidsBackward<'_> {
    const LANES: u32 = ROW_LANES;
    const REGISTERS: u32 = 80;
    const SHARED_BYTES: usize = 0;

    fn run(&self, lane: &impl Lane, _: SharedMemory<'_>) {
        let (batch, first) = self.rows.locate(lane.group());
        self.visit(lane, batch, first + lane.index());
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        let (batch, first) = self.rows.locate(group);
        for splat in first..first + ROW_LANES {
            self.visit(&SoloLane { group }, batch, splat);
        }
    }
}

entry_point!(group ellipsoids_backward: EllipsoidsBackward<'_>);
