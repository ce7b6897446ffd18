//! Reads a caller's array.

use std::marker::PhantomData;
use std::slice;

use any3d::runtime::{Element, Error as RuntimeError, InPlace, Input};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::abi::{DataType, Description, Legacy, Location, Managed, Versioned};
use crate::error::Result;
use crate::queue::Queue;

/// A row-major array. Its capsule is borrowed and not consumed, so the producer frees it as usual.
pub struct Tensor<'a> {
    name: &'static str,
    address: u64,
    location: Location,
    is_writable: bool,
    pub data_type: DataType,
    pub shape: Vec<usize>,
    capsule: PhantomData<&'a ()>,
}

/// The array in a capsule, and its flags.
fn description<'a>(capsule: &'a Bound<'_, PyCapsule>) -> PyResult<(&'a Description, u64)> {
    if !capsule.is_valid_checked(Some(Versioned::NAME)) {
        // SAFETY: a capsule of this name holds this struct for as long as it lives.
        let legacy = unsafe { capsule.pointer_checked(Some(Legacy::NAME))?.cast::<Legacy>().as_ref() };
        return Ok((&legacy.description, 0));
    }
    let pointer = capsule.pointer_checked(Some(Versioned::NAME))?;
    // SAFETY: every version of the struct starts with its major version, and version 1 is `Versioned`.
    unsafe {
        match pointer.cast::<u32>().read() {
            1 => {
                let versioned = pointer.cast::<Versioned>().as_ref();
                Ok((&versioned.description, versioned.flags))
            }
            major => Err(PyTypeError::new_err(format!("DLPack version {major} is not supported"))),
        }
    }
}

impl<'a> Tensor<'a> {
    /// The array as if it were dense, and its strides if it has any.
    fn describe(name: &'static str, capsule: &'a Bound<'_, PyCapsule>) -> Result<(Self, &'a [i64])> {
        let (&Description { data, location, dimensions, data_type, shape, strides, byte_offset }, flags) =
            description(capsule)?;
        let per_axis = |numbers: *const i64| match numbers.is_null() || dimensions <= 0 {
            true => &[][..],
            // SAFETY: the producer gives one number for each dimension.
            false => unsafe { slice::from_raw_parts(numbers, dimensions as usize) },
        };
        let tensor = Self {
            name,
            address: data.expose_provenance() as u64 + byte_offset,
            location: location.plain(),
            is_writable: flags & Versioned::READ_ONLY_OR_COPIED == 0,
            data_type,
            shape: per_axis(shape).iter().map(|&side| side as usize).collect(),
            capsule: PhantomData,
        };
        if data.is_null() && tensor.count() > 0 {
            return Err(tensor.refusal("has no memory".into()).into());
        }
        Ok((tensor, per_axis(strides)))
    }

    /// `name` is the argument's, for errors.
    pub fn borrow(name: &'static str, capsule: &'a Bound<'_, PyCapsule>) -> Result<Self> {
        let (tensor, strides) = Self::describe(name, capsule)?;
        let mut dense_stride: i64 = 1;
        for (&side, &stride) in tensor.shape.iter().zip(strides).rev() {
            if side > 1 && stride != dense_stride && tensor.count() > 0 {
                return Err(tensor.refusal("must be contiguous, in row-major order".into()).into());
            }
            dense_stride = dense_stride.saturating_mul(side as i64);
        }
        Ok(tensor)
    }

    /// All from the first to the last element of a matrix whose rows are dense, and the distance between its rows.
    pub fn borrow_columns(name: &'static str, capsule: &'a Bound<'_, PyCapsule>) -> Result<(Self, usize)> {
        let (tensor, strides) = Self::describe(name, capsule)?;
        let (len, stride) = match (&tensor.shape[..], strides) {
            (&[0, _] | &[_, 0], _) => (0, 0),
            (&[rows, width], []) => (rows * width, width),
            (&[rows, width], &[stride, step]) if stride >= 0 && (step == 1 || width == 1) => {
                ((rows - 1) * stride as usize + width, stride as usize)
            }
            _ => return Err(tensor.refusal("must be a matrix with contiguous rows".into()).into()),
        };
        Ok((Self { shape: vec![len], ..tensor }, stride))
    }

    pub fn location(&self) -> Location {
        self.location
    }

