//! Where a call's work runs, and where its memory comes from.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::sync::Arc;

use any3d::runtime::{self, Allocator, Backend, Element, Memory};
use any3d::{Buffer, Device};
use pyo3::exceptions::PyRuntimeWarning;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::array::Array;
use crate::dlpack::{DataType, Location};
use crate::error::{Result, allocator_failed};

/// A device's stream, and the place of the arrays that it takes and gives.
#[pyclass(frozen, module = "any3d._native")]
pub struct Queue {
    pub device: Device,
    /// The device's own, or the host for arrays that are copied there and back.
    pub location: Location,
    /// Whether the caller's library knows nothing of this stream, so that each call must wait for its work.
    pub is_private: bool,
}

/// A function from a shape and the name of a type to an array and its address.
struct LibraryAllocator(Py<PyAny>);

pub struct LibraryMemory {
    pub allocation: Py<PyAny>,
    address: u64,
}

impl Memory for LibraryMemory {
    fn address(&self) -> u64 {
        self.address
    }
}

// SAFETY: PyTorch and CuPy allocate aligned memory for their current stream, which is the queue's.
unsafe impl Allocator for LibraryAllocator {
    fn allocate(&self, bytes: usize) -> runtime::Result<Box<dyn Memory>> {
        self.allocate_elements(TypeId::of::<u8>(), bytes)
    }

    /// Most results get their final type here, since each view of an array costs as much as a launch.
    fn allocate_elements(&self, element: TypeId, bytes: usize) -> runtime::Result<Box<dyn Memory>> {
        let (name, size, width) = array_type(element);
        let allocate = |py: Python<'_>| -> PyResult<(Py<PyAny>, u64)> {
            let (function, name) = (self.0.bind(py), PyString::intern(py, name));
            match width {
                1 => function.call1(((bytes / size,), name)),
                _ => function.call1(((bytes / size / width, width), name)),
            }?
            .extract()
        };
        let (allocation, address) = Python::attach(allocate).map_err(allocator_failed)?;
        Ok(Box::new(LibraryMemory { allocation, address }))
    }
}

/// The name and size of the scalars in an array of such elements, and their number in an element.
fn array_type(element: TypeId) -> (&'static str, usize, usize) {
    let known = [
        (TypeId::of::<f32>(), ("float32", 4, 1)),
        (TypeId::of::<[f32; 2]>(), ("float32", 4, 2)),
        (TypeId::of::<[f32; 3]>(), ("float32", 4, 3)),
        (TypeId::of::<[f32; 4]>(), ("float32", 4, 4)),
        (TypeId::of::<[f32; 9]>(), ("float32", 4, 9)),
        (TypeId::of::<i32>(), ("int32", 4, 1)),
        (TypeId::of::<u32>(), ("int32", 4, 1)),
        (TypeId::of::<[i32; 2]>(), ("int32", 4, 2)),
        (TypeId::of::<[u32; 3]>(), ("int32", 4, 3)),
        (TypeId::of::<u64>(), ("int64", 8, 1)),
    ];
    known.iter().find(|(known, _)| *known == element).map_or(("uint8", 1, 1), |&(_, array)| array)
}

fn warn(warning: &str) {
    Python::attach(|py| {
        let arguments = (warning, py.get_type::<PyRuntimeWarning>());
        if let Err(error) =
            py.import("warnings").and_then(|warnings| warnings.call_method1("warn", arguments))
        {
            error.write_unraisable(py, None);
        }
    });
}

/// The named device, or else the default one.
pub fn open(py: Python<'_>, device: Option<&str>) -> Result<Device> {
    runtime::set_warning_handler(warn);
    Ok(py.detach(|| device.map_or_else(Device::open_default, Device::open))?)
}

#[pymethods]
impl Queue {
    /// any3d's own stream and memory pool on a device, for arrays on that device or on the host.
    #[staticmethod]
    fn private(py: Python<'_>, device: &str, arrays_on_host: bool) -> Result<Self> {
        let device = open(py, Some(device))?;
        let location = if arrays_on_host { Location::HOST } else { Location::of(device.info()) };
        Ok(Self { device, location, is_private: true })
    }

    /// An array library's stream, which stays alive while it is used, and its allocator.
    #[staticmethod]
    fn adopted(py: Python<'_>, device: &str, stream: usize, allocate: Py<PyAny>) -> Result<Self> {
        // SAFETY: callers pass the library's current stream on this device, and use the queue only while it is.
        let device = unsafe { open(py, Some(device))?.adopt_stream(stream) };
        let device = device.with_allocator(Arc::new(LibraryAllocator(allocate)));
        Ok(Self { location: Location::of(device.info()), device, is_private: false })
    }

    /// The name of the device that a DLPack device type and index stand for.
    #[staticmethod]
    fn device_at(kind: i32, index: i32) -> String {
        Location { kind, index }.to_string()
    }

    /// The device's name, such as "cuda:0".
    #[getter]
    fn device(&self) -> String {
        self.device.info().id()
    }

    /// The stream for which arrays must be exported, or `None` if they are on the host.
    #[getter]
    fn stream(&self) -> Option<usize> {
        self.device.raw_stream().filter(|_| self.location != Location::HOST)
    }

    /// Hands the memory that any3d's pool keeps back to the system.
    fn release_cached_memory(&self, py: Python<'_>) {
        py.detach(|| self.device.release_cached_memory());
    }
}

impl Queue {
    /// A GPU's default stream, on which a capsule is ready if its maker was told of no other.
    pub fn on_default_stream(location: Location) -> Result<Self> {
        // SAFETY: the default stream is always there.
        let device = unsafe { Device::open(&location.to_string())?.adopt_stream(0) };
        Ok(Self { device, location, is_private: true })
    }

    /// Does a call's work without the GIL.
    pub fn run<T: Send>(&self, py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        py.detach(|| {
            let result = work();
            // After a failure too, since queued kernels may still read the caller's arrays.
            let waited = if self.is_private { self.device.synchronize() } else { Ok(()) };
            result.and_then(|value| Ok(waited.map(|()| value)?))
        })
    }

    /// A result, in the place of the call's arrays.
    pub fn give<T: Element>(
        &self,
        buffer: Buffer<T>,
        shape: Vec<usize>,
        data_type: DataType,
    ) -> Result<Array> {
        if self.location == Location::HOST && self.device.info().backend != Backend::Cpu {
            return Ok(Array::on_host(buffer.download()?, shape, data_type));
        }
        Ok(Array { memory: buffer.into_memory().map(Arc::from), shape, data_type, location: self.location })
    }
}

type DeviceFields = (String, String, String, Option<usize>, bool);
type ProblemFields = (String, String, String, bool);

/// The usable devices, and the problems with the others.
#[pyfunction]
pub fn survey(py: Python<'_>) -> (Vec<DeviceFields>, Vec<ProblemFields>) {
    let survey = py.detach(runtime::survey);
    let devices = survey
        .devices
        .into_iter()
        .map(|it| (it.id(), it.name, it.architecture, it.memory_bytes, it.integrated));
    let problems = survey.problems.into_iter().map(|it| (it.id(), it.cause, it.cure, it.gpu_present));
    (devices.collect(), problems.collect())
}
