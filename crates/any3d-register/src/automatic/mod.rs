//! The registration that needs no options.

mod guesses;
mod levels;

use any3d_cloud::{PointCloud, Transform, check};
use any3d_runtime::Result;
use levels::{Level, Levels};

use crate::estimate::Estimate;
use crate::{Icp, Loss, Method, Registration, Status};

/// The distances of pairs, in a level's spacings: for a pose that may be well off, and for one that is near.
const WIDE: f64 = 10.0;
const NEAR: f64 = 2.5;

/// Poses are compared by their fitness at so many spacings.
const TIGHT: f64 = 1.0;

/// Where surfaces coincide, most points that are within the loose distance are within the tight one too. Where they
/// merely cross, a third to a half are.
const LOOSE: f64 = 3.0;
const LEAST_TIGHT: f64 = 0.6;

/// A search finds some place at which any two smooth surfaces touch, so its pose needs this overlap.
const LEAST_OVERLAP: f64 = 0.3;

/// A pose must fit so many times better to replace an earlier one.
const MARGIN: f64 = 1.02;

/// The options of [`register`]. What is not set follows from the clouds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RegisterOptions {
    method: Method,
    loss: Option<Loss>,
    voxel_size: Option<f64>,
    max_distance: Option<f64>,
    max_iterations: usize,
    initial: Transform,
    is_global: bool,
    seed: u64,
}

impl Default for RegisterOptions {
    fn default() -> Self {
        Self {
            method: Method::GENERALIZED,
            loss: None,
            voxel_size: None,
            max_distance: None,
            max_iterations: 50,
            initial: Transform::IDENTITY,
            is_global: true,
            seed: 0,
        }
    }
}

impl RegisterOptions {
    /// Sets the error of ICP, which is the generalised one.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Sets the loss at the finest level. By default it is Cauchy's, at a tenth of the pairs' distance.
    pub fn loss(self, loss: Loss) -> Self {
        Self { loss: Some(loss), ..self }
    }

    /// Sets the voxel of the finest level.
    pub fn voxel_size(self, voxel_size: f64) -> Self {
        Self { voxel_size: Some(voxel_size), ..self }
    }

    /// Sets how near a pair is at the finest level and in the result. No coarser level takes less.
    pub fn max_distance(self, max_distance: f64) -> Self {
        Self { max_distance: Some(max_distance), ..self }
    }

    /// Sets the most steps at each level, which are 50.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// Sets the pose to try first, in place of the identity. Any scale or mirror in it stays in the result.
    pub fn initial(self, initial: Transform) -> Self {
        Self { initial, ..self }
    }

    /// Sets whether it also looks for poses from the clouds' features, as by default.
    pub fn global(self, is_global: bool) -> Self {
        Self { is_global, ..self }
    }

    /// Sets the seed of that search.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    fn distance(&self, level: &Level, spacings: f64) -> f64 {
        (spacings * level.spacing).max(self.max_distance.unwrap_or(0.0))
    }

    fn refine(
        &self,
        level: &Level,
        distance: f64,
        loss: Option<Loss>,
        from: Transform,
    ) -> Result<Registration> {
        Icp::new(distance)
            .method(self.method)
            .loss(loss.unwrap_or(Loss::Cauchy(distance / 10.0)))
            .initial(from)
            .max_iterations(self.max_iterations)
            .tolerances(1e-3, 1e-4 * level.spacing)
            .align_to_index(level.source.cloud(), &level.target)
    }

    /// Refines a pose on the coarsest level, at each distance in turn.
    fn try_out(&self, levels: &Levels, mut pose: Transform, spacings: &[f64]) -> Result<Candidate> {
        let mut steps = 0;
        for &spacings in spacings {
            let found = self.refine(&levels.coarse, self.distance(&levels.coarse, spacings), None, pose)?;
            (pose, steps) = (found.transform, steps + found.iterations);
        }
        Ok(Candidate { pose, steps, fitness: levels.middle.fitness(pose, TIGHT)? })
    }
}

/// A pose after ICP on the coarsest level.
struct Candidate {
    pose: Transform,
    steps: usize,
    fitness: f64,
}

/// Whether a map is a rigid motion, but for the rounding of a printed matrix.
fn keeps_lengths(map: Transform) -> bool {
    let is_one = |value: f64| (value - 1.0).abs() < 1e-3;
    is_one(map.determinant())
        && map.linear().iter().all(|row| is_one(row.iter().map(|entry| entry * entry).sum()))
}

/// Finds the pose that takes the source onto the target, in any unit and from any start.
///
/// It refines the given pose and some that it finds from features, keeps the one that fits best, and refines that
/// with ICP at finer levels. The given pose wins a tie. The result's pairs are those of all points.
pub fn register(source: &PointCloud, target: &PointCloud, options: &RegisterOptions) -> Result<Registration> {
    source.device().check_owns("target", &target.view())?;
    options.max_distance.map(|distance| check::positive("max_distance", distance)).transpose()?;
    if !keeps_lengths(options.initial) {
        // The levels must be in one unit.
        let scaled = source.to_f64()?.transformed(&options.initial)?;
        let found = register(&scaled, target, &options.initial(Transform::IDENTITY))?;
        return Ok(Registration { transform: found.transform * options.initial, ..found });
    }
    let Some(levels) = Levels::new(source, target, options.voxel_size)? else {
        return Estimate { transform: options.initial, ..Estimate::NONE }.evaluated(source, target, 1.0);
    };
    let mut best = options.try_out(&levels, options.initial, &[WIDE, NEAR])?;
    if options.is_global {
        let centered = (guesses::centered(&levels.coarse, options.initial)?, &[WIDE, NEAR][..]);
        let found = guesses::from_features(&levels.coarse, options.seed)?;
        for (pose, spacings) in
            [centered].into_iter().chain(found.into_iter().map(|pose| (pose, &[NEAR][..])))
        {
            let tried = options.try_out(&levels, pose, spacings)?;
            if tried.fitness > MARGIN * best.fitness {
                best = tried;
            }
        }
    }

    let (Levels { middle, fine, .. }, Candidate { pose, steps, .. }) = (&levels, best);
    let closer = options.refine(middle, options.distance(middle, NEAR), None, pose)?;
    let distance = options.max_distance.unwrap_or(NEAR * fine.spacing);
    let last = options.refine(fine, distance, options.loss, closer.transform)?;
    let Registration { transform, status, constraint, .. } = last;
    let is_poor = middle.fitness(transform, TIGHT)? < LEAST_TIGHT * middle.fitness(transform, LOOSE)?
        || (options.is_global && middle.overlap(transform, TIGHT)? < LEAST_OVERLAP);
    let status = if is_poor && status != Status::NoCorrespondences { Status::PoorFit } else { status };
    let iterations = steps + closer.iterations + last.iterations;
    Estimate { transform, iterations, status, constraint }.evaluated(source, target, distance)
}
