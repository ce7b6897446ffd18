//! A line set.

use any3d::cloud::{Aabb, Obb};
use any3d::mesh::LineSet;
use pyo3::prelude::*;

use super::cloud::Cloud;
use super::selection::Selection;
use super::table::{Table, rows_if_any};
use super::{Rotation, Vector, work};
use crate::error::Result;
use crate::queue::Queue;

/// Lines whose points are known to exist.
#[pyclass(frozen, module = "any3d._native")]
pub struct Lines(pub LineSet);

#[pymethods]
impl Lines {
    #[new]
    #[pyo3(signature = (points, lines, colors = None))]
    fn new(py: Python<'_>, points: &Cloud, lines: &Table, colors: Option<&Table>) -> Result<Self> {
        work(py, || {
            let lines = LineSet::new(points.0.clone(), lines.rows::<[u32; 2]>("lines")?)?;
            Ok(Self(lines.with_colors(rows_if_any("colors", colors)?)?))
        })
    }

    #[staticmethod]
    fn from_path(py: Python<'_>, points: &Cloud) -> Result<Self> {
        work(py, || Ok(Self(LineSet::from_path(points.0.clone())?)))
    }

    #[staticmethod]
    fn from_correspondences(py: Python<'_>, source: &Cloud, target: &Cloud, pairs: &Table) -> Result<Self> {
        work(py, || Ok(Self(LineSet::from_correspondences(&source.0, &target.0, &*pairs.rows("pairs")?)?)))
    }

    #[staticmethod]
    fn from_box(py: Python<'_>, to: &Queue, min: Vector, max: Vector) -> Result<Self> {
        work(py, || Ok(Self(LineSet::from_box(&to.device, &Aabb { min, max })?)))
    }

    #[staticmethod]
    fn from_oriented_box(
        py: Python<'_>,
        to: &Queue,
        center: Vector,
        rotation: Rotation,
        extent: Vector,
    ) -> Result<Self> {
        work(py, || Ok(Self(LineSet::from_oriented_box(&to.device, &Obb { center, rotation, extent })?)))
    }

    #[getter]
    fn points(&self) -> Cloud {
        Cloud(self.0.points().clone())
    }

    #[getter]
    fn lines(&self) -> Table {
        self.0.lines().clone().into()
    }

    #[getter]
    fn colors(&self) -> Option<Table> {
        self.0.colors().cloned().map(Table::from)
    }

    fn with_points(&self, points: &Cloud) -> Result<Self> {
        Ok(Self(self.0.clone().with_points(points.0.clone())?))
    }

    fn ends(&self, py: Python<'_>, line: usize) -> Result<[Vector; 2]> {
        work(py, || Ok(self.0.ends(line)?))
    }

    fn painted(&self, py: Python<'_>, color: [f32; 3], selection: Option<&Selection>) -> Result<Self> {
        work(py, || match selection {
            Some(selection) => Ok(Self(self.0.painted_at(&selection.0, color)?)),
            None => Ok(Self(self.0.painted(color)?)),
        })
    }

    fn merged(&self, py: Python<'_>, other: &Self) -> Result<Self> {
        work(py, || Ok(Self(self.0.merged(&other.0)?)))
    }
}
