//! Poses that owe nothing to where the clouds lie.

use any3d_cloud::{Index, Neighborhood, PointCloud, Transform};
use any3d_runtime::Result;

use super::levels::Level;
use crate::{Ransac, Status, fpfh, match_features};

/// A feature's radius and an inlier's distance, in spacings.
const FEATURE_RADIUS: f64 = 6.0;
const INLIER_DISTANCE: f64 = 1.5;

const FEATURE_NEIGHBORS: usize = 200;

/// Enough if one correspondence in 60 is right. A small cloud needs fewer.
const TRIALS: usize = 1 << 20;

/// The direction in which a cloud spreads least.
fn thinnest(cloud: &PointCloud) -> Result<[f64; 3]> {
    Ok(cloud.spread()?.map_or([0.0, 0.0, 1.0], |spread| spread.axes().0.map(|row| row[2])))
}

/// The poses that RANSAC finds from features.
///
/// A feature depends on which side its normals face, and no one rule picks the same side in any two clouds. The side
/// of the middle suits objects and rooms. One side of the thinnest axis suits terrain and single views, but that
/// axis has no sign, so the source takes each.
pub(super) fn from_features(level: &Level, seed: u64) -> Result<Vec<Transform>> {
    let (source, target) = (level.source.cloud(), level.target.cloud());
    let neighborhood = Neighborhood::hybrid(FEATURE_RADIUS * level.spacing, FEATURE_NEIGHBORS);
    let describe = |cloud: PointCloud| fpfh(&Index::new(&cloud)?, neighborhood);
    let inward = |cloud: &PointCloud| describe(cloud.with_normals_toward(cloud.middle()?.0)?);
    let along = |cloud: &PointCloud, sign: f64| {
        describe(cloud.with_normals_along(thinnest(cloud)?.map(|part| sign * part))?)
    };
    let one_side = along(target, 1.0)?;
    let features = [
        (inward(source)?, inward(target)?),
        (along(source, 1.0)?, one_side.clone()),
        (along(source, -1.0)?, one_side),
    ];

    let trials = (2 * source.len().pow(2)).min(TRIALS);
    let ransac = Ransac::new(INLIER_DISTANCE * level.spacing).max_iterations(trials).seed(seed);
    let mut poses = Vec::new();
    for (of_source, of_target) in features {
        let found = ransac.estimate(source, target, &match_features(&of_source, &of_target, false)?)?;
        poses.extend((found.status != Status::NoCorrespondences).then_some(found.transform));
    }
    Ok(poses)
}

/// The given pose, shifted so that the middles meet. It serves shapes that have no features.
pub(super) fn centered(level: &Level, initial: Transform) -> Result<Transform> {
    let (from, to) = (initial.apply(level.source.cloud().middle()?.0), level.target.cloud().middle()?.0);
    Ok(Transform::shift([0, 1, 2].map(|axis| to[axis] - from[axis])) * initial)
}
