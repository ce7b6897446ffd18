//! Farthest-point sampling.

use any3d_cloud_kernels::farthest::SampleFarthest;
use any3d_cloud_kernels::index::pyramid::LEAF;
use any3d_device::linear::Vec3;
use any3d_runtime::{Error, Result};

use crate::{Index, KERNELS, PointCloud, Selection};

/// The most rounds of one launch, which a GPU that also drives a display must finish soon.
const ROUNDS: usize = 1024;

/// The first finite point from `start` on, or else before it. The cloud has one.
fn first_finite(cloud: &PointCloud, start: usize) -> Result<u32> {
    if Vec3::is_finite(cloud.device().download(cloud.view().slice(start..start + 1))?[0]) {
        return Ok(start as u32);
    }
    let finite = PointCloud::new(cloud.offsets().clone())?.finite(true, true)?.indices().download()?;
    Ok(finite[finite.partition_point(|&index| (index as usize) < start) % finite.len()])
}

impl Index {
    /// `count` points, each the farthest from all before it, in that order.
    ///
    /// The first is `start`, or the next finite point if that is not one. The lower index wins a tie, and no point
    /// comes twice. If fewer points are finite, it gives all of those.
    pub fn farthest_points(&self, count: usize, start: usize) -> Result<Selection> {
        let (cloud, device, len) = (self.cloud(), self.cloud().device(), self.cloud().len());
        if start >= len.max(1) {
            return Err(Error::argument("start", format!("is {start}, but there are {len} points")));
        }
        let count = count.min(cloud.bounds_and_count()?.map_or(0, |(_, finite)| finite));
        let mut samples = device.allocate(count)?;
        if count == 0 {
            return Selection::from_indices(samples, len);
        }
        let (start, boxes) = (first_finite(cloud, start)?, self.boxes()?);
        // A round tests every box and updates a few blocks, and this makes the two cost about the same.
        let (tree, block) = (boxes.view(), (len.isqrt() / 2).next_power_of_two().max(LEAF));
        let mut ranks = device.allocate(tree.entries.len())?;
        let mut claims = device.allocate(tree.entries.len().div_ceil(block))?;
        for first in (0..count).step_by(ROUNDS) {
            let kernel = SampleFarthest {
                tree,
                points: cloud.view(),
                block,
                ranks: ranks.out(),
                claims: claims.out(),
                start,
                is_first: first == 0,
                samples: samples.out().slice(first..count.min(first + ROUNDS + 1)),
            };
            device.groups(&KERNELS, 1, kernel)?;
        }
        Selection::from_indices(samples, len)
    }
}
