//! Hands an array to a consumer.

use std::ptr::{NonNull, with_exposed_provenance_mut};

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::abi::{Description, Legacy, Managed, Versioned};
use crate::array::Array;

/// The struct that the consumer sees, and after it all that this points to.
#[repr(C)]
struct Export<M> {
    managed: M,
    _shape: Vec<i64>,
    _strides: Vec<i64>,
    _array: Array,
}

/// A capsule that keeps the array's memory alive until its consumer lets go.
pub fn capsule<'py>(py: Python<'py>, array: &Array, versioned: bool) -> PyResult<Bound<'py, PyCapsule>> {
    if versioned { export::<Versioned>(py, array) } else { export::<Legacy>(py, array) }
}

fn export<'py, M: Managed>(py: Python<'py>, array: &Array) -> PyResult<Bound<'py, PyCapsule>> {
    let shape: Vec<_> = array.shape.iter().map(|&side| side as i64).collect();
    let strides: Vec<_> = (1..=shape.len()).map(|next| shape[next..].iter().product()).collect();
    let description = Description {
        data: with_exposed_provenance_mut(if shape.contains(&0) { 0 } else { array.address() as usize }),
        location: array.location,
        dimensions: shape.len() as i32,
        data_type: array.data_type,
        shape: shape.as_ptr(),
        strides: strides.as_ptr(),
        byte_offset: 0,
    };
    let export = Export {
        managed: M::new(description, delete::<M>),
        _shape: shape,
        _strides: strides,
        _array: array.clone(),
    };
    let pointer = NonNull::from(Box::leak(Box::new(export))).cast();
    // SAFETY: the pointer stays valid until the consumer or the destructor deletes it.
    unsafe {
        PyCapsule::new_with_pointer_and_destructor(py, pointer, M::NAME, Some(delete_unless_consumed::<M>))
    }
}

/// Any thread may call this, with or without the GIL.
unsafe extern "C" fn delete<M>(managed: *mut M) {
    // SAFETY: the struct is the first field of a leaked export, and is deleted once.
    drop(unsafe { Box::from_raw(managed.cast::<Export<M>>()) });
}

unsafe extern "C" fn delete_unless_consumed<M: Managed>(capsule: *mut ffi::PyObject) {
    // SAFETY: a consumer renames the capsule when it takes over the export.
    unsafe {
        if ffi::PyCapsule_IsValid(capsule, M::NAME.as_ptr()) == 1 {
            delete::<M>(ffi::PyCapsule_GetPointer(capsule, M::NAME.as_ptr()).cast());
        }
    }
}
