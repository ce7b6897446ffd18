//! What can collide.

use any3d::cloud::Transform;
use any3d::voxel::{self, Primitive, Shape};
use pyo3::prelude::*;

use super::{LatticeParts, Voxels, to_lattice};
use crate::error::Result;
use crate::geometry::{Lines, Matrix, Table, Triangles, Vector, count, work};
use crate::queue::Queue;

/// A primitive whose lengths and pose are known to be sound.
#[pyclass(frozen, from_py_object, module = "any3d._native")]
#[derive(Clone)]
pub struct Solid(Primitive);

impl Solid {
    fn checked(shape: Shape, pose: Matrix) -> Result<Self> {
        let primitive = shape.at(Transform::from_matrix(pose)?);
        primitive.bounds()?;
        Ok(Self(primitive))
    }
}

#[pymethods]
impl Solid {
    #[staticmethod]
    fn cuboid(size: Vector, pose: Matrix) -> Result<Self> {
        Self::checked(Shape::Box { size }, pose)
    }

    #[staticmethod]
    fn sphere(radius: f64, pose: Matrix) -> Result<Self> {
        Self::checked(Shape::Sphere { radius }, pose)
    }

    #[staticmethod]
    fn capsule(radius: f64, height: f64, pose: Matrix) -> Result<Self> {
        Self::checked(Shape::Capsule { radius, height }, pose)
    }

    fn at(&self, pose: Matrix) -> Result<Self> {
        Self::checked(self.0.shape, pose)
    }

    #[getter]
    fn pose(&self) -> Matrix {
        self.0.pose.matrix()
    }

    #[getter]
    fn volume(&self) -> f64 {
        self.0.shape.volume()
    }

    fn bounds(&self) -> Result<(Vector, Vector)> {
        Ok(self.0.bounds().map(|it| (it.min, it.max))?)
    }

    fn mesh(&self, py: Python<'_>, to: &Queue, resolution: i64) -> Result<Triangles> {
        work(py, || Ok(Triangles(self.0.to_mesh(&to.device, count("resolution", resolution)?)?)))
    }

    fn swept_voxels(
        &self,
        py: Python<'_>,
        to: &Queue,
        lattice: LatticeParts,
        destination: Matrix,
        steps: i64,
    ) -> Result<Voxels> {
        let (destination, steps) = (Transform::from_matrix(destination)?, count("steps", steps)?);
        work(py, || Ok(Voxels(self.0.swept_voxels(&to.device, to_lattice(lattice), &destination, steps)?)))
    }
}

/// A numbered set of convex bodies.
#[pyclass(frozen, module = "any3d._native")]
pub struct Bodies(pub voxel::Bodies);

#[pymethods]
impl Bodies {
    #[staticmethod]
    fn from_voxels(voxels: &Voxels) -> Self {
        Self(voxel::Bodies::from_voxels(&voxels.0))
    }

    #[staticmethod]
    fn from_lines(lines: &Lines) -> Self {
        Self(voxel::Bodies::from_lines(&lines.0))
    }

    #[staticmethod]
    fn from_mesh(mesh: &Triangles) -> Self {
        Self(voxel::Bodies::from_mesh(&mesh.0))
    }

    #[staticmethod]
    fn from_solids(py: Python<'_>, to: &Queue, solids: Vec<Solid>) -> Result<Self> {
        let primitives = Vec::from_iter(solids.into_iter().map(|solid| solid.0));
        work(py, || Ok(Self(voxel::Bodies::from_primitives(&to.device, &primitives)?)))
    }

    #[staticmethod]
    fn from_sweeps(py: Python<'_>, to: &Queue, moves: Vec<(Solid, Matrix)>, steps: i64) -> Result<Self> {
        let moves = moves.into_iter().map(|(solid, pose)| Ok((solid.0, Transform::from_matrix(pose)?)));
        let moves = moves.collect::<Result<Vec<_>>>()?;
        work(py, || Ok(Self(voxel::Bodies::from_sweeps(&to.device, &moves, count("steps", steps)?)?)))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn hits(&self, py: Python<'_>, others: &Self, margin: f64) -> Result<Table> {
        work(py, || Ok(self.0.hits(&others.0, margin)?.into()))
    }

    fn collisions(&self, py: Python<'_>, others: &Self, margin: f64) -> Result<Table> {
        work(py, || Ok(self.0.collisions(&others.0, margin)?.into()))
    }

    fn voxels(&self, py: Python<'_>, lattice: LatticeParts) -> Result<Voxels> {
        work(py, || Ok(Voxels(self.0.to_voxels(to_lattice(lattice))?)))
    }
}
