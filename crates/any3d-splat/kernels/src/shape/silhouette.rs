//! The box around an ellipsoid's image through a plain pinhole, which is often much less than its tiles.

use any3d_device::linear::{Mat3, Quat};
use any3d_device::math::fast_log2;
use any3d_device::{Divisor, In, arguments};

use super::limit;
use super::quadric::outline;
use crate::lens::Intrinsics;
use crate::pose::Pose;

arguments! {
    /// Splats and their rigid cameras.
    pub struct Silhouettes<'a> {
        /// The splats of each batch.
        pub means: In<'a, [f32; 3]>,
        /// Their rotations.
        pub quats: In<'a, [f32; 4]>,
        /// Their standard deviations.
        pub scales: In<'a, [f32; 3]>,
        /// Each image's pose.
        pub poses: In<'a, [f32; 16]>,
        /// Each image's 3x3 matrix.
        pub intrinsics: In<'a, [f32; 9]>,
        /// The number of images in a batch.
        pub cameras: Divisor,
    }
}

impl Silhouettes<'_> {
    /// For a fit that needs none.
    pub const NONE: Self = Self {
        means: In::EMPTY,
        quats: In::EMPTY,
        scales: In::EMPTY,
        poses: In::EMPTY,
        intrinsics: In::EMPTY,
        cameras: Divisor::new(1),
    };

    /// The least and the greatest pixel coordinates that a dense row may reach on each axis.
    #[inline(always)]
    pub(crate) fn extent(&self, row: usize, splats: Divisor, opacity: f32) -> Option<[[f32; 2]; 2]> {
        let (image, splat) = splats.div_rem(row as u32);
        let source = (self.cameras.div_rem(image).0 * splats.get() + splat) as usize;
        let (pose, lens) =
            (Pose::new(self.poses.get(image as usize)), Intrinsics::new(self.intrinsics.get(image as usize)));
        let axes =
            Quat::from(self.quats.get(source)).rotation().scale_columns(self.scales.get(source).into());
        let (Mat3 { x, y, z }, mean) = (pose.linear * axes, pose.apply(self.means.get(source).into()));
        let limit = limit(fast_log2(opacity));
        let (across, down) =
            (outline((x, mean.x), (z, mean.z), limit)?, outline((y, mean.y), (z, mean.z), limit)?);
        let (first, last) = (lens.pixel([across[0], down[0]]), lens.pixel([across[1], down[1]]));
        // Blending turns the pose into a quaternion, which may move a ray a little.
        let along = |axis: usize| [first[axis].min(last[axis]) - 0.25, first[axis].max(last[axis]) + 0.25];
        Some([along(0), along(1)])
    }
}
