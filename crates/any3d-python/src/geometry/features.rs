//! Descriptors of the shape around each point.

use any3d::register;
use pyo3::prelude::*;

use super::index::{Index, Reach, neighborhood, row_tables};
use super::selection::Selection;
use super::table::Table;
use super::{count, work};
use crate::dlpack::DataType;
use crate::error::Result;

/// A row of numbers for each point.
#[pyclass(frozen, module = "any3d._native")]
pub struct Features(pub register::Features);

#[pymethods]
impl Features {
    #[new]
    fn new(py: Python<'_>, values: &Table) -> Result<Self> {
        values.check_type("features", DataType::F32)?;
        let [_, dimension] = values.shape[..] else {
            return Err(values.wrong_shape("features", "(N, D)").into());
        };
        work(py, || Ok(Self(register::Features::new(values.buffer::<f32>()?, dimension)?)))
    }

    #[staticmethod]
    fn fpfh(py: Python<'_>, index: &Index, reach: Reach) -> Result<Self> {
        work(py, || Ok(Self(register::fpfh(&index.0, neighborhood(reach)?)?)))
    }

    #[staticmethod]
    fn shot(py: Python<'_>, index: &Index, radius: f64, k: Option<i64>) -> Result<Self> {
        let k = k.map(|k| count("k", k)).transpose()?;
        work(py, || Ok(Self(register::shot(&index.0, radius, k)?)))
    }

    #[getter]
    fn values(&self) -> Table {
        Table::shaped(self.0.values().clone(), vec![self.0.len(), self.0.dimension()], DataType::F32)
    }

    fn select(&self, py: Python<'_>, selection: &Selection) -> Result<Self> {
        work(py, || Ok(Self(self.0.select(&selection.0)?)))
    }

    fn nearest(&self, py: Python<'_>, queries: &Self, k: i64) -> Result<[Table; 3]> {
        work(py, || Ok(row_tables(self.0.nearest(&queries.0, count("k", k)?)?)))
    }

    fn matches(&self, py: Python<'_>, target: &Self, mutual: bool) -> Result<Table> {
        work(py, || Ok(register::match_features(&self.0, &target.0, mutual)?.into()))
    }
}
