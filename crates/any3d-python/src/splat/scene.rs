//! Splats and cameras as Python passes them.

use any3d::runtime::Error;
use any3d::splat::{CameraModel, Cameras, FTheta, Shutter, Splats};

use super::{Capsule, Held};
use crate::error::Result;
use crate::queue::Queue;

/// The number of batches, and means, quaternions, scales, covariances and opacities.
pub type SplatArguments<'py> = (usize, Capsule<'py>, Capsule<'py>, Capsule<'py>, Capsule<'py>, Capsule<'py>);

/// The fields of [`FTheta`].
type FThetaFields = ([f32; 6], [f32; 6], bool, f32, [f32; 3]);

/// The size, and the model and the shutter as their places in gsplat's lists.
type Optics = ([u32; 2], usize, usize, Option<FThetaFields>);

/// Poses, end poses, intrinsics, and the radial, tangential and thin-prism coefficients.
pub type CameraArguments<'py> =
    (Optics, Capsule<'py>, Capsule<'py>, Capsule<'py>, Capsule<'py>, Capsule<'py>, Capsule<'py>);

pub struct HeldSplats<'a> {
    batches: usize,
    means: Held<'a, [f32; 3]>,
    quats: Held<'a, [f32; 4]>,
    scales: Held<'a, [f32; 3]>,
    covariances: Held<'a, [f32; 6]>,
    opacities: Held<'a, f32>,
}

impl<'a> HeldSplats<'a> {
    pub fn new(
        queue: &Queue,
        (batches, means, quats, scales, covariances, opacities): &'a SplatArguments,
    ) -> Result<Self> {
        Ok(Self {
            batches: *batches,
            means: Held::new(queue, "means", means)?,
            quats: Held::new(queue, "quats", quats)?,
            scales: Held::new(queue, "scales", scales)?,
            covariances: Held::new(queue, "covars", covariances)?,
            opacities: Held::new(queue, "opacities", opacities)?,
        })
    }

    pub fn view(&self) -> Splats<'_> {
        let mut splats =
            Splats::new(self.means.view(), self.quats.view(), self.scales.view(), self.opacities.view());
        (splats.batches, splats.covariances) = (self.batches, self.covariances.view());
        splats
    }
}

pub struct HeldCameras<'a> {
    size: [u32; 2],
    model: CameraModel,
    shutter: Shutter,
    ftheta: FTheta,
    poses: Held<'a, [f32; 16]>,
    end_poses: Held<'a, [f32; 16]>,
    intrinsics: Held<'a, [f32; 9]>,
    radial: Held<'a, f32>,
    tangential: Held<'a, [f32; 2]>,
    prism: Held<'a, [f32; 4]>,
}

fn pick<T: Copy>(name: &'static str, choices: &[T], index: usize) -> Result<T> {
    Ok(*choices.get(index).ok_or_else(|| Error::argument(name, "is not known"))?)
}

impl<'a> HeldCameras<'a> {
    pub fn new(queue: &Queue, arguments: &'a CameraArguments) -> Result<Self> {
        use {CameraModel as Model, Shutter::*};
        let ((size, model, shutter, ftheta), poses, end_poses, intrinsics, radial, tangential, prism) =
            arguments;
        let (distance_to_angle, angle_to_distance, is_defined_by_distance, max_angle, skew) =
            ftheta.unwrap_or_default();
        Ok(Self {
            size: *size,
            model: pick(
                "camera_model",
                &[Model::Pinhole, Model::Orthographic, Model::Fisheye, Model::FTheta],
                *model,
            )?,
            shutter: pick(
                "rolling_shutter",
                &[TopToBottom, LeftToRight, BottomToTop, RightToLeft, Global],
                *shutter,
            )?,
            ftheta: FTheta { distance_to_angle, angle_to_distance, is_defined_by_distance, max_angle, skew },
            poses: Held::new(queue, "viewmats", poses)?,
            end_poses: Held::new(queue, "viewmats_rs", end_poses)?,
            intrinsics: Held::new(queue, "Ks", intrinsics)?,
            radial: Held::new(queue, "radial_coeffs", radial)?,
            tangential: Held::new(queue, "tangential_coeffs", tangential)?,
            prism: Held::new(queue, "thin_prism_coeffs", prism)?,
        })
    }

    pub fn view(&self) -> Cameras<'_> {
        let mut cameras = Cameras::new(self.poses.view(), self.intrinsics.view(), self.size);
        (cameras.model, cameras.ftheta) = (self.model, self.ftheta);
        (cameras.shutter, cameras.end_poses) = (self.shutter, self.end_poses.view());
        (cameras.radial, cameras.tangential, cameras.prism) =
            (self.radial.view(), self.tangential.view(), self.prism.view());
        cameras
    }
}
