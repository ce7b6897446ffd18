//! A result, before its library wraps it.

use std::any::Any;
use std::sync::Arc;

use any3d::runtime::{Element, Memory};
use pyo3::exceptions::{PyAttributeError, PyBufferError};
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyDict, PyTuple};

use crate::dlpack::{self, DataType, Location};
use crate::queue::LibraryMemory;

/// A finished, row-major array that any library can take through DLPack.
#[pyclass(frozen, module = "any3d")]
#[derive(Clone)]
pub struct Array {
    /// `None` when there are no elements.
    pub memory: Option<Arc<dyn Memory>>,
    pub shape: Vec<usize>,
    pub data_type: DataType,
    pub location: Location,
}

/// A vector whose address is taken for writing, once.
struct HostMemory<T> {
    address: u64,
    _values: Vec<T>,
}

impl<T: Element> Memory for HostMemory<T> {
    fn address(&self) -> u64 {
        self.address
    }
}

impl Array {
    pub fn on_host<T: Element>(mut values: Vec<T>, shape: Vec<usize>, data_type: DataType) -> Self {
        let memory = HostMemory { address: values.as_mut_ptr().expose_provenance() as u64, _values: values };
        Self { memory: Some(Arc::new(memory)), shape, data_type, location: Location::HOST }
    }

    pub fn address(&self) -> u64 {
        self.memory.as_ref().map_or(0, |memory| memory.address())
    }
}

#[pymethods]
impl Array {
    /// The length of each axis.
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, &self.shape)
    }

    /// The name of the elements' type, such as "float32".
    #[getter]
    fn dtype(&self) -> String {
        self.data_type.to_string()
    }

    /// What the array library's allocator gave for this array, if it was asked.
    #[getter]
    fn _allocation(&self) -> Option<&Py<PyAny>> {
        let memory: &dyn Any = self.memory.as_deref()?;
        memory.downcast_ref::<LibraryMemory>().map(|memory| &memory.allocation)
    }

    fn __dlpack_device__(&self) -> (i32, i32) {
        (self.location.kind, self.location.index)
    }

    #[pyo3(signature = (*, stream = None, max_version = None, dl_device = None, copy = None))]
    fn __dlpack__<'py>(
        &self,
        py: Python<'py>,
        stream: Option<Bound<'py, PyAny>>,
        max_version: Option<(u32, u32)>,
        dl_device: Option<(i32, i32)>,
        copy: Option<bool>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        // The array's work is done, so no stream needs to wait for it.
        drop(stream);
        if copy == Some(true) || dl_device.is_some_and(|wanted| wanted != self.__dlpack_device__()) {
            return Err(PyBufferError::new_err("an any3d array is exported where it is, without a copy"));
        }
        dlpack::capsule(py, self, max_version.is_some_and(|(major, _)| major >= 1))
    }

    /// Older NumPy makes what it gets through DLPack read-only.
    #[getter]
    fn __array_interface__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        if self.location != Location::HOST {
            return Err(PyAttributeError::new_err(format!("the array is on {}", self.location)));
        }
        let interface = PyDict::new(py);
        interface.set_item("version", 3)?;
        interface.set_item("shape", self.shape(py)?)?;
        interface.set_item("typestr", format!("={}{}", &self.dtype()[..1], self.data_type.bytes()))?;
        // NumPy refuses a null address, even with no elements.
        interface.set_item("data", (self.address().max(64), false))?;
        Ok(interface)
    }
}
