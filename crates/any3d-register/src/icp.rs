//! Iterative closest points.

use any3d_cloud::{Index, Neighborhood, PointCloud, Queries, Transform, check};
use any3d_device::linear::Vec3;
use any3d_register_kernels::color::ColorGradients;
use any3d_register_kernels::matching::{Match, Pairs};
use any3d_register_kernels::solve::Criteria;
use any3d_register_kernels::terms::{self, SumTerms};
use any3d_runtime::{Buffer, Error, In, Result};

use crate::rounds::Rounds;
use crate::{KERNELS, Loss, Method, Registration};

/// The neighbours of a normal that a cloud lacks, as in small_gicp.
const NORMAL_NEIGHBORS: usize = 20;

/// The neighbours of a colour gradient, within twice the distance of a pair.
const GRADIENT_NEIGHBORS: usize = 30;

/// The options of ICP. Normals that a method needs and a cloud lacks are estimated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Icp {
    max_distance: f64,
    method: Method,
    loss: Loss,
    initial: Transform,
    max_iterations: usize,
    fitness_change: f64,
    rmse_change: f64,
}

/// One stage of [`Icp::align_at_scales`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    /// Both clouds are down-sampled to this, if there is one.
    pub voxel_size: Option<f64>,
    /// A pair is nearer than this.
    pub max_distance: f64,
    /// The most steps.
    pub max_iterations: usize,
}

fn view(vectors: &Option<any3d_cloud::Vectors>) -> In<'_, Vec3> {
    vectors.as_ref().map_or(In::EMPTY, |vectors| vectors.view().cast())
}

fn colors<'a>(name: &'static str, cloud: &'a PointCloud) -> Result<In<'a, Vec3>> {
    match cloud.colors() {
        Some(colors) => Ok(colors.view().cast()),
        None if cloud.is_empty() => Ok(In::EMPTY),
        None => Err(Error::argument(name, "has no colours, which coloured ICP needs")),
    }
}

/// The cloud's own normals, or else estimated ones.
fn normals(cloud: &PointCloud, index: Option<&Index>) -> Result<any3d_cloud::Vectors> {
    match (cloud.normals(), index) {
        (Some(normals), _) => Ok(normals.clone()),
        (None, Some(index)) => index.normals(Neighborhood::nearest(NORMAL_NEIGHBORS)),
        (None, None) => normals(cloud, Some(&Index::new(cloud)?)),
    }
}

impl Icp {
    /// Point to point from the identity, with pairs nearer than `max_distance`, for up to 30 steps.
    pub fn new(max_distance: f64) -> Self {
        let (method, loss, initial) = Default::default();
        Self {
            max_distance,
            method,
            loss,
            initial,
            max_iterations: 30,
            fitness_change: 1e-6,
            rmse_change: 1e-6,
        }
    }

    /// Sets the error.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Sets the loss.
    pub fn loss(self, loss: Loss) -> Self {
        Self { loss, ..self }
    }

    /// Sets the pose to start from.
    pub fn initial(self, initial: Transform) -> Self {
        Self { initial, ..self }
    }

    /// Sets the most steps.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// It stops when a step changes both the fitness and the RMSE by less than these, which are 1e-6 by default.
    pub fn tolerances(self, fitness_change: f64, rmse_change: f64) -> Self {
        Self { fitness_change, rmse_change, ..self }
    }

    /// Finds the pose that takes the source onto the target.
    pub fn align(&self, source: &PointCloud, target: &PointCloud) -> Result<Registration> {
        self.align_to_index(source, &Index::new(target)?)
    }

    /// The same with the target's index, which many sources can share.
    pub fn align_to_index(&self, source: &PointCloud, target: &Index) -> Result<Registration> {
        let square = check::squared_radius("max_distance", self.max_distance)?;
        self.run(source, target.cloud(), Some((target, square)))
    }

    /// Aligns at each scale in turn, from the last one's pose. The result is that of the last.
    pub fn align_at_scales(
        &self,
        source: &PointCloud,
        target: &PointCloud,
        scales: &[Scale],
    ) -> Result<Registration> {
        let mut found: Option<Registration> = None;
        for &Scale { voxel_size, max_distance, max_iterations } in scales {
            let shrunk = |cloud: &PointCloud| match voxel_size {
                // Normals that face either way would cancel in a voxel, so they are estimated anew.
                Some(size) => cloud.bare().with_colors(cloud.colors().cloned())?.voxel_down_sample(size),
                None => Ok(cloud.clone()),
            };
            let (initial, before) =
                found.map_or((self.initial, 0), |found| (found.transform, found.iterations));
            let stage = Self { max_distance, max_iterations, initial, ..*self }
                .align(&shrunk(source)?, &shrunk(target)?)?;
            found = Some(Registration { iterations: before + stage.iterations, ..stage });
        }
        found.ok_or_else(|| Error::argument("scales", "must not be empty"))
    }

