//! Graphs and the planner.

use std::sync::Arc;

use any3d::cloud::Aabb;
use any3d::robot;
use pyo3::prelude::*;

use super::{Bodies, to_counts};
use crate::dlpack::DataType;
use crate::error::Result;
use crate::geometry::table::rows_if_any;
use crate::geometry::{Cloud, Lines, Selection, Table, Vector, count, work};
use crate::queue::Queue;

/// Nodes, and weighted edges in order.
#[pyclass(frozen, module = "any3d._native")]
pub struct Graph(robot::Graph);

#[pymethods]
impl Graph {
    #[new]
    fn new(py: Python<'_>, nodes: &Cloud, is_directed: bool) -> Result<Self> {
        let make = if is_directed { robot::Graph::directed } else { robot::Graph::new };
        work(py, || Ok(Self(make(nodes.0.clone())?)))
    }

    #[staticmethod]
    fn lattice(py: Python<'_>, to: &Queue, min: Vector, max: Vector, counts: [i64; 3]) -> Result<Self> {
        let counts = to_counts("counts", counts)?;
        work(py, || Ok(Self(robot::Graph::lattice(&to.device, &Aabb { min, max }, counts)?)))
    }

    #[getter]
    fn is_directed(&self) -> bool {
        self.0.is_directed()
    }

    #[getter]
    fn lines(&self) -> Lines {
        Lines(self.0.lines().clone())
    }

    #[getter]
    fn weights(&self) -> Table {
        self.0.weights().clone().into()
    }

    fn with_nodes(&self, py: Python<'_>, nodes: &Cloud) -> Result<Self> {
        work(py, || Ok(Self(self.0.with_nodes(nodes.0.clone())?)))
    }

    fn with_edge_colors(&self, colors: Option<&Table>) -> Result<Self> {
        Ok(Self(self.0.with_edge_colors(rows_if_any("colors", colors)?)?))
    }

    fn with_edges(&self, py: Python<'_>, edges: &Table, weights: Option<&Table>) -> Result<Self> {
        work(py, || {
            let (edges, weights) =
                (edges.rows::<[u32; 2]>("edges")?, rows_if_any::<f32>("weights", weights)?);
            Ok(Self(self.0.with_edges(&edges, weights.as_ref())?))
        })
    }

    fn with_nearest_edges(&self, py: Python<'_>, radius: f64, most: i64) -> Result<Self> {
        work(py, || Ok(Self(self.0.with_nearest_edges(radius, count("count", most)?)?)))
    }

    fn with_joined_node(&self, py: Python<'_>, point: Vector, reach: f64) -> Result<Self> {
        work(py, || Ok(Self(self.0.with_joined_node(point, reach)?)))
    }

    fn without_edges(&self, py: Python<'_>, edges: &Table) -> Result<Self> {
        work(py, || Ok(Self(self.0.without_edges(&*edges.rows("edges")?)?)))
    }

    fn find_edges(&self, py: Python<'_>, edges: &Table) -> Result<Selection> {
        work(py, || Ok(Selection(self.0.find_edges(&*edges.rows("edges")?)?)))
    }

    /// With none, each edge weighs its length.
    fn with_weights(&self, py: Python<'_>, weights: Option<&Table>) -> Result<Self> {
        work(py, || match weights {
            Some(weights) => Ok(Self(self.0.with_weights(weights.rows::<f32>("weights")?)?)),
            None => Ok(Self(self.0.with_length_weights()?)),
        })
    }

    fn with_weight_at(&self, py: Python<'_>, edges: &Table, weight: f32) -> Result<Self> {
        work(py, || Ok(Self(self.0.with_weight_at(&*edges.rows("edges")?, weight)?)))
    }

    fn painted_edges(&self, py: Python<'_>, edges: &Table, color: [f32; 3]) -> Result<Self> {
        work(py, || Ok(Self(self.0.painted_edges(&*edges.rows("edges")?, color)?)))
    }

    fn painted_nodes(&self, py: Python<'_>, nodes: &Selection, color: [f32; 3]) -> Result<Self> {
        work(py, || Ok(Self(self.0.painted_nodes(&nodes.0, color)?)))
    }

    /// Each node's distance and predecessor.
    fn shortest_paths(&self, py: Python<'_>, start: i64) -> Result<(Table, Table)> {
        work(py, || {
            let found = self.0.shortest_paths(count("start", start)?)?;
            let shape = vec![found.distances.len()];
            Ok((Table::shaped(Arc::new(found.distances), shape, DataType::F64), found.predecessors.into()))
        })
    }

    fn shortest_path(&self, py: Python<'_>, start: i64, goal: i64) -> Result<Option<(Vec<u32>, f64)>> {
        let (start, goal) = (count("start", start)?, count("goal", goal)?);
        work(py, || Ok(self.0.shortest_path(start, goal)?.map(|path| (path.nodes, path.length))))
    }
}

/// A graph and the obstacles in its space.
#[pyclass(frozen, module = "any3d._native")]
pub struct Planner(robot::Planner);

#[pymethods]
impl Planner {
    #[new]
    fn new(graph: &Graph, object_radius: f64, max_edge_distance: f64) -> Result<Self> {
        Ok(Self(robot::Planner::new(graph.0.clone(), object_radius, max_edge_distance)?))
    }

    #[getter]
    fn graph(&self) -> Graph {
        Graph(self.0.graph().clone())
    }

    fn with_obstacle(&self, py: Python<'_>, obstacle: &Bodies) -> Result<Self> {
        work(py, || Ok(Self(self.0.with_obstacle(&obstacle.0)?)))
    }

    fn find_path(&self, py: Python<'_>, start: Vector, goal: Vector) -> Result<Option<(Vec<Vector>, f64)>> {
        work(py, || Ok(self.0.find_path(start, goal)?.map(|route| (route.points, route.length))))
    }
}
