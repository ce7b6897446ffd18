//! The cameras of a scene.

use any3d_runtime::{Buffer, Device, In, Result};
use any3d_splat_kernels::lens::{CAMERA_FLOATS, Lenses, PrepareCameras};

use crate::{CameraModel, FTheta, KERNELS, Shutter, check};

/// One camera for each image. It looks along +z, with x to the right and y down, and pixel centres lie at +0.5.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Cameras<'a> {
    /// 4x4 matrices by rows, from the world to each camera. 3DGUT takes them to be rigid.
    pub poses: In<'a, [f32; 16]>,
    /// 3x3 matrices by rows. Their skew is ignored.
    pub intrinsics: In<'a, [f32; 9]>,
    /// The width and the height of all images, each up to 32768.
    pub size: [u32; 2],
    /// The model of all.
    pub model: CameraModel,
    /// OpenCV's radial coefficients: six for each pinhole, or four for each fisheye.
    pub radial: In<'a, f32>,
    /// OpenCV's tangential coefficients, for pinholes.
    pub tangential: In<'a, [f32; 2]>,
    /// OpenCV's thin-prism coefficients, for pinholes.
    pub prism: In<'a, [f32; 4]>,
    /// The lens of [`CameraModel::FTheta`].
    pub ftheta: FTheta,
    /// The shutter of all.
    pub shutter: Shutter,
    /// The poses when a rolling shutter closes.
    pub end_poses: In<'a, [f32; 16]>,
}

pub(crate) type Prepared = Buffer<[f32; CAMERA_FLOATS]>;

impl<'a> Cameras<'a> {
    /// Pinholes with no distortion and a global shutter.
    pub fn new(poses: In<'a, [f32; 16]>, intrinsics: In<'a, [f32; 9]>, size: [u32; 2]) -> Self {
        Self {
            poses,
            intrinsics,
            size,
            model: CameraModel::Pinhole,
            radial: In::EMPTY,
            tangential: In::EMPTY,
            prism: In::EMPTY,
            ftheta: FTheta::default(),
            shutter: Shutter::Global,
            end_poses: In::EMPTY,
        }
    }

    fn is_distorted(&self) -> bool {
        !(self.radial.is_empty() && self.tangential.is_empty() && self.prism.is_empty())
    }

    /// Whether only the unscented projection can follow them.
    pub(crate) fn need_exact_lenses(&self) -> bool {
        self.is_distorted() || self.model == CameraModel::FTheta || self.shutter != Shutter::Global
    }

    pub(crate) fn check(&self, device: &Device) -> Result<()> {
        let images = self.poses.len();
        check::image_size(self.size)?;
        check::exactly(device, "poses", self.poses, images)?;
        check::exactly(device, "intrinsics", self.intrinsics, images)?;
        check::exactly(
            device,
            "end_poses",
            self.end_poses,
            if self.shutter == Shutter::Global { 0 } else { images },
        )?;
        let (radial, others) = match self.model {
            CameraModel::Pinhole => (6 * images, images),
            CameraModel::Fisheye => (4 * images, 0),
            _ => (0, 0),
        };
        check::optional(device, "radial", self.radial, radial)?;
        check::optional(device, "tangential", self.tangential, others)?;
        check::optional(device, "prism", self.prism, others)
    }

    /// What [`Self::lenses`] needs.
    #[doc(hidden)]
    pub fn prepare(&self, device: &Device) -> Result<Prepared> {
        let Self { poses, end_poses, intrinsics, radial, tangential, prism, model, .. } = *self;
        let (mut prepared, size) = (device.allocate(poses.len())?, self.size.map(|side| side as f32));
        let kernel = PrepareCameras {
            poses,
            end_poses,
            intrinsics,
            radial,
            tangential,
            prism,
            model,
            size,
            cameras: prepared.out(),
        };
        device.map(&KERNELS, poses.len(), kernel)?;
        Ok(prepared)
    }

    /// What a kernel needs to follow these cameras exactly.
    #[doc(hidden)]
    pub fn lenses<'b>(&self, prepared: &'b Prepared) -> Lenses<'b> {
        let (Self { model, ftheta, shutter, .. }, size) = (*self, self.size.map(|side| side as f32));
        Lenses { cameras: prepared.view(), model, is_distorted: self.is_distorted(), ftheta, shutter, size }
    }
}
