//! The work that checks descriptors, keypoints, and the sampling, smoothing and segmenting of clouds.

use super::{Answer, signed_noise};
use crate::Device;
use crate::cloud::{Index, Neighborhood, PlaneSearch, PointCloud};
use crate::register::{Iss, fpfh, iss_keypoints, match_features, shot};
use crate::runtime::Result;

const LEN: usize = 150;
const NEIGHBORHOOD: Neighborhood = Neighborhood::hybrid(0.4, 12);

/// A saddle, with normals to either side.
fn saddle(device: &Device) -> Result<Index> {
    let (points, normals): (Vec<_>, Vec<_>) = (signed_noise(3 * LEN).as_chunks().0.iter())
        .map(|&[x, y, side]| ([x, y, x * y], [-y * side, -x * side, side]))
        .unzip();
    let cloud = PointCloud::upload(device, &points)?.with_normals(Some(device.upload(&normals)?.into()))?;
    Index::new(&cloud.with_unit_normals()?)
}

pub(super) fn descriptors(device: &Device) -> Result<Answer> {
    let (index, mut answer) = (saddle(device)?, Answer::default());
    let mut options = Iss::default();
    options.non_max_radius = Some(0.2);
    let (histograms, keypoints) = (fpfh(&index, NEIGHBORHOOD)?, iss_keypoints(&index, &options)?);
    answer.exact("FPFH", &histograms.values().download()?);
    answer.exact("SHOT", &shot(&index, 0.3, None)?.values().download()?);
    answer.exact("keypoints", &keypoints.indices().download()?);
    answer.exact("matches", &match_features(&histograms, &histograms.select(&keypoints)?, true)?.download()?);
    Ok(answer)
}

pub(super) fn surfaces(device: &Device) -> Result<Answer> {
    let (index, mut answer) = (saddle(device)?, Answer::default());
    answer.exact("farthest points", &index.farthest_points(6, 1)?.indices().download()?);
    answer.exact("smoothed points", &index.gaussian_filtered(NEIGHBORHOOD, 0.2)?.download()?);
    answer.exact("consistent normals", &index.consistent_normals(6)?.download()?);
    let mut search = PlaneSearch::new(0.1);
    search.iterations = 64;
    let plane = index.cloud().segment_plane(&search)?;
    answer.exact("a plane", plane.map(|plane| plane.equation).as_slice());
    Ok(answer)
}
