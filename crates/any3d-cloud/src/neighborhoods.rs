//! The neighbourhoods of a cloud's own points, for kernels that do much with each neighbour.

use any3d_cloud_kernels::search::limits::{Around, FindLimits};
use any3d_runtime::{Buffer, Result};

use crate::{Index, KERNELS, Neighborhood};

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
            FindLimits { search: self.search(None), reach, limits: limits.out() },
        )?;
        Ok(Neighborhoods { index: self, limits, square: reach.square })
    }
}
