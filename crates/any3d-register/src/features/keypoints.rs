//! Finds keypoints.

use any3d_cloud::{Index, Selection, check};
use any3d_register_kernels::features::iss::{MarkPeaks, Saliency};
use any3d_runtime::Result;

use super::descriptors::ball;
use crate::KERNELS;

/// The options of [`iss_keypoints`]. The defaults are Open3D's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Iss {
    /// The reach of the points whose spread is measured. The default is 6 times the [resolution](Index::resolution).
    pub salient_radius: Option<f64>,
    /// A keypoint is the most salient point within this distance. The default is 4 times the resolution.
    pub non_max_radius: Option<f64>,
    /// The second variance must be under this share of the largest.
    pub gamma_21: f64,
    /// The least variance must be under this share of the second.
    pub gamma_32: f64,
    /// The fewest points that must lie within each radius, the keypoint among them.
    pub min_neighbors: usize,
    /// If set, only so many of the nearest count.
    pub max_neighbors: Option<usize>,
}

impl Default for Iss {
    fn default() -> Self {
        Self {
            salient_radius: None,
            non_max_radius: None,
            gamma_21: 0.975,
            gamma_32: 0.975,
            min_neighbors: 5,
            max_neighbors: None,
        }
    }
}

/// Intrinsic shape signature keypoints (Zhong, 2009): where a cloud is thickest, and has three distinct axes.
pub fn iss_keypoints(index: &Index, options: &Iss) -> Result<Selection> {
    let (device, len) = (index.cloud().device(), index.cloud().len());
    let gamma_21 = check::positive("gamma_21", options.gamma_21)? as f32;
    let gamma_32 = check::positive("gamma_32", options.gamma_32)? as f32;
    let resolution = match (options.salient_radius, options.non_max_radius) {
        (Some(_), Some(_)) => 0.0,
        // Nothing but duplicates have none, and no keypoint.
        _ => index.resolution()?.max(f64::MIN_POSITIVE),
    };
    let [salient, non_max] =
        [("salient_radius", options.salient_radius, 6.0), ("non_max_radius", options.non_max_radius, 4.0)]
            .map(|(name, radius, steps)| {
                ball(name, radius.unwrap_or(steps * resolution), options.max_neighbors)
            });
    let (salient, non_max) = (index.neighborhoods(salient?)?, index.neighborhoods(non_max?)?);

    let enough = options.min_neighbors.min(u32::MAX as usize) as u32;
    let (mut saliencies, mut flags) = (device.allocate(len)?, device.allocate(len)?);
    let kernel =
        Saliency { around: salient.view(), enough, gamma_21, gamma_32, saliencies: saliencies.out() };
    device.map(&KERNELS, len, kernel)?;
    let kernel =
        MarkPeaks { around: non_max.view(), enough, saliencies: saliencies.view(), flags: flags.out() };
    device.map(&KERNELS, len, kernel)?;
    Selection::from_mask(&flags)
}
