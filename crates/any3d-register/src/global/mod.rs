//! Registration from correspondences, most of which may be wrong. It needs no pose to start from.

mod fast;
mod ransac;

use any3d_cloud::{PointCloud, Queries, Selection, Transform};
use any3d_device::Random;
use any3d_primitives::compact;
use any3d_register_kernels::matching::Pairs;
use any3d_register_kernels::solve::Criteria;
use any3d_register_kernels::terms::{self, SumTerms};
use any3d_register_kernels::triples::{SplitPairs, TestTriples, Trials};
use any3d_runtime::{Buffer, Error, In, Result};
pub use fast::FastGlobal;
pub use ransac::Ransac;

use crate::estimate::Estimate;
use crate::features::Features;
use crate::rounds::Rounds;
use crate::{KERNELS, Loss};

/// The points of some correspondences, in their order.
struct Matched {
    source: PointCloud,
    target: PointCloud,
}

impl Matched {
    fn new(source: &PointCloud, target: &PointCloud, pairs: &Buffer<[u32; 2]>) -> Result<Self> {
        let device = source.device();
        device.check_owns("target", &target.view())?;
        device.check_owns("correspondences", &pairs.view())?;
        let (mut sources, mut targets) = (device.allocate(pairs.len())?, device.allocate(pairs.len())?);
        let kernel = SplitPairs { pairs: pairs.view(), sources: sources.out(), targets: targets.out() };
        device.map(&KERNELS, pairs.len(), kernel)?;
        let select = |name: &str, cloud: &PointCloud, indices: Buffer<u32>| match Selection::from_indices(
            indices,
            cloud.len(),
        ) {
            Err(Error::Argument { problem, .. }) => {
                Err(Error::argument("correspondences", format!("{problem} in the {name}")))
            }
            selection => cloud.bare().select(&selection?),
        };
        Ok(Self { source: select("source", source, sources)?, target: select("target", target, targets)? })
    }

    fn len(&self) -> usize {
        self.source.len()
    }

    fn trials(&self, random: Random) -> Trials<'_> {
        Trials { sources: self.source.view(), targets: self.target.view(), random }
    }

    /// The numbers of those among `count` trials that pass [`TestTriples`].
    fn passing(&self, random: Random, count: usize, similarity: f32, square: f32) -> Result<Buffer<u32>> {
        let (device, trials) = (self.source.device(), self.trials(random));
        let mut flags = device.allocate(count)?;
        device.map(&KERNELS, count, TestTriples { trials, similarity, square, flags: flags.out() })?;
        compact(device, flags.view())
    }

    /// Reweighted least squares, with the loss that `loss` gives for each round in turn.
    fn fit(&self, initial: Transform, steps: usize, mut loss: impl FnMut() -> Loss) -> Result<Estimate> {
        let (device, mut rounds) = (self.source.device(), Rounds::new(&self.source, &self.target, initial)?);
        let (sources, targets) =
            (Queries::in_order(self.source.offsets())?, Queries::in_order(self.target.offsets())?);
        let criteria = Criteria {
            max_steps: steps.min(u32::MAX as usize - 1) as u32,
            count_change: 0.0,
            rmse_change: 0.0,
        };
        rounds.run(self.len(), criteria, true, |state, sums| {
            let groups = sums.groups();
            let kernel = SumTerms {
                tiles: sums.tiles(),
                state,
                pairs: Pairs { sources: sources.view(), targets: targets.view(), matches: In::EMPTY },
                error: terms::Error::Point,
                parameter: 0.0,
                weighting: loss().weighting(0.0)?,
                source_normals: In::EMPTY,
                target_normals: In::EMPTY,
                source_colors: In::EMPTY,
                target_colors: In::EMPTY,
                target_gradients: In::EMPTY,
            };
            device.groups(&KERNELS, groups, kernel)
        })?;
        let (transform, state) = rounds.outcome()?;
        Ok(Estimate::new(transform, &state, true))
    }
}

/// The least ratio of an edge and its match, as a kernel takes it.
fn similarity(name: &'static str, value: f64) -> Result<f32> {
    match (0.0..1.0).contains(&value) {
        true => Ok(value as f32),
        false => Err(Error::argument(name, format!("must be at least 0 and below 1, not {value}"))),
    }
}

/// Fails unless each cloud has a feature for each point.
fn check_rows(
    source: &PointCloud,
    target: &PointCloud,
    of_source: &Features,
    of_target: &Features,
) -> Result<()> {
    for (name, points, rows) in [
        ("source_features", source.len(), of_source.len()),
        ("target_features", target.len(), of_target.len()),
    ] {
        if rows != points {
            return Err(Error::argument(name, format!("has {rows} rows, but there are {points} points")));
        }
    }
    Ok(())
}
