//! Computes descriptors.

use any3d_cloud::{Index, Neighborhood, check};
use any3d_register_kernels::features::fpfh::{BINS, BlendHistograms, CountAngles};
use any3d_register_kernels::features::shot::{DIMENSION, Shot};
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

/// Each point's signature of histograms of orientations (SHOT): 352 values of unit length, from the points nearer
/// than `radius`, or the `max_neighbors` nearest of those. The cloud must have normals.
///
/// A point with under five neighbours that lie apart from it gets zeros.
pub fn shot(index: &Index, radius: f64, max_neighbors: Option<usize>) -> Result<Features> {
    let (cloud, device) = (index.cloud(), index.cloud().device());
    let normals = cloud.required_normals("cloud", "SHOT")?;
    let neighborhoods = index.neighborhoods(ball("radius", radius, max_neighbors)?)?;
    let mut features = device.zeros(cloud.len() * DIMENSION)?;
    let kernel =
        Shot { around: neighborhoods.view(), radius: radius as f32, normals, features: features.out() };
    device.map(&KERNELS, cloud.len(), kernel)?;
    Features::new(features, DIMENSION)
}

/// The points within a finite radius, up to a number if there is one.
pub(super) fn ball(name: &'static str, radius: f64, max_neighbors: Option<usize>) -> Result<Neighborhood> {
    check::positive(name, radius)?;
    Ok(match max_neighbors {
        Some(count) => Neighborhood::hybrid(radius, check::at_least_one("max_neighbors", count)?),
        None => Neighborhood::within(radius),
    })
}
