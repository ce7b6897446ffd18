//! The registrations that start from far off. Their options come as dictionaries.

use any3d::cloud::Transform;
use any3d::register::{self, FastGlobal, FilterReg, Ransac, RegisterOptions};
use pyo3::prelude::*;

use super::cloud::Cloud;
use super::features::Features;
use super::register::{Registration, loss, method};
use super::table::Table;
use super::{Matrix, count, work};
use crate::error::Result;

/// Pairs of an index in each cloud, or the features that give them.
#[derive(FromPyObject)]
pub enum Matches {
    Pairs(Table),
    Features(Py<Features>, Py<Features>),
}

macro_rules! align {
    ($options:expr, $source:expr, $target:expr, $matches:expr) => {
        match $matches {
            Matches::Pairs(pairs) => $options.align(&$source.0, &$target.0, &*pairs.rows("matches")?),
            Matches::Features(from, to) => {
                $options.align_features(&$source.0, &$target.0, &from.get().0, &to.get().0)
            }
        }
    };
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct FastOptions {
    max_distance: f64,
    absolute_scale: bool,
    division_factor: f64,
    iterations: i64,
    tuple_test: bool,
    tuple_scale: f64,
    max_tuples: i64,
    seed: u64,
}

#[pyfunction]
pub fn register_fast(
    py: Python<'_>,
    source: &Cloud,
    target: &Cloud,
    matches: Matches,
    options: FastOptions,
) -> Result<Registration> {
    let fast = FastGlobal::default()
        .max_distance(options.max_distance)
        .absolute_scale(options.absolute_scale)
        .division_factor(options.division_factor)
        .iterations(count("iterations", options.iterations)?)
        .tuple_test(options.tuple_test)
        .tuple_scale(options.tuple_scale)
        .max_tuples(count("max_tuples", options.max_tuples)?)
        .seed(options.seed);
    work(py, || Ok(align!(fast, source, target, &matches)?.into()))
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct RansacOptions {
    max_distance: f64,
    edge_similarity: f64,
    max_iterations: i64,
    confidence: f64,
    mutual: bool,
    seed: u64,
}

#[pyfunction]
pub fn register_ransac(
    py: Python<'_>,
    source: &Cloud,
    target: &Cloud,
    matches: Matches,
    options: RansacOptions,
) -> Result<Registration> {
    let ransac = Ransac::new(options.max_distance)
        .edge_similarity(options.edge_similarity)
        .max_iterations(count("max_iterations", options.max_iterations)?)
        .confidence(options.confidence)
        .mutual(options.mutual)
        .seed(options.seed);
    work(py, || Ok(align!(ransac, source, target, &matches)?.into()))
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct FilterRegOptions {
    sigma: f64,
    min_sigma: f64,
    initial: Matrix,
    max_iterations: i64,
    tolerance: f64,
}

/// The result, and its residual.
#[pyfunction]
pub fn register_filterreg(
    py: Python<'_>,
    source: &Cloud,
    target: &Cloud,
    options: FilterRegOptions,
) -> Result<(Registration, f64)> {
    let filterreg = FilterReg::default()
        .sigma(options.sigma)
        .min_sigma(options.min_sigma)
        .initial(Transform::from_matrix(options.initial)?)
        .max_iterations(count("max_iterations", options.max_iterations)?)
        .tolerance(options.tolerance);
    let found = work(py, || Ok(filterreg.align(&source.0, &target.0)?))?;
    Ok((found.registration.into(), found.residual))
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct AutomaticOptions {
    method: String,
    loss: Option<String>,
    loss_scale: Option<f64>,
    voxel_size: Option<f64>,
    max_distance: Option<f64>,
    max_iterations: i64,
    initial: Matrix,
    global_search: bool,
    seed: u64,
}

#[pyfunction]
pub fn register_automatically(
    py: Python<'_>,
    source: &Cloud,
    target: &Cloud,
    options: AutomaticOptions,
) -> Result<Registration> {
    let mut chosen = RegisterOptions::default()
        .method(method(&options.method, register::Method::GENERALIZED, register::Method::COLORED)?)
        .max_iterations(count("max_iterations", options.max_iterations)?)
        .initial(Transform::from_matrix(options.initial)?)
        .global(options.global_search)
        .seed(options.seed);
    if let Some(name) = &options.loss {
        chosen = chosen.loss(loss(name, options.loss_scale)?);
    }
    if let Some(voxel_size) = options.voxel_size {
        chosen = chosen.voxel_size(voxel_size);
    }
    if let Some(max_distance) = options.max_distance {
        chosen = chosen.max_distance(max_distance);
    }
    work(py, || Ok(register::register(&source.0, &target.0, &chosen)?.into()))
}
