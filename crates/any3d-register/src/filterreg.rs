//! FilterReg (Gao and Tedrake, 2019).

use any3d_cloud::{Index, PointCloud, Queries, Transform, check};
use any3d_register_kernels::mixture::{RESIDUAL, SumMixture, Variance, WeighNodes};
use any3d_register_kernels::solve::Criteria;
use any3d_register_kernels::terms::SUMS;
use any3d_runtime::{Error, Result};

use crate::estimate::Estimate;
use crate::rounds::Rounds;
use crate::{KERNELS, Registration};

/// The options of FilterReg, whose defaults are cupoch's.
///
/// The target is a mixture of Gaussians, one at each point. Each step moves the source to where that makes it most
/// likely, and estimates the Gaussians' width anew. It starts from farther off than ICP, and minds outliers less.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FilterReg {
    sigma: f64,
    min_sigma: f64,
    initial: Transform,
    max_iterations: usize,
    tolerance: f64,
}

/// The result of [`FilterReg`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SoftRegistration {
    /// The pose, with the pairs that are nearer than the first sigma.
    pub registration: Registration,
    /// The Gaussians' last width.
    pub sigma: f64,
    /// The sum of the squared weighted distances to where the mixture expects each point: cupoch's `likelihood`.
    pub residual: f64,
}

impl Default for FilterReg {
    fn default() -> Self {
        Self {
            sigma: 0.1,
            min_sigma: 1e-4,
            initial: Transform::IDENTITY,
            max_iterations: 20,
            tolerance: 1e-6,
        }
    }
}

impl FilterReg {
    /// Sets the Gaussians' first standard deviation, which is 0.1. They reach three times as far.
    pub fn sigma(self, sigma: f64) -> Self {
        Self { sigma, ..self }
    }

    /// Sets the least that it falls to, which is 1e-4.
    pub fn min_sigma(self, min_sigma: f64) -> Self {
        Self { min_sigma, ..self }
    }

    /// Sets the pose to start from.
    pub fn initial(self, initial: Transform) -> Self {
        Self { initial, ..self }
    }

    /// Sets the most steps, which are 20.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// It stops when a step changes the points' mean chance of being inliers by less than this, which is 1e-6, and
    /// their expected distance by less than this share of the first sigma.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Finds the pose that takes the source onto the target.
    pub fn align(&self, source: &PointCloud, target: &PointCloud) -> Result<SoftRegistration> {
        let squared = |name, sigma: f64| match check::squared_radius(name, sigma)? {
            square @ ..1e36 => Ok(square),
            _ => Err(Error::argument(name, format!("must be below 1e18, not {sigma}"))),
        };
        let initial = squared("sigma", self.sigma)?;
        let variance = Variance { initial, least: squared("min_sigma", self.min_sigma)?.min(initial) };
        let (device, mut rounds) = (source.device(), Rounds::new(source, target, self.initial)?);
        let (index, sources) = (Index::new(target)?, Queries::new(source.offsets())?);

        let boxes = index.boxes()?;
        let tree = boxes.view();
        let mut masses = device.allocate(2 * tree.first_leaf as usize)?;
        for first in (0..=tree.first_leaf.ilog2()).rev().map(|level| 1 << level) {
            device.map(&KERNELS, first as usize, WeighNodes { tree, first, masses: masses.out() })?;
        }
        let criteria = Criteria {
            max_steps: self.max_iterations.min(u32::MAX as usize - 1) as u32,
            count_change: (self.tolerance * source.len() as f64) as f32,
            rmse_change: (self.tolerance * self.sigma) as f32,
        };
        rounds.run(source.len(), criteria, true, |state, sums| {
            let (groups, sources, masses) = (sums.groups(), sources.view(), masses.view());
            let kernel = SumMixture { tiles: sums.tiles(), state, sources, tree, masses, variance };
            device.groups(&KERNELS, groups, kernel)
        })?;
        let (transform, state) = rounds.outcome()?;
        let estimate = Estimate::new(transform, &state, state.has_converged != 0);
        Ok(SoftRegistration {
            registration: estimate.evaluated(source, target, self.sigma)?,
            sigma: f64::from(variance.after(&state)).sqrt(),
            residual: bytemuck::cast::<_, [f32; SUMS]>(state.terms)[RESIDUAL].into(),
        })
    }
}
