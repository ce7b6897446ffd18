//! The binary tree, from which the wide one is made.

use any3d_cloud::Queries;
use any3d_device::linear::Vec3;
use any3d_primitives::exclusive_scan;
use any3d_ray_kernels::aabb::Aabb;
use any3d_ray_kernels::build::cluster::{
    FindCenters, FindPartners, FirstClusters, Fork, MarkSurvivors, MergeClusters,
};
use any3d_runtime::{Buffer, Device, In, Result};

use crate::KERNELS;

/// A round usually merges a quarter of the clusters. After one that merges fewer than one in this many, as among
/// nested boxes, the next pairs them all.
const STALLED: usize = 32;

/// The root is the last node.
pub(crate) struct Clustering {
    pub forks: Buffer<Fork>,
    pub centers: Buffer<[f32; 3]>,
    pub fork_centers: Buffer<Vec3>,
    pub reach: Buffer<u32>,
}

impl Clustering {
    /// There must be a box. A balanced tree pairs neighbours along the curve in every round.
    pub fn new(device: &Device, boxes: In<Aabb>, leaf_limit: u32, is_balanced: bool) -> Result<Self> {
        let mut len = boxes.len();
        let (mut centers, mut reach) = (device.allocate::<[f32; 3]>(len)?, device.zeros(1)?);
        device.map(
            &KERNELS,
            len,
            FindCenters { boxes, centers: centers.out().cast(), reach: reach.out() },
        )?;
        let (order, mut clusters) = (Queries::along_curve(&centers)?, device.allocate(len)?);
        device.map(&KERNELS, len, FirstClusters { boxes, order: order.view(), clusters: clusters.out() })?;
        drop(order);

        let (mut forks, mut costs) = (device.allocate(len - 1)?, device.allocate(len - 1)?);
        let (mut fork_centers, mut merged) = (device.allocate(len - 1)?, device.allocate(len)?);
        let (mut partners, mut flags) = (device.allocate(len)?, device.allocate(len)?);
        let mut is_forced = is_balanced;
        while len > 1 {
            let (own, reach) = (clusters.view().slice(0..len), reach.view());
            device.map(
                &KERNELS,
                len,
                FindPartners { clusters: own, reach, is_forced, partners: partners.out() },
            )?;
            device.map(&KERNELS, len, MarkSurvivors { partners: partners.view(), flags: flags.out() })?;
            let (offsets, survivors) = exclusive_scan(device, flags.view().slice(0..len))?;
            let kernel = MergeClusters {
                clusters: own,
                partners: partners.view(),
                offsets: offsets.view(),
                reach,
                leaf_limit,
                merged: merged.out(),
                forks: forks.out(),
                costs: costs.out(),
                centers: fork_centers.out(),
            };
            device.map(&KERNELS, len, kernel)?;
            std::mem::swap(&mut clusters, &mut merged);
            let survivors = survivors.wait()? as usize;
            (len, is_forced) = (survivors, is_balanced || len - survivors < len / STALLED);
        }
        Ok(Self { forks, centers, fork_centers, reach })
    }
}
