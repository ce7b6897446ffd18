//! Shortest ways for a ball among obstacles, along the edges of a graph.

use any3d_cloud::{PointCloud, Selection, check};
use any3d_mesh::LineSet;
use any3d_runtime::{Error, Result};
use any3d_voxel::Bodies;

use crate::Graph;

/// A way through space.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// The start, the nodes on the way, and the goal.
    pub points: Vec<[f64; 3]>,
    /// The sum of the edges' weights, where the first and the last weigh their lengths.
    pub length: f64,
}

/// A graph and the obstacles in its space. It never changes, so clones share its memory.
#[derive(Clone, Debug)]
pub struct Planner {
    graph: Graph,
    obstacles: Vec<Bodies>,
    object_radius: f64,
    max_edge_distance: f64,
}

impl Planner {
    /// Plans for a ball of `object_radius`, which may go straight between a start or a goal and any node within
    /// `max_edge_distance`.
    pub fn new(graph: Graph, object_radius: f64, max_edge_distance: f64) -> Result<Self> {
        if !(0.0..f64::INFINITY).contains(&object_radius) {
            let problem = format!("must be finite and not negative, not {object_radius}");
            return Err(Error::argument("object_radius", problem));
        }
        check::squared_radius("max_edge_distance", max_edge_distance)?;
        Ok(Self { graph, obstacles: Vec::new(), object_radius, max_edge_distance })
    }

    /// The planner with one more obstacle: voxels, an occupancy grid, lines or primitives.
    pub fn with_obstacle(&self, obstacle: &Bodies) -> Result<Self> {
        let hits = Bodies::from_lines(self.graph.lines()).hits(obstacle, self.object_radius)?;
        let blocked = Selection::from_mask(&hits)?.gather(self.graph.edges(), 1)?;
        let graph = self.graph.with_weight_at(&blocked, f32::INFINITY)?;
        let obstacles = self.obstacles.iter().chain([obstacle]).cloned().collect();
        Ok(Self { graph, obstacles, ..*self })
    }

    /// The graph, with an infinite weight on each edge along which the ball would touch an obstacle.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The shortest free way between two places, if there is one.
    pub fn find_path(&self, start: [f64; 3], goal: [f64; 3]) -> Result<Option<Route>> {
        check::finite("start", &start)?;
        check::finite("goal", &goal)?;
        let (device, count) = (self.graph.device(), self.graph.nodes().len());
        let nodes =
            self.graph.nodes().bare().to_f64()?.merged(&PointCloud::upload_f64(device, &[start, goal])?)?;
        let graph = self.graph.with_edge_colors(None)?.with_nodes(nodes.clone())?;
        let mut joins = graph.edges_near_last(2, self.max_edge_distance)?;
        for obstacle in &self.obstacles {
            let lines = Bodies::from_lines(&LineSet::new(nodes.clone(), joins.pairs.clone())?);
            joins = joins
                .select(&Selection::from_mask(&lines.hits(obstacle, self.object_radius)?)?.inverted()?)?;
        }
        let Some(path) = graph.extended(joins, true)?.shortest_path(count, count + 1)? else {
            return Ok(None);
        };
        let points = nodes.select(&Selection::from_indices(device.upload(&path.nodes)?, nodes.len())?)?;
        Ok(Some(Route { points: points.download()?, length: path.length }))
    }
}
