//! Outlier filters, which choose the same points as Open3D's.

use any3d_cloud_kernels::outliers::{MarkSurrounded, MarkUpTo, MeanDistances, SumSpread};
use any3d_runtime::{Buffer, Result};

use crate::{Index, KERNELS, Neighborhood, Selection, Sums, check};

/// What the statistical filter takes the mean of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Distance {
    /// The distances, as Open3D and PCL do.
    #[default]
    Plain,
    /// Their squares, as cupoch does.
    Squared,
}

impl Index {
    /// The points that have at least `neighbors` others nearer than `radius`.
    pub fn radius_inliers(&self, neighbors: usize, radius: f64) -> Result<Selection> {
        let (cloud, reach) =
            (self.cloud(), Neighborhood::hybrid(radius, neighbors.saturating_add(1)).reach()?);
        let mut flags = cloud.device().allocate(cloud.len())?;
        cloud.device().map(
            &KERNELS,
            cloud.len(),
            MarkSurrounded { search: self.search(None), reach, flags: flags.out() },
        )?;
        Selection::from_mask(&flags)
    }

    /// Each point's mean distance to its `k` nearest, itself among them. It is NaN for a point that is not finite.
    pub fn mean_distances(&self, k: usize, distance: Distance) -> Result<Buffer<f32>> {
        let (cloud, reach) = (self.cloud(), Neighborhood::nearest(k).reach()?);
        let (mut means, is_squared) = (cloud.device().allocate(cloud.len())?, distance == Distance::Squared);
        let mean = MeanDistances { search: self.search(None), reach, is_squared, means: means.out() };
        cloud.device().map(&KERNELS, cloud.len(), mean)?;
        Ok(means)
    }

    /// The points whose [mean distance](Self::mean_distances) is at most `std_ratio` standard deviations above the
    /// cloud's mean. A point whose `k` nearest are all its duplicates, such as a LiDAR's void return, is none.
    pub fn statistical_inliers(&self, k: usize, std_ratio: f64, distance: Distance) -> Result<Selection> {
        check::positive("std_ratio", std_ratio)?;
        let (device, means) = (self.cloud().device(), self.mean_distances(k, distance)?);
        let mut sums = Sums::<3>::new(device, means.len())?;
        let mut about = |center: f64| {
            let groups = sums.groups();
            device.groups(
                &KERNELS,
                groups,
                SumSpread { tiles: sums.tiles(), values: means.view(), center: center as f32 },
            )?;
            sums.totals()
        };
        let [count, sum, _] = about(0.0)?;
        let [_, _, squares] = about(sum / count)?;
        let limit = (sum / count + std_ratio * (squares / (count - 1.0)).sqrt()) as f32;
        let mut flags = device.allocate(means.len())?;
        device.map(&KERNELS, means.len(), MarkUpTo { values: means.view(), limit, flags: flags.out() })?;
        Selection::from_mask(&flags)
    }
}
