//! Clustering by density.

use any3d_cloud_kernels::cluster::{
    FindCores, FindFirsts, JoinCliques, JoinNeighbors, Label, MarkFirsts, Sets,
};
use any3d_primitives::exclusive_scan;
use any3d_runtime::{Buffer, Result};

use crate::{Index, KERNELS, check};

/// The result of [`Index::dbscan`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Clusters {
    /// Each point's cluster, or -1 for noise.
    pub labels: Buffer<i32>,
    /// The number of clusters.
    pub count: usize,
}

impl Index {
    /// DBSCAN. A core has at least `min_points` points nearer than `eps`, itself among them.
    ///
    /// Clusters are numbered by their first core, and a border point joins the lowest in its reach. So the labels
    /// are those of the serial algorithm.
    pub fn dbscan(&self, eps: f64, min_points: usize) -> Result<Clusters> {
        let (device, len, tree) = (self.cloud().device(), self.cloud().len(), self.tree());
        let (square, enough) =
            (check::squared_radius("eps", eps)?, min_points.clamp(1, u32::MAX as usize) as u32);
        let (mut parents, mut cliques) = (device.allocate(len)?, device.zeros(2 * tree.parents.len())?);
        let sets = Sets { tree, square, parents: parents.out(), cliques: cliques.out() };
        device.map(&KERNELS, len, FindCores { sets, enough })?;
        device.map(&KERNELS, len, JoinCliques { sets })?;
        device.map(&KERNELS, len, JoinNeighbors { sets })?;

        let (mut roots, mut firsts, mut marks) =
            (device.allocate(len)?, device.zeros(len)?, device.zeros(len)?);
        device.map(&KERNELS, len, FindFirsts { sets, roots: roots.out(), firsts: firsts.out() })?;
        device.map(&KERNELS, len, MarkFirsts { firsts: firsts.view(), marks: marks.out() })?;
        let ((numbers, count), mut labels) = (exclusive_scan(device, marks.view())?, device.allocate(len)?);
        let kernel = Label {
            sets,
            roots: roots.view(),
            firsts: firsts.view(),
            numbers: numbers.view(),
            labels: labels.out(),
        };
        device.map(&KERNELS, len, kernel)?;
        Ok(Clusters { labels, count: count.wait()? as usize })
    }
}
