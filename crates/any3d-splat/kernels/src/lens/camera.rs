//! What each camera needs working out once, and its pose while the shutter rolls.

use any3d_device::linear::{Quat, Vec3};
use any3d_device::math::{atan2, ceil, floor, sin_cos, sqrt};
use any3d_device::{In, MapKernel, Out, arguments, entry_point, rolled};

use super::distortion::{Rational, fisheye};
use super::{CameraModel, FTheta, Intrinsics, Shutter};
use crate::pose::Pose;

/// The size of a prepared camera.
pub const CAMERA_FLOATS: usize = 32;

/// Below this angle between quaternions, a straight line between them is as good as the arc.
const SHORT_ARC: f32 = 1e-3;

arguments! {
    /// The cameras of all images, with exact lenses.
    pub struct Lenses<'a> {
        /// What [`PrepareCameras`] wrote.
        pub cameras: In<'a, [f32; CAMERA_FLOATS]>,
        /// The model of all.
        pub model: CameraModel,
        /// Whether there are any coefficients of distortion.
        pub is_distorted: bool,
        /// Used by that model alone.
        pub ftheta: FTheta,
        /// The shutter of all.
        pub shutter: Shutter,
        /// The width and the height.
        pub size: [f32; 2],
    }
}

/// One prepared camera.
pub(crate) struct Camera {
    turns: [Quat; 2],
    shifts: [Vec3; 2],
    /// The angle between the two quaternions.
    arc: f32,
    /// Where a fisheye's image ends or folds back.
    pub(super) max_angle: f32,
    pub(super) intrinsics: Intrinsics,
    pub(super) distortion: Rational,
}

#[inline(always)]
fn part<const N: usize>(floats: &[f32; CAMERA_FLOATS], first: usize) -> [f32; N] {
    core::array::from_fn(|offset| floats[first + offset])
}

impl Camera {
    #[inline(always)]
    fn from_floats(all: &[f32; CAMERA_FLOATS]) -> Self {
        Self {
            turns: [part(all, 0).into(), part(all, 4).into()],
            shifts: [part(all, 8).into(), part(all, 11).into()],
            arc: all[14],
            max_angle: all[15],
            intrinsics: Intrinsics { focal: part(all, 16), centre: part(all, 18) },
            distortion: Rational { radial: part(all, 20), tangential: part(all, 26), prism: part(all, 28) },
        }
    }

    #[inline(always)]
    #[rustfmt::skip]
    fn to_floats(&self) -> [f32; CAMERA_FLOATS] {
        let ([a, b], [s, t]) = (self.turns, self.shifts);
        let Intrinsics { focal: [fx, fy], centre: [cx, cy] } = self.intrinsics;
        let Rational { radial: k, tangential: p, prism: q } = self.distortion;
        [
            a.w, a.v.x, a.v.y, a.v.z, b.w, b.v.x, b.v.y, b.v.z, s.x, s.y, s.z, t.x, t.y, t.z, self.arc, self.max_angle,
            fx, fy, cx, cy, k[0], k[1], k[2], k[3], k[4], k[5], p[0], p[1], q[0], q[1], q[2], q[3],
        ]
    }

    /// The pose at a time from 0 to 1.
    #[inline(always)]
    pub fn pose(&self, time: f32) -> Pose {
        // The rotation does not mind the quaternion's length, so the weights need no common divisor.
        let weight = |part: f32| if self.arc < SHORT_ARC { part } else { sin_cos(part * self.arc).0 };
        let turn = self.turns[0] * weight(1.0 - time) + self.turns[1] * weight(time);
        Pose {
            linear: turn.rotation(),
            shift: self.shifts[0].plus_scaled(self.shifts[1] - self.shifts[0], time),
        }
    }
}

