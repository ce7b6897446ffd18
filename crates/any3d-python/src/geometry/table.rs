//! An array on a device that never changes, so that any number of clouds can share it.

use std::any::Any;
use std::sync::Arc;

use any3d::cloud::Transform;
use any3d::runtime::{Element, Error as RuntimeError, In};
use any3d::{Buffer, Device};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyTuple};

use super::{Matrix, transfer, work};
use crate::array::Array;
use crate::dlpack::{DataType, Tensor};
use crate::error::Result;
use crate::queue::Queue;

/// A buffer of any type.
trait Stored: Any + Send + Sync {
    fn bytes(&self) -> In<'_, u8>;
    fn device(&self) -> &Device;
}

impl<T: Element> Stored for Buffer<T> {
    fn bytes(&self) -> In<'_, u8> {
        self.view().cast()
    }

    fn device(&self) -> &Device {
        Buffer::device(self)
    }
}

/// What a row of a table can be.
pub trait Row: Element {
    const DATA_TYPE: DataType;
    /// The shape of one.
    const SHAPE: &'static [usize] = &[];
}

macro_rules! rows {
    ($($row:ty: $data_type:ident $([$width:literal])?),+) => {$(
        impl Row for $row {
            const DATA_TYPE: DataType = DataType::$data_type;
            $(const SHAPE: &'static [usize] = &[$width];)?
        }
    )+};
}

// Indices are signed for Python, whose libraries do little with unsigned ones. A negative one is out of any range.
rows!(u8: BOOL, f32: F32, i32: I32, u32: I32, [u32; 2]: I32[2], [u32; 3]: I32[3], [f32; 3]: F32[3], [f64; 3]: F64[3]);

/// Python reaches its values only through copies.
#[pyclass(frozen, from_py_object, module = "any3d._native")]
#[derive(Clone)]
pub struct Table {
    stored: Arc<dyn Stored>,
    pub shape: Vec<usize>,
    pub data_type: DataType,
}

impl<T: Row> From<Arc<Buffer<T>>> for Table {
    fn from(rows: Arc<Buffer<T>>) -> Self {
        let shape = [&[rows.len()], T::SHAPE].concat();
        Self::shaped(rows, shape, T::DATA_TYPE)
    }
}

impl<T: Row> From<Buffer<T>> for Table {
    fn from(rows: Buffer<T>) -> Self {
        Arc::new(rows).into()
    }
}

impl Table {
    pub fn shaped<T: Element>(values: Arc<Buffer<T>>, shape: Vec<usize>, data_type: DataType) -> Self {
        Self { stored: values, shape, data_type }
    }

    /// Types new bytes as their likely user takes them, which spares it a copy.
    pub fn of_bytes(bytes: Buffer<u8>, shape: Vec<usize>, data_type: DataType) -> Self {
        match (data_type, &shape[..]) {
            (DataType::F32, [_, 3]) => bytes.cast::<[f32; 3]>().into(),
            (DataType::F64, [_, 3]) => bytes.cast::<[f64; 3]>().into(),
            (DataType::I32, [_]) => bytes.cast::<u32>().into(),
            (DataType::I32, [_, 2]) => bytes.cast::<[u32; 2]>().into(),
            (DataType::I32, [_, 3]) => bytes.cast::<[u32; 3]>().into(),
            (DataType::F32, [_, (5..)] | [_, _, _]) => {
                Self::shaped(bytes.cast::<f32>().into(), shape, data_type)
            }
            (DataType::U16, [_, (5..)] | [_, _, _]) => {
                Self::shaped(bytes.cast::<u16>().into(), shape, data_type)
            }
            _ => Self::shaped(bytes.into(), shape, data_type),
        }
    }

    pub fn bytes(&self) -> In<'_, u8> {
        self.stored.bytes()
    }

    pub fn device(&self) -> &Device {
        self.stored.device()
    }

    /// The same bytes as a buffer of `T`, which they must fill. They are copied unless they are one.
    pub fn buffer<T: Element>(&self) -> Result<Arc<Buffer<T>>> {
        let stored: Arc<dyn Any + Send + Sync> = self.stored.clone();
        stored.downcast().or_else(|_| Ok(transfer::copied(self.device(), self.bytes())?.cast().into()))
    }

    /// The rows, or an error that names the argument.
    pub fn rows<T: Row>(&self, name: &'static str) -> Result<Arc<Buffer<T>>> {
        self.check_type(name, T::DATA_TYPE)?;
        match (self.shape.get(1..) == Some(T::SHAPE), T::SHAPE) {
            (true, _) => self.buffer(),
            (false, [width]) => Err(self.wrong_shape(name, &format!("(N, {width})")).into()),
            (false, _) => Err(self.wrong_shape(name, "(N)").into()),
        }
    }

    pub fn check_type(&self, name: &str, wanted: DataType) -> Result<()> {
        if self.data_type == wanted {
            return Ok(());
        }
        Err(PyTypeError::new_err(format!("`{name}` must hold {wanted}, not {}", self.data_type)).into())
    }

    pub fn wrong_shape(&self, name: &'static str, wanted: &str) -> RuntimeError {
        let sides = Vec::from_iter(self.shape.iter().map(usize::to_string)).join(", ");
        RuntimeError::argument(name, format!("must have the shape {wanted}, not ({sides})"))
    }
}

/// The rows of a table that may be absent.
pub fn rows_if_any<T: Row>(name: &'static str, table: Option<&Table>) -> Result<Option<Arc<Buffer<T>>>> {
    table.map(|table| table.rows(name)).transpose()
}

#[pymethods]
impl Table {
    /// Copies an array to the device of the private queue `to`. It is ready on `source`, or else on the default stream.
    #[new]
    fn new(py: Python<'_>, array: &Bound<'_, PyCapsule>, source: Option<&Queue>, to: &Queue) -> Result<Self> {
        let tensor = Tensor::borrow("array", array)?;
        let bytes = work(py, || transfer::import(&tensor, source, &to.device))?;
        Ok(Self::of_bytes(bytes, tensor.shape, tensor.data_type))
    }

    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, &self.shape)
    }

    #[getter]
    fn dtype(&self) -> String {
        self.data_type.to_string()
    }

    #[getter(device)]
    fn device_name(&self) -> String {
        self.device().info().id()
    }

    fn __len__(&self) -> usize {
        self.shape.first().copied().unwrap_or(0)
    }

    /// A finished copy, in the place of the queue's arrays.
    fn export(&self, py: Python<'_>, to: &Queue) -> Result<Array> {
        work(py, || transfer::export(self, to))
    }

    /// Unit normals after a map.
    fn turned(&self, py: Python<'_>, transform: Matrix) -> Result<Self> {
        work(py, || Ok(Transform::from_matrix(transform)?.turn_normals(&*self.rows("normals")?)?.into()))
    }

    /// The table on the device of a private queue.
    fn moved(&self, py: Python<'_>, to: &Queue) -> Result<Self> {
        if self.device_name() == to.device.info().id() {
            return Ok(self.clone());
        }
        let bytes = work(py, || Ok(to.device.upload(&self.device().download(self.bytes())?)?))?;
        Ok(Self::of_bytes(bytes, self.shape.clone(), self.data_type))
    }
}
