//! Shortest paths.

use std::iter::successors;

use any3d_robot_kernels::tree::{CountHops, Predecessors};
use any3d_runtime::{Buffer, Error, Result};

use super::Graph;
use super::distances::distances;
use crate::KERNELS;

const NO_GOAL: u32 = u32::MAX;

/// A way through a graph.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Path {
    /// The nodes from the start to the goal.
    pub nodes: Vec<u32>,
    /// The sum of the edges' weights.
    pub length: f64,
}

/// The shortest paths from one node to all.
#[derive(Debug)]
#[non_exhaustive]
pub struct ShortestPaths {
    /// The length of each node's path, or infinity if it has none.
    pub distances: Buffer<f64>,
    /// The node before each on its path, or -1.
    pub predecessors: Buffer<i32>,
}

impl ShortestPaths {
    /// The path to a node, if there is one.
    pub fn path_to(&self, goal: usize) -> Result<Option<Path>> {
        if goal >= self.distances.len() {
            return Err(Error::argument(
                "goal",
                format!("is {goal}, but there are {} nodes", self.distances.len()),
            ));
        }
        let length = self.distances.device().download(self.distances.view().slice(goal..goal + 1))?[0];
        if length == f64::INFINITY {
            return Ok(None);
        }
        let before = self.predecessors.download()?;
        let mut nodes =
            Vec::from_iter(successors(Some(goal as u32), |&node| before[node as usize].try_into().ok()));
        nodes.reverse();
        Ok(Some(Path { nodes, length }))
    }
}

impl Graph {
    /// The shortest paths from a node to all. Lengths are float64 sums from the start on.
    pub fn shortest_paths(&self, start: usize) -> Result<ShortestPaths> {
        self.search(self.check_node("start", start)?, NO_GOAL)
    }

    /// The shortest path between two nodes, if there is one. It looks no farther than it must.
    pub fn shortest_path(&self, start: usize, goal: usize) -> Result<Option<Path>> {
        self.search(self.check_node("start", start)?, self.check_node("goal", goal)?)?.path_to(goal)
    }

    fn search(&self, start: u32, goal: u32) -> Result<ShortestPaths> {
        let device = self.device();
        let (mut predecessors, mut has_gaps) = (device.allocate(self.nodes().len())?, device.zeros(1)?);
        let mut grow_tree = |graph: &Self, goal, fills_gaps| {
            let backward = graph.reversed()?;
            let distances = distances(graph, &backward, start, goal)?;
            let kernel = Predecessors {
                backward: backward.view(),
                distances: distances.view(),
                start,
                goal,
                fills_gaps,
                predecessors: predecessors.out(),
                has_gaps: has_gaps.out(),
            };
            device.map(&KERNELS, distances.len(), kernel)?;
            Ok::<_, Error>((distances, has_gaps.download()?[0] != 0))
        };
        let (distances, has_gaps) = grow_tree(self, goal, false)?;
        if has_gaps {
            // Edges of no weight could lead round in a circle, so among them the fewest steps decide.
            let mut hops = device.allocate(self.weights.len())?;
            let kernel = CountHops { edges: self.view(), distances: distances.view(), hops: hops.out() };
            device.map(&KERNELS, self.weights.len(), kernel)?;
            grow_tree(&Self { weights: hops.into(), is_symmetric: false, ..self.clone() }, NO_GOAL, true)?;
        }
        Ok(ShortestPaths { distances, predecessors })
    }

    fn reversed(&self) -> Result<Self> {
        match self.is_symmetric {
            true => Ok(self.clone()),
            false => self.with_table(self.table().turned(false)?.sorted(self.nodes().len())?),
        }
    }
}