impl Lenses<'_> {
    #[inline(always)]
    pub(crate) fn camera(&self, image: u32) -> Camera {
        Camera::from_floats(&self.cameras.get(image as usize))
    }

    /// When a pixel is read, from 0 to 1.
    #[inline(always)]
    pub(crate) fn time(&self, [x, y]: [f32; 2]) -> f32 {
        let [width, height] = self.size;
        let (line, lines) = match self.shutter {
            Shutter::TopToBottom => (floor(y), height),
            Shutter::LeftToRight => (floor(x), width),
            Shutter::BottomToTop => (height - ceil(y), height),
            Shutter::RightToLeft => (width - ceil(x), width),
            Shutter::Global => return 0.0,
        };
        line / (lines - 1.0).max(1.0)
    }
}

arguments! {
    /// Prepares each image's camera. Coefficients that are empty count as zeros.
    pub struct PrepareCameras<'a> {
        /// Rigid maps from the world to each camera.
        pub poses: In<'a, [f32; 16]>,
        /// The same when the shutter closes, or nothing.
        pub end_poses: In<'a, [f32; 16]>,
        /// 3x3 matrices.
        pub intrinsics: In<'a, [f32; 9]>,
        /// Six for each pinhole, or four for each fisheye.
        pub radial: In<'a, f32>,
        /// Two for each pinhole.
        pub tangential: In<'a, [f32; 2]>,
        /// Four for each pinhole.
        pub prism: In<'a, [f32; 4]>,
        /// The model of all.
        pub model: CameraModel,
        /// The width and the height.
        pub size: [f32; 2],
        /// For [`Lenses`].
        pub cameras: Out<'a, [f32; CAMERA_FLOATS]>,
    }
}

impl PrepareCameras<'_> {
    /// The first angle at which a fisheye's image stops growing, or else one that reaches the image's corners.
    #[inline(always)]
    fn max_angle(&self, Intrinsics { focal, centre }: Intrinsics, radial: [f32; 6]) -> f32 {
        let (x, y) = (centre[0].max(self.size[0] - centre[0]), centre[1].max(self.size[1] - centre[1]));
        let corner = sqrt(x * x + y * y) / focal[0].min(focal[1]);
        let (mut angle, mut step) = (0.0, corner / 256.0);
        for _ in rolled(300) {
            if fisheye(radial, angle + step).1 > 0.0 { angle += step } else { step /= 2.0 }
        }
        angle.min(corner)
    }
}

impl MapKernel for PrepareCameras<'_> {
    #[inline(always)]
    fn run(&self, image: usize) {
        let start = Pose::new(self.poses.get(image));
        let end = if self.end_poses.is_empty() { start } else { Pose::new(self.end_poses.get(image)) };
        let (first, last) = (Quat::from_rotation(start.linear), Quat::from_rotation(end.linear));
        let last = if first.dot(last) < 0.0 { -last } else { last };
        let (apart, together) = (last - first, last + first);

        let (is_fisheye, intrinsics) =
            (self.model == CameraModel::Fisheye, Intrinsics::new(self.intrinsics.get(image)));
        let count = if self.radial.is_empty() { 0 } else { 6 - 2 * is_fisheye as usize };
        let radial =
            core::array::from_fn(|k| if k < count { self.radial.get(image * count + k) } else { 0.0 });
        let camera = Camera {
            turns: [first, last],
            shifts: [start.shift, end.shift],
            arc: 2.0 * atan2(sqrt(apart.dot(apart)), sqrt(together.dot(together))),
            max_angle: if is_fisheye { self.max_angle(intrinsics, radial) } else { 0.0 },
            intrinsics,
            distortion: Rational {
                radial,
                tangential: if self.tangential.is_empty() { [0.0; 2] } else { self.tangential.get(image) },
                prism: if self.prism.is_empty() { [0.0; 4] } else { self.prism.get(image) },
            },
        };
        self.cameras.set(image, camera.to_floats());
    }
}

entry_point!(map prepare_cameras: PrepareCameras<'_>);