    /// Like [`Self::align`], but point `i` of the source always pairs with point `i` of the target.
    pub fn align_pairs(&self, source: &PointCloud, target: &PointCloud) -> Result<Registration> {
        if source.len() != target.len() {
            let problem = format!("has {} points, but the source has {}", target.len(), source.len());
            return Err(Error::argument("target", problem));
        }
        self.run(source, target, None)
    }

    fn criteria(&self, points: usize) -> Criteria {
        Criteria {
            max_steps: self.max_iterations.min(u32::MAX as usize - 1) as u32,
            count_change: (self.fitness_change * points as f64) as f32,
            rmse_change: self.rmse_change as f32,
        }
    }

    fn gradients(&self, target: &Index, normals: In<Vec3>) -> Result<Buffer<Vec3>> {
        let cloud = target.cloud();
        let (colors, mut gradients) = (colors("target", cloud)?, cloud.device().allocate(cloud.len())?);
        let around =
            target.neighborhoods(Neighborhood::hybrid(2.0 * self.max_distance, GRADIENT_NEIGHBORS))?;
        let kernel = ColorGradients { around: around.view(), normals, colors, gradients: gradients.out() };
        cloud.device().map(&KERNELS, cloud.len(), kernel)?;
        Ok(gradients)
    }

    /// `matching` has the target's index and a pair's squared reach, unless the pairs are fixed.
    fn run(
        &self,
        source: &PointCloud,
        target: &PointCloud,
        matching: Option<(&Index, f32)>,
    ) -> Result<Registration> {
        let (device, len, index) = (source.device(), source.len(), matching.map(|(index, _)| index));
        let ((error, parameter), mut rounds) =
            (self.method.error()?, Rounds::new(source, target, self.initial)?);
        let weighting = self.loss.weighting(self.max_distance.min(rounds.size))?;
        let is_correlation = error == terms::Error::Point;

        let needs_both = matches!(error, terms::Error::Symmetric | terms::Error::Generalized);
        let source_index =
            (needs_both && source.normals().is_none()).then(|| Index::new(source)).transpose()?;
        let source_normals = needs_both.then(|| normals(source, source_index.as_ref())).transpose()?;
        let target_normals = (!is_correlation).then(|| normals(target, index)).transpose()?;
        let (source_colors, target_colors, gradients) = match (error, index) {
            (terms::Error::Colored, _) => (
                colors("source", source)?,
                colors("target", target)?,
                match index {
                    Some(index) => self.gradients(index, view(&target_normals))?,
                    None => self.gradients(&Index::new(target)?, view(&target_normals))?,
                },
            ),
            _ => (In::EMPTY, In::EMPTY, device.allocate(0)?),
        };

        let (sorted, fixed);
        let (sources, targets) = match (index, &source_index) {
            (Some(index), Some(source)) => (source.search(None).queries, index.tree().entries),
            (Some(index), None) => {
                sorted = Queries::new(source.offsets())?;
                (sorted.view(), index.tree().entries)
            }
            (None, _) => {
                fixed = [Queries::in_order(source.offsets())?, Queries::in_order(target.offsets())?];
                (fixed[0].view(), fixed[1].view())
            }
        };
        let mut matches = device.allocate(if index.is_some() { len } else { 0 })?;
        let mut searches = device.allocate(matches.len())?;
        rounds.run(len, self.criteria(len), is_correlation, |state, sums| {
            if let Some((index, square)) = matching {
                device.map(
                    &KERNELS,
                    len,
                    Match {
                        state,
                        sources,
                        tree: index.tree(),
                        square,
                        matches: matches.out(),
                        searches: searches.out(),
                    },
                )?;
            }
            let groups = sums.groups();
            let kernel = SumTerms {
                tiles: sums.tiles(),
                state,
                pairs: Pairs { sources, targets, matches: matches.view() },
                error,
                parameter,
                weighting,
                source_normals: view(&source_normals),
                target_normals: view(&target_normals),
                source_colors,
                target_colors,
                target_gradients: gradients.view(),
            };
            device.groups(&KERNELS, groups, kernel)
        })?;
        rounds.finish(Pairs { sources, targets, matches: matches.view() }, is_correlation)
    }
}

/// How well a pose fits, with no step taken.
pub fn evaluate(
    source: &PointCloud,
    target: &PointCloud,
    max_distance: f64,
    transform: Transform,
) -> Result<Registration> {
    Icp::new(max_distance).initial(transform).max_iterations(0).align(source, target)
}

/// The rigid motion that takes each point of the source nearest to the point of the target with its index.
pub fn kabsch(source: &PointCloud, target: &PointCloud) -> Result<Registration> {
    let (from, to) = (source.middle()?.0, target.middle()?.0);
    let initial = Transform::shift([0, 1, 2].map(|axis| to[axis] - from[axis]));
    // The second step takes up the rounding of the first, and has nothing left to change.
    let icp = Icp::new(f64::INFINITY).initial(initial).max_iterations(2).tolerances(0.0, 0.0);
    let mut found = icp.align_pairs(source, target)?;
    if found.status == crate::Status::IterationLimit {
        found.status = crate::Status::Converged;
    }
    Ok(found)
}
