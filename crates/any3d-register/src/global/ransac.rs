//! Random sample consensus on correspondences.

use std::array::from_fn;

use any3d_cloud::{PointCloud, Transform, check};
use any3d_device::Random;
use any3d_device::linear::{Quat, Vec3};
use any3d_register_kernels::state::Pose;
use any3d_register_kernels::triples::ScoreTriples;
use any3d_runtime::{Buffer, Error, Result};

use super::{Matched, check_rows, similarity};
use crate::estimate::Estimate;
use crate::features::{Features, match_features};
use crate::{KERNELS, Loss, Registration, Status};

/// Batches grow from the one to the other, so that an easy problem costs little and a hard one few launches.
const FIRST_BATCH: usize = 256;
const LARGEST_BATCH: usize = 1 << 18;

/// The steps of the fit to the inliers, which are chosen anew in each.
const REFITS: usize = 6;

/// Fewer mutual pairs are too few to draw from.
const FEW_PAIRS: usize = 9;

/// The options of RANSAC.
///
/// A trial draws three correspondences. If they pass the checks, their pose is scored by how many correspondences
/// it brings within the distance. The best pose is then fitted to those.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ransac {
    max_distance: f64,
    edge_similarity: f64,
    sample_distance: f64,
    max_iterations: usize,
    confidence: f64,
    is_mutual: bool,
    seed: u64,
}

impl Ransac {
    /// With inliers nearer than `max_distance`, for up to 100,000 trials.
    pub fn new(max_distance: f64) -> Self {
        Self {
            max_distance,
            edge_similarity: 0.9,
            sample_distance: max_distance,
            max_iterations: 100_000,
            confidence: 0.999,
            is_mutual: false,
            seed: 0,
        }
    }

    /// Sets the least ratio of a trial's edge and its match. It is 0.9, and 0 checks nothing.
    pub fn edge_similarity(self, edge_similarity: f64) -> Self {
        Self { edge_similarity, ..self }
    }

    /// Sets how near a trial's pose must bring its own three pairs. It is the inliers' distance, and may be infinite.
    pub fn sample_distance(self, sample_distance: f64) -> Self {
        Self { sample_distance, ..self }
    }

    /// Sets the most trials.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// It stops once a trial of three inliers has been drawn with this chance. It is 0.999, and 1 takes all trials.
    pub fn confidence(self, confidence: f64) -> Self {
        Self { confidence, ..self }
    }

    /// Sets whether features must be each other's nearest, unless that leaves fewer than nine pairs.
    pub fn mutual(self, is_mutual: bool) -> Self {
        Self { is_mutual, ..self }
    }

    /// Sets the seed of the trials.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Finds the pose that takes the source onto the target, from pairs of an index in each.
    ///
    /// The result's iterations are the trials, and it has converged if they reached the confidence.
    pub fn align(
        &self,
        source: &PointCloud,
        target: &PointCloud,
        correspondences: &Buffer<[u32; 2]>,
    ) -> Result<Registration> {
        self.estimate(source, target, correspondences)?.evaluated(source, target, self.max_distance)
    }

    /// The same from each point of the source with the point of the target whose feature is nearest.
    pub fn align_features(
        &self,
        source: &PointCloud,
        target: &PointCloud,
        source_features: &Features,
        target_features: &Features,
    ) -> Result<Registration> {
        check_rows(source, target, source_features, target_features)?;
        let mut pairs = match_features(source_features, target_features, self.is_mutual)?;
        if self.is_mutual && pairs.len() < FEW_PAIRS {
            pairs = match_features(source_features, target_features, false)?;
        }
        self.align(source, target, &pairs)
    }

    pub(crate) fn estimate(
        &self,
        source: &PointCloud,
        target: &PointCloud,
        correspondences: &Buffer<[u32; 2]>,
    ) -> Result<Estimate> {
        let square =
            check::squared_radius("max_distance", check::positive("max_distance", self.max_distance)?)?;
        let sample_square = check::squared_radius("sample_distance", self.sample_distance)?;
        let similarity = similarity("edge_similarity", self.edge_similarity)?;
        if !(0.0..=1.0).contains(&self.confidence) {
            return Err(Error::argument(
                "confidence",
                format!("must be from 0 to 1, not {}", self.confidence),
            ));
        }
        let matched = Matched::new(source, target, correspondences)?;
        let (mut best, mut most, mut needed) = (None, 0, f64::INFINITY);
        let (mut done, mut random) = (0, Random::new(self.seed));
        while matched.len() >= 3 && done < self.max_iterations && (done as f64) < needed {
            let batch = (3 * done).clamp(FIRST_BATCH, LARGEST_BATCH).min(self.max_iterations - done);
            let passed = matched.passing(random.at(0), batch, similarity, sample_square)?;
            if let Some((count, pose)) = matched.best_above(most, random.at(0), &passed, square)? {
                let chance = (count as f64 / matched.len() as f64).powi(3);
                (best, most) = (Some(pose), count);
                if self.confidence < 1.0 {
                    needed = (-self.confidence).ln_1p() / (-chance).ln_1p();
                }
            }
            (done, random) = (done + batch, random.at(1));
        }
        let Some(best) = best else { return Ok(Estimate { iterations: done, ..Estimate::NONE }) };
        let found = matched.fit(matched.transform(best)?, REFITS, || Loss::Tukey(self.max_distance))?;
        let is_unsure = found.status == Status::Converged && (done as f64) < needed;
        let status = if is_unsure { Status::IterationLimit } else { found.status };
        Ok(Estimate { iterations: done, status, ..found })
    }
}

impl Matched {
    /// The first of these trials with the most inliers, if those are more than `floor`.
    fn best_above(
        &self,
        floor: u32,
        random: Random,
        passed: &Buffer<u32>,
        square: f32,
    ) -> Result<Option<(u32, Pose)>> {
        let (device, trials) = (self.source.device(), self.trials(random));
        let (mut poses, mut counts) = (device.allocate(passed.len())?, device.zeros(passed.len())?);
        let kernel =
            ScoreTriples { trials, passed: passed.view(), square, poses: poses.out(), counts: counts.out() };
        device.groups(&KERNELS, passed.len(), kernel)?;
        match counts.download()?.into_iter().enumerate().rev().max_by_key(|&(_, count)| count) {
            Some((at, count)) if count > floor => {
                Ok(Some((count, device.download(poses.view().slice(at..at + 1))?[0])))
            }
            _ => Ok(None),
        }
    }

    /// A pose between the offsets, as one between the clouds that is rigid in float64.
    fn transform(&self, pose: Pose) -> Result<Transform> {
        let world = |offset: Vec3, cloud: &PointCloud, sign: f64| {
            Transform::shift(from_fn(|axis| sign * (cloud.origin()[axis] + offset.to_array()[axis] as f64)))
        };
        let turn = Transform::rotation(Quat::from_rotation(pose.linear).to_array().map(f64::from))?;
        Ok(world(pose.image, &self.target, 1.0) * turn * world(pose.anchor, &self.source, -1.0))
    }
}
