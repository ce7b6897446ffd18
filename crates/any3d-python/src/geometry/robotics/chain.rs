//! Forward kinematics.

use std::path::PathBuf;

use any3d::cloud::Transform;
use any3d::robot::{self, KinematicChain, Purpose};
use pyo3::prelude::*;

use crate::error::Result;
use crate::geometry::{Matrix, Triangles, choose, work};
use crate::queue::Queue;

const PURPOSES: [(&str, Purpose); 2] = [("visual", Purpose::Visual), ("collision", Purpose::Collision)];

/// A robot's links and joints.
#[pyclass(frozen, module = "any3d._native")]
pub struct Chain(KinematicChain);

#[pymethods]
impl Chain {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> Result<Self> {
        work(py, || Ok(Self(KinematicChain::read(path)?)))
    }

    #[getter]
    fn name(&self) -> String {
        self.0.urdf().name.clone()
    }

    #[getter]
    fn root(&self) -> usize {
        self.0.root()
    }

    #[getter]
    fn link_names(&self) -> Vec<String> {
        self.0.urdf().links.iter().map(|link| link.name.clone()).collect()
    }

    #[getter]
    fn joint_names(&self) -> Vec<String> {
        self.0.joint_names().map(String::from).collect()
    }

    /// The joints that have limits.
    #[getter]
    fn limits(&self) -> Vec<(String, [f64; 2])> {
        self.0.urdf().joints.iter().filter_map(|joint| Some((joint.name.clone(), joint.limits?))).collect()
    }

    fn positions(&self, named: Vec<(String, f64)>) -> Result<Vec<f64>> {
        Ok(self.0.positions(named.iter().map(|(name, position)| (name.as_str(), *position)))?)
    }

    fn poses(&self, positions: Vec<f64>, base: Matrix) -> Result<Vec<Matrix>> {
        let poses = self.0.poses(&positions, &Transform::from_matrix(base)?)?;
        Ok(poses.into_iter().map(|pose| pose.matrix()).collect())
    }

    fn meshes(
        &self,
        py: Python<'_>,
        to: &Queue,
        purpose: &str,
        packages: Vec<PathBuf>,
    ) -> Result<LinkMeshes> {
        let purpose = choose("purpose", purpose, &PURPOSES)?;
        work(py, || {
            Ok(LinkMeshes(self.0.meshes(&to.device, purpose, &packages).map_err(any3d::Error::from)?))
        })
    }

    fn link_mesh(
        &self,
        py: Python<'_>,
        to: &Queue,
        link: usize,
        purpose: &str,
        packages: Vec<PathBuf>,
    ) -> Result<Option<Triangles>> {
        let purpose = choose("purpose", purpose, &PURPOSES)?;
        work(py, || {
            let mesh = self.0.link_mesh(&to.device, link, purpose, &packages).map_err(any3d::Error::from)?;
            Ok(mesh.map(Triangles))
        })
    }
}

/// Each link's mesh in its own frame.
#[pyclass(frozen, module = "any3d._native")]
pub struct LinkMeshes(robot::LinkMeshes);

fn transforms(poses: Vec<Matrix>) -> Result<Vec<Transform>> {
    poses.into_iter().map(|pose| Ok(Transform::from_matrix(pose)?)).collect()
}

#[pymethods]
impl LinkMeshes {
    #[getter]
    fn unposed(&self) -> Vec<Option<Triangles>> {
        self.0.unposed().iter().map(|mesh| mesh.clone().map(Triangles)).collect()
    }

    fn posed_whole(&self, py: Python<'_>, poses: Vec<Matrix>) -> Result<Triangles> {
        work(py, || Ok(Triangles(self.0.posed_whole(&transforms(poses)?)?)))
    }
}
