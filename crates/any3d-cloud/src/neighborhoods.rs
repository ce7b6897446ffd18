//! The neighbourhoods of a cloud's own points, for kernels that do much with each neighbour.

use any3d_cloud_kernels::outliers::SumSpread;
use any3d_cloud_kernels::search::limits::{Around, FindLimits};
use any3d_runtime::{Buffer, Out, Result};

use crate::{Distance, Index, KERNELS, Neighborhood, Sums};

/// Where each point's neighbourhood ends. It takes at most 8 bytes a point.
#[derive(Debug)]
pub struct Neighborhoods<'a> {
    index: &'a Index,
    limits: Buffer<u64>,
    square: f32,
}

impl Neighborhoods<'_> {
    /// The kernel's argument.
    pub fn view(&self) -> Around<'_> {
        Around { search: self.index.search(None), limits: self.limits.view(), square: self.square }
    }
}

impl Index {
    /// Readies the neighbourhoods of the cloud's points for kernels to walk.
    pub fn neighborhoods(&self, neighborhood: Neighborhood) -> Result<Neighborhoods<'_>> {
        let (cloud, reach) = (self.cloud(), neighborhood.reach()?);
        let len = if (reach.count as usize) < cloud.len() { cloud.len() } else { 0 };
        let mut limits = cloud.device().allocate(len)?;
        cloud.device().map(
            &KERNELS,
            len,
            FindLimits {
                search: self.search(None),
                reach,
                limits: limits.out(),
                squares: Out::EMPTY,
                counts: Out::EMPTY,
            },
        )?;
        Ok(Neighborhoods { index: self, limits, square: reach.square })
    }

    /// The mean distance from a finite point to the nearest other one, or zero if there is none.
    pub fn resolution(&self) -> Result<f64> {
        // The other of the two is the point itself.
        let (device, halves) = (self.cloud().device(), self.mean_distances(2, Distance::Plain)?);
        let mut sums = Sums::<3>::new(device, halves.len())?;
        let groups = sums.groups();
        device.groups(
            &KERNELS,
            groups,
            SumSpread { tiles: sums.tiles(), values: halves.view(), center: 0.0 },
        )?;
        let [count, sum, _] = sums.totals()?;
        Ok(2.0 * sum / count.max(1.0))
    }
}
