//! Computes descriptors.

use any3d_cloud::{Index, Neighborhood};
use any3d_register_kernels::features::fpfh::{BINS, BlendHistograms, CountAngles};
use any3d_runtime::Result;

use super::Features;
use crate::KERNELS;

/// Each point's fast point feature histogram: 33 values, as Open3D computes them. The cloud must have normals.
///
/// A point with no neighbour but itself, or one that is not finite, gets zeros.
pub fn fpfh(index: &Index, neighborhood: Neighborhood) -> Result<Features> {
    let (cloud, device) = (index.cloud(), index.cloud().device());
    let normals = cloud.required_normals("cloud", "FPFH")?;
    let neighborhoods = index.neighborhoods(neighborhood)?;
    let (around, len) = (neighborhoods.view(), cloud.len());
    let (mut simple, mut features) = (device.allocate(len)?, device.allocate(len)?);
    device.map(&KERNELS, len, CountAngles { around, normals, simple: simple.out() })?;
    device.map(&KERNELS, len, BlendHistograms { around, simple: simple.view(), features: features.out() })?;
    Features::new(features.cast(), 3 * BINS)
}
