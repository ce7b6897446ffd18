//! Turns any3d's errors into Python's exceptions.

use std::cell::RefCell;
use std::io;

use any3d::formats::{self, ErrorKind};
use any3d::runtime;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(any3d, DeviceError, PyRuntimeError, "A device cannot be used, or its driver failed.");

const ALLOCATOR: &str = "the array library's allocator";

thread_local! {
    /// What an allocator raised, kept while its failure passes through Rust. Callers catch their library's own type.
    static RAISED: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

pub fn allocator_failed(exception: PyErr) -> runtime::Error {
    let message = exception.to_string();
    RAISED.set(Some(exception));
    runtime::Error::Driver { call: ALLOCATOR, message }
}

/// An exception that `?` can make of any3d's errors.
pub struct Error(PyErr);

pub type Result<T> = std::result::Result<T, Error>;

impl From<PyErr> for Error {
    fn from(exception: PyErr) -> Self {
        Self(exception)
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl From<runtime::Error> for Error {
    fn from(error: runtime::Error) -> Self {
        use runtime::Error::{Argument, Driver, OutOfMemory, UnknownDevice};
        Self(match error {
            Argument { name, problem } => {
                let name = match name {
                    "grid" => "volume",
                    "index_to_world" => "affine",
                    same => same,
                };
                PyValueError::new_err(format!("`{name}` {problem}"))
            }
            UnknownDevice(_) => PyValueError::new_err(error.to_string()),
            OutOfMemory { .. } => PyMemoryError::new_err(error.to_string()),
            Driver { call: ALLOCATOR, .. } if let Some(exception) = RAISED.take() => exception,
            _ => DeviceError::new_err(error.to_string()),
        })
    }
}

impl From<formats::Error> for Error {
    fn from(error: formats::Error) -> Self {
        Self(match error.kind() {
            ErrorKind::Io(kind) => io::Error::new(kind, error.to_string()).into(),
            ErrorKind::OutOfMemory => PyMemoryError::new_err(error.to_string()),
            _ => PyValueError::new_err(error.to_string()),
        })
    }
}

impl From<any3d::Error> for Error {
    fn from(error: any3d::Error) -> Self {
        match error {
            any3d::Error::Runtime(error) => error.into(),
            any3d::Error::Format(error) => error.into(),
            other => Self(PyRuntimeError::new_err(other.to_string())),
        }
    }
}
