//! Fast global registration (Zhou, Park and Koltun, 2016).

use any3d_cloud::{PointCloud, Selection, Transform, check};
use any3d_device::Random;
use any3d_register_kernels::triples::ListTriples;
use any3d_runtime::{Buffer, Error, Result};

use super::{Matched, check_rows, similarity};
use crate::estimate::Estimate;
use crate::features::{Features, match_features};
use crate::{KERNELS, Loss, Registration};

/// The tuple test draws so many triples for each correspondence, up to a limit.
const TRIALS_PER_PAIR: usize = 100;
const MAX_TRIALS: usize = 1 << 24;

/// The loss narrows after so many steps.
const STEPS_PER_SCALE: usize = 4;

/// The options of fast global registration, whose defaults are those of Open3D and cupoch.
///
/// It keeps the correspondences that make congruent triangles, and fits them with a Geman-McClure loss whose scale
/// falls from their size: twice the matched points' median distance from their middle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FastGlobal {
    max_distance: f64,
    is_absolute: bool,
    division_factor: f64,
    iterations: usize,
    tests_tuples: bool,
    tuple_scale: f64,
    max_tuples: usize,
    seed: u64,
}

impl Default for FastGlobal {
    fn default() -> Self {
        Self {
            max_distance: 0.025,
            is_absolute: false,
            division_factor: 1.4,
            iterations: 64,
            tests_tuples: true,
            tuple_scale: 0.95,
            max_tuples: 1000,
            seed: 0,
        }
    }
}

impl FastGlobal {
    /// Sets the scale at which the loss stops narrowing, and within which the result's pairs lie. It is 0.025.
    pub fn max_distance(self, max_distance: f64) -> Self {
        Self { max_distance, ..self }
    }

    /// Sets whether that distance is a length. By default it is a share of the size.
    pub fn absolute_scale(self, is_absolute: bool) -> Self {
        Self { is_absolute, ..self }
    }

    /// Sets what the loss's squared scale is divided by every four steps. It is 1.4, and 1 keeps the scale.
    pub fn division_factor(self, division_factor: f64) -> Self {
        Self { division_factor, ..self }
    }

    /// Sets the number of steps, which is 64.
    pub fn iterations(self, iterations: usize) -> Self {
        Self { iterations, ..self }
    }

    /// Sets whether only correspondences that pass the tuple test count, as by default.
    pub fn tuple_test(self, tests_tuples: bool) -> Self {
        Self { tests_tuples, ..self }
    }

    /// Sets the least ratio of a tuple's edge and its match, which is 0.95.
    pub fn tuple_scale(self, tuple_scale: f64) -> Self {
        Self { tuple_scale, ..self }
    }

    /// Sets the most tuples to keep, which is 1000.
    pub fn max_tuples(self, max_tuples: usize) -> Self {
        Self { max_tuples, ..self }
    }

    /// Sets the seed of the tuples.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Finds the pose that takes the source onto the target, from pairs of an index in each.
    pub fn align(
        &self,
        source: &PointCloud,
        target: &PointCloud,
        correspondences: &Buffer<[u32; 2]>,
    ) -> Result<Registration> {
        check::positive("max_distance", self.max_distance)?;
        if check::positive("division_factor", self.division_factor)? < 1.0 {
            let problem = format!("must be at least 1, not {}", self.division_factor);
            return Err(Error::argument("division_factor", problem));
        }
        let matched = self.consistent(Matched::new(source, target, correspondences)?)?;
        let ((from, source_radius), (to, target_radius)) =
            (matched.source.middle()?, matched.target.middle()?);
        let size = (2.0 * source_radius.max(target_radius)).max(f32::MIN_POSITIVE.into());
        let max_distance = self.max_distance * if self.is_absolute { 1.0 } else { size };

        let (initial, mut scale, mut step) =
            (Transform::shift([0, 1, 2].map(|at| to[at] - from[at])), size, 0);
        let estimate = match matched.len() {
            0 => Estimate::NONE,
            _ => matched.fit(initial, self.iterations, || {
                if step % STEPS_PER_SCALE == 1 && scale > max_distance {
                    scale /= self.division_factor.sqrt();
                }
                step += 1;
                Loss::GemanMcClure(scale)
            })?,
        };
        estimate.evaluated(source, target, max_distance)
    }

    /// The same from the points whose features are each other's nearest.
    pub fn align_features(
        &self,
        source: &PointCloud,
        target: &PointCloud,
        source_features: &Features,
        target_features: &Features,
    ) -> Result<Registration> {
        check_rows(source, target, source_features, target_features)?;
        self.align(source, target, &match_features(source_features, target_features, true)?)
    }

    /// The pairs of the first tuples that pass. A pair counts once for each tuple that it is in.
    fn consistent(&self, matched: Matched) -> Result<Matched> {
        let similarity = similarity("tuple_scale", self.tuple_scale)?;
        let most = check::at_least_one("max_tuples", self.max_tuples)?;
        if !self.tests_tuples {
            return Ok(matched);
        }
        let (device, random) = (matched.source.device(), Random::new(self.seed));
        let passed =
            matched.passing(random, (TRIALS_PER_PAIR * matched.len()).min(MAX_TRIALS), similarity, 0.0)?;
        let mut pairs = device.allocate(3 * passed.len().min(most))?;
        let count = pairs.len();
        let kernel =
            ListTriples { trials: matched.trials(random), passed: passed.view(), pairs: pairs.out() };
        device.map(&KERNELS, count, kernel)?;
        let pairs = Selection::from_indices(pairs, matched.len())?;
        Ok(Matched { source: matched.source.select(&pairs)?, target: matched.target.select(&pairs)? })
    }
}
