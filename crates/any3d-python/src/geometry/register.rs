//! Registration. Each way to it is a constructor of its result.

use any3d::cloud::Transform;
use any3d::register::{self, Icp, Loss, Method, Scale};
use any3d::runtime::Error as RuntimeError;
use pyo3::prelude::*;

use super::cloud::Cloud;
use super::index::Index;
use super::table::Table;
use super::{Matrix, choose, count, work};
use crate::error::Result;

/// A pose, and how well it fits.
#[pyclass(frozen, get_all, module = "any3d._native")]
pub struct Registration {
    transform: Matrix,
    fitness: f64,
    inlier_rmse: f64,
    correspondences: Table,
    iterations: usize,
    status: String,
    constraint: f64,
}

impl From<register::Registration> for Registration {
    fn from(found: register::Registration) -> Self {
        Self {
            transform: found.transform.matrix(),
            fitness: found.fitness,
            inlier_rmse: found.inlier_rmse,
            correspondences: found.correspondences.into(),
            iterations: found.iterations,
            status: found.status.to_string(),
            constraint: found.constraint,
        }
    }
}

/// The attributes of `any3d._icp.IcpOptions`.
#[derive(FromPyObject)]
struct IcpOptions {
    max_distance: f64,
    initial: Matrix,
    method: String,
    epsilon: f64,
    lambda_geometric: f64,
    loss: String,
    loss_scale: Option<f64>,
    max_iterations: i64,
    fitness_change: f64,
    rmse_change: f64,
}

pub fn loss(name: &str, given_scale: Option<f64>) -> Result<Loss> {
    let scale = given_scale.unwrap_or(0.0);
    let losses = [
        ("l2", Loss::L2),
        ("l1", Loss::L1),
        ("huber", Loss::Huber(scale)),
        ("cauchy", Loss::Cauchy(scale)),
        ("geman_mcclure", Loss::GemanMcClure(scale)),
        ("tukey", Loss::Tukey(scale)),
    ];
    let loss = choose("loss", name, &losses)?;
    if matches!(loss, Loss::L2 | Loss::L1) == given_scale.is_some() {
        let problem = if given_scale.is_some() { "means nothing to" } else { "must be given for" };
        return Err(RuntimeError::argument("loss_scale", format!("{problem} {name:?}")).into());
    }
    Ok(loss)
}

/// The method of this name. The two that have a parameter are given with it.
pub fn method(name: &str, generalized: Method, colored: Method) -> Result<Method> {
    let methods = [
        ("point_to_point", Method::PointToPoint),
        ("point_to_plane", Method::PointToPlane),
        ("symmetric", Method::Symmetric),
        ("generalized", generalized),
        ("colored", colored),
    ];
    choose("method", name, &methods)
}

impl IcpOptions {
    fn icp(&self) -> Result<Icp> {
        let Self { epsilon, lambda_geometric, .. } = *self;
        Ok(Icp::new(self.max_distance)
            .method(method(
                &self.method,
                Method::Generalized { epsilon },
                Method::Colored { lambda_geometric },
            )?)
            .loss(loss(&self.loss, self.loss_scale)?)
            .initial(Transform::from_matrix(self.initial)?)
            .max_iterations(count("max_iterations", self.max_iterations)?)
            .tolerances(self.fitness_change, self.rmse_change))
    }
}

#[pymethods]
impl Registration {
    #[staticmethod]
    fn icp(py: Python<'_>, source: &Cloud, target: &Index, options: IcpOptions) -> Result<Self> {
        work(py, || Ok(options.icp()?.align_to_index(&source.0, &target.0)?.into()))
    }

    #[staticmethod]
    fn icp_of_pairs(py: Python<'_>, source: &Cloud, target: &Cloud, options: IcpOptions) -> Result<Self> {
        work(py, || Ok(options.icp()?.align_pairs(&source.0, &target.0)?.into()))
    }

    #[staticmethod]
    fn icp_at_scales(
        py: Python<'_>,
        source: &Cloud,
        target: &Cloud,
        options: IcpOptions,
        scales: Vec<(Option<f64>, f64, i64)>,
    ) -> Result<Self> {
        let scales = scales.into_iter().map(|(voxel_size, max_distance, steps)| {
            Ok(Scale { voxel_size, max_distance, max_iterations: count("max_iterations", steps)? })
        });
        let scales = scales.collect::<Result<Vec<_>>>()?;
        work(py, || Ok(options.icp()?.align_at_scales(&source.0, &target.0, &scales)?.into()))
    }

    #[staticmethod]
    fn kabsch(py: Python<'_>, source: &Cloud, target: &Cloud) -> Result<Self> {
        work(py, || Ok(register::kabsch(&source.0, &target.0)?.into()))
    }
}