    fn count(&self) -> usize {
        self.shape.iter().fold(1, |count, &side| count.saturating_mul(side))
    }

    fn refusal(&self, problem: String) -> RuntimeError {
        RuntimeError::argument(self.name, problem)
    }

    /// An error that gives the shapes that would do.
    pub fn wrong_shape(&self, wanted: &str) -> RuntimeError {
        let sides: Vec<_> = self.shape.iter().map(usize::to_string).collect();
        self.refusal(format!("must have the shape {wanted}, not ({})", sides.join(", ")))
    }

    /// Fails unless the array has this shape.
    pub fn check_shape(&self, wanted: &[usize]) -> Result<()> {
        if self.shape == wanted {
            return Ok(());
        }
        let sides: Vec<_> = wanted.iter().map(usize::to_string).collect();
        Err(self.wrong_shape(&format!("({})", sides.join(", "))).into())
    }

    /// An error that gives the types that would do.
    pub fn wrong_type(&self, wanted: &str) -> PyErr {
        PyTypeError::new_err(format!("`{}` must hold {wanted}, not {}", self.name, self.data_type))
    }

    /// The bytes as elements of `T`, which must be made of values of `data_type`.
    fn elements<T: Element>(&self, data_type: DataType, location: Location) -> Result<usize> {
        if self.data_type != data_type {
            return Err(self.wrong_type(&data_type.to_string()).into());
        }
        if self.location != location {
            return Err(self.refusal(format!("is on {}, but must be on {location}", self.location)).into());
        }
        if self.count() > 0 && !self.address.is_multiple_of(align_of::<T>() as u64) {
            return Err(self.refusal("is not aligned for its type".into()).into());
        }
        Ok(self.count() * data_type.bytes() / size_of::<T>())
    }

    /// The elements of an array in the host's memory.
    pub fn on_host<T: Element>(&self, data_type: DataType) -> Result<&'a [T]> {
        Ok(match self.elements::<T>(data_type, Location::HOST)? {
            0 => &[],
            // SAFETY: the array is dense, aligned and the host's, and the capsule keeps it alive.
            len => unsafe {
                slice::from_raw_parts(std::ptr::with_exposed_provenance(self.address as usize), len)
            },
        })
    }

    /// The elements, for the queue's kernels to read.
    pub fn on<T: Element>(&self, queue: &Queue, data_type: DataType) -> Result<Input<'a, T>> {
        if queue.location == Location::HOST {
            return Ok(queue.device.input(self.on_host(data_type)?)?);
        }
        let len = self.elements::<T>(data_type, queue.location)?;
        // SAFETY: the array is dense, aligned and this GPU's. It was exported for the queue's stream, and either
        // its library reuses it only in that stream's order, or the call waits for the stream.
        Ok(unsafe { queue.device.adopt(self.address, len) }.into())
    }

    fn overlaps(&self, other: &Tensor) -> bool {
        let end = |tensor: &Tensor| tensor.address + (tensor.count() * tensor.data_type.bytes()) as u64;
        self.location == other.location && self.address.max(other.address) < end(self).min(end(other))
    }

    /// The elements, for the queue's kernels to update. `arguments` are all arrays of the call.
    pub fn in_place<T: Element>(
        &self,
        queue: &Queue,
        data_type: DataType,
        arguments: &[&Tensor],
    ) -> Result<InPlace<'a, T>> {
        let len = self.elements::<T>(data_type, queue.location)?;
        if !self.is_writable {
            return Err(self.refusal("is updated in place, so it cannot be read-only".into()).into());
        }
        if let Some(other) = arguments.iter().find(|other| other.name != self.name && self.overlaps(other)) {
            let problem = format!("is updated in place, so it cannot share memory with `{}`", other.name);
            return Err(self.refusal(problem).into());
        }
        if queue.location != Location::HOST {
            // SAFETY: as in `on`, and no other argument reaches this memory.
            return Ok(unsafe { queue.device.adopt_out(self.address, len) }.into());
        }
        Ok(queue.device.in_place(match len {
            0 => &mut [],
            // SAFETY: as in `on_host`, and no other argument reaches this memory.
            len => unsafe {
                slice::from_raw_parts_mut(std::ptr::with_exposed_provenance_mut(self.address as usize), len)
            },
        })?)
    }
}
