//! Graphs.

mod connect;
mod distances;
mod edit;
mod paths;
mod table;

use std::sync::Arc;

use any3d_cloud::{PointCloud, Vectors};
use any3d_mesh::{LineSet, Lines, TriangleMesh};
use any3d_mesh_kernels::runs::FindStarts;
use any3d_robot_kernels::edges::Edges;
use any3d_runtime::{Buffer, Device, Error, Result};
pub use paths::{Path, ShortestPaths};
pub(crate) use table::Table;

/// The most edges that a graph can have, with each direction counted.
pub const MAX_EDGES: usize = any3d_mesh::MAX_LINES;

/// Points on a device, and weighted edges between them. It never changes, so clones share its memory.
///
/// Edges are in ascending order, with at most one from a node to another. An undirected graph has each both ways.
#[derive(Clone, Debug)]
pub struct Graph {
    lines: LineSet,
    weights: Arc<Buffer<f32>>,
    starts: Arc<Buffer<u32>>,
    is_directed: bool,
    /// Whether each edge is known to have one back of the same weight.
    is_symmetric: bool,
}

impl Graph {
    /// An undirected graph with no edges yet.
    pub fn new(nodes: PointCloud) -> Result<Self> {
        let (device, count) = (nodes.device().clone(), nodes.len());
        Ok(Self {
            lines: LineSet::new(nodes, device.allocate(0)?)?,
            weights: device.allocate(0)?.into(),
            starts: device.zeros(count + 1)?.into(),
            is_directed: false,
            is_symmetric: true,
        })
    }

    /// A directed graph with no edges yet.
    pub fn directed(nodes: PointCloud) -> Result<Self> {
        Ok(Self { is_directed: true, is_symmetric: false, ..Self::new(nodes)? })
    }

    /// An undirected graph in the plane z = 0, with no edges yet.
    pub fn planar(device: &Device, nodes: &[[f32; 2]]) -> Result<Self> {
        Self::new(PointCloud::upload(device, &Vec::from_iter(nodes.iter().map(|&[x, y]| [x, y, 0.0])))?)
    }

    /// The undirected graph of some lines, weighted by their lengths.
    pub fn from_lines(lines: &LineSet) -> Result<Self> {
        Self::new(lines.points().clone())?.with_edges(lines.lines(), None)
    }

    /// The undirected graph of a mesh's edges, weighted by their lengths.
    pub fn from_mesh(mesh: &TriangleMesh) -> Result<Self> {
        Self::from_lines(&LineSet::from_mesh(mesh)?)
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.lines.device()
    }

    /// Whether an edge that is added, removed or changed counts only from its first node to its second.
    pub fn is_directed(&self) -> bool {
        self.is_directed
    }

    /// The nodes, with their colours and attributes.
    pub fn nodes(&self) -> &PointCloud {
        self.lines.points()
    }

    /// The nodes that each edge leaves and enters.
    pub fn edges(&self) -> &Lines {
        self.lines.lines()
    }

    /// The cost of each edge. No path takes an infinite one.
    pub fn weights(&self) -> &Arc<Buffer<f32>> {
        &self.weights
    }

    /// The first edge that leaves each node, and then the number of edges.
    pub fn starts(&self) -> &Arc<Buffer<u32>> {
        &self.starts
    }

    /// The nodes and edges, with the edges' colours.
    pub fn lines(&self) -> &LineSet {
        &self.lines
    }

    /// The same edges and weights between other nodes, which may be more.
    pub fn with_nodes(&self, nodes: PointCloud) -> Result<Self> {
        self.with_lines(self.lines.clone().with_points(nodes)?)
    }

    /// The same edges with a colour from 0 to 1 for each, or none.
    pub fn with_edge_colors(&self, colors: Option<Vectors>) -> Result<Self> {
        Ok(Self { lines: self.lines.clone().with_colors(colors)?, ..self.clone() })
    }

    /// A graph of this kind with these lines, which are in order. It keeps the weights.
    fn with_lines(&self, lines: LineSet) -> Result<Self> {
        let (device, pairs) = (lines.device(), lines.lines());
        let mut starts = device.allocate(lines.points().len() + 1)?;
        let kernel =
            FindStarts { rows: pairs.view().cast(), width: 2, count: pairs.len(), starts: starts.out() };
        device.map(&any3d_mesh::KERNELS, kernel.starts.len(), kernel)?;
        Ok(Self { lines, starts: starts.into(), ..self.clone() })
    }

    fn view(&self) -> Edges<'_> {
        Edges { pairs: self.edges().view(), starts: self.starts.view(), weights: self.weights.view() }
    }

    fn check_node(&self, name: &'static str, node: usize) -> Result<u32> {
        match self.nodes().len() {
            count if node < count => Ok(node as u32),
            count => Err(Error::argument(name, format!("is {node}, but there are {count} nodes"))),
        }
    }
}

fn check_edge_count(name: &'static str, count: usize) -> Result<usize> {
    match count <= MAX_EDGES {
        true => Ok(count),
        false => Err(Error::argument(name, format!("needs room for {count} edges, and the limit is 2^30"))),
    }
}
