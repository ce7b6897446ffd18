//! Some of a cloud's points.

use any3d::cloud;
use pyo3::prelude::*;

use super::table::Table;
use super::work;
use crate::dlpack::DataType;
use crate::error::Result;

/// Indices that are known to lie in a cloud of some length.
#[pyclass(frozen, module = "any3d._native")]
pub struct Selection(pub cloud::Selection);

#[pymethods]
impl Selection {
    #[staticmethod]
    fn from_indices(py: Python<'_>, indices: &Table, among: usize) -> Result<Self> {
        work(py, || Ok(Self(cloud::Selection::from_indices(indices.rows::<u32>("indices")?, among)?)))
    }

    #[staticmethod]
    fn from_mask(py: Python<'_>, mask: &Table) -> Result<Self> {
        if mask.data_type != DataType::U8 {
            mask.check_type("mask", DataType::BOOL)?;
        }
        let [_] = mask.shape[..] else { return Err(mask.wrong_shape("mask", "(N)").into()) };
        work(py, || Ok(Self(cloud::Selection::from_mask(&*mask.buffer()?)?)))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    #[getter]
    fn indices(&self) -> Table {
        self.0.indices().clone().into()
    }

    fn mask(&self, py: Python<'_>) -> Result<Table> {
        work(py, || Ok(self.0.mask()?.into()))
    }

    fn inverted(&self, py: Python<'_>) -> Result<Self> {
        work(py, || Ok(Self(self.0.inverted()?)))
    }
}
