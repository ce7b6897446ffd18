//! Edges that follow from where the nodes lie.

use std::array::from_fn;

use any3d_cloud::{Aabb, Index, PointCloud, Selection, check};
use any3d_device::Divisor;
use any3d_robot_kernels::connect::{
    LATTICE_PLACES, LatticeEdges, LatticeNodes, LatticeSize, NearestEdges, Proposals, StarEdges,
};
use any3d_runtime::{Device, Error, Result};

use super::{Graph, Table, check_edge_count};
use crate::KERNELS;

/// The wanted ones of the edges that a launch proposes.
fn wanted(nodes: &PointCloud, places: usize, launch: impl FnOnce(Proposals) -> Result<()>) -> Result<Table> {
    let (mut pairs, mut flags) = (nodes.device().allocate(places)?, nodes.device().allocate(places)?);
    launch(Proposals { pairs: pairs.out(), flags: flags.out() })?;
    Table::measured(nodes, Selection::from_mask(&flags)?.gather(&pairs, 1)?.into())
}

impl Graph {
    /// Evenly spaced float64 nodes from corner to corner of a box, each joined to the up to 26 around it.
    ///
    /// The index along z runs fastest. An axis with a single node has it at the box's lower side, so `[x, y, 1]`
    /// makes a planar lattice.
    pub fn lattice(device: &Device, bounds: &Aabb, counts: [usize; 3]) -> Result<Self> {
        check::finite("bounds", &[bounds.min, bounds.max].concat())?;
        if !bounds.extent().iter().all(|side| (0.0..f64::INFINITY).contains(side)) {
            return Err(Error::argument(
                "bounds",
                format!("must go from a lower corner to a higher, not {bounds:?}"),
            ));
        }
        let places =
            check_edge_count("counts", counts.into_iter().fold(LATTICE_PLACES, usize::saturating_mul))?;
        if places == 0 {
            return Self::new(PointCloud::upload_f64(device, &[])?);
        }
        let [x, y, z] = counts.map(|count| count as u32);
        let size = LatticeSize { x, y: Divisor::new(y), z: Divisor::new(z) };
        let spacing = from_fn(|axis| bounds.extent()[axis] / (counts[axis] - 1).max(1) as f64);
        let mut nodes = device.allocate(places / LATTICE_PLACES)?;
        device.map(
            &KERNELS,
            nodes.len(),
            LatticeNodes { size, corner: bounds.min, spacing, nodes: nodes.out() },
        )?;
        let nodes = PointCloud::new_f64(nodes)?;
        let edges = wanted(&nodes, places, |proposals| {
            device.map(&KERNELS, places, LatticeEdges { size, proposals })
        })?;
        Self::new(nodes)?.with_table(edges)
    }

    /// The graph with edges from each node to its `count` nearest others, of those nearer than `radius`.
    pub fn with_nearest_edges(&self, radius: f64, count: usize) -> Result<Self> {
        let nodes = self.nodes();
        // A node is the nearest to itself.
        let width = check::at_least_one("count", count)?.saturating_add(1).min(nodes.len().max(1));
        let places = check_edge_count("count", nodes.len().saturating_mul(width))?;
        let rows = Index::new(nodes)?.nearest(nodes, width, Some(radius))?;
        let (neighbors, width) = (rows.indices.view(), Divisor::new(width as u32));
        let edges = wanted(nodes, places, |proposals| {
            self.device().map(&KERNELS, places, NearestEdges { neighbors, width, proposals })
        })?;
        self.extended(edges, !self.is_directed)
    }

    /// The graph with one more node, which is joined both ways to each within `reach`. That may be infinite.
    pub fn with_joined_node(&self, point: [f64; 3], reach: f64) -> Result<Self> {
        check::finite("point", &point)?;
        check::squared_radius("reach", reach)?;
        let mut node = match self.nodes().points_f64() {
            Some(_) => PointCloud::upload_f64(self.device(), &[point])?,
            None => PointCloud::upload(self.device(), &[point.map(|along| along as f32)])?,
        };
        if self.nodes().colors().is_some() {
            node = node.painted([1.0; 3])?;
        }
        let graph = self.with_nodes(self.nodes().merged(&node)?)?;
        graph.extended(graph.edges_near_last(1, reach)?, true)
    }

    /// Edges from each of the last few nodes to all others within reach.
    pub(crate) fn edges_near_last(&self, few: usize, reach: f64) -> Result<Table> {
        let nodes = self.nodes();
        let places = check_edge_count("graph", few * nodes.len())?;
        let (count, first) = (Divisor::new(nodes.len() as u32), (nodes.len() - few) as u32);
        wanted(nodes, places, |proposals| {
            let kernel =
                StarEdges { nodes: nodes.coordinates(), count, first, reach: reach as f32, proposals };
            self.device().map(&KERNELS, places, kernel)
        })
    }
}
