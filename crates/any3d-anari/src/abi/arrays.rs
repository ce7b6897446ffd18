//! The calls that make and map arrays.

use super::{Shell, Text};
use crate::status::Callback;
use crate::store::{Array, Handle, Memory};
use crate::types::Type;

/// # Safety
/// `address` is zero, or that of the elements.
unsafe fn new(shell: &Shell, address: usize, deleter: Callback, element: Type, size: &[u64]) -> Handle {
    shell.call("anariNewArray", || {
        let array = Array::new(element, size, |len| match address {
            0 => Memory::zeros(len),
            // SAFETY: the application keeps the elements until it has released the array, or the deleter is called.
            _ => Ok(unsafe { Memory::borrowed(address, len, deleter) }),
        })?;
        shell.locked(|state| state.store.create_array(array))
    })
}

fn map_parameter(
    shell: &Shell,
    object: Handle,
    name: Text,
    element: Type,
    size: &[u64],
    stride: Option<&mut u64>,
) -> usize {
    if let Some(stride) = stride {
        *stride = element.size().unwrap_or(0) as u64;
    }
    shell.call_locked("anariMapParameterArray", |state| {
        state.store.map_parameter(object, &name.read(), Array::new(element, size, Memory::zeros)?)
    })
}

macro_rules! for_dimensions {
    ($new:ident, $map_parameter:ident, $($side:ident),*) => {
        pub(super) unsafe extern "C" fn $new(
            shell: &Shell,
            address: usize,
            function: usize,
            user: usize,
            element: Type,
            $($side: u64),*
        ) -> Handle {
            // SAFETY: the application gives its elements or nothing.
            unsafe { new(shell, address, Callback { function, user }, element, &[$($side),*]) }
        }

        pub(super) extern "C" fn $map_parameter(
            shell: &Shell,
            object: Handle,
            name: Text,
            element: Type,
            $($side: u64,)*
            stride: Option<&mut u64>,
        ) -> usize {
            map_parameter(shell, object, name, element, &[$($side),*], stride)
        }
    };
}

for_dimensions!(new_1d, map_parameter_1d, x);
for_dimensions!(new_2d, map_parameter_2d, x, y);
for_dimensions!(new_3d, map_parameter_3d, x, y, z);

pub(super) extern "C" fn unmap_parameter(shell: &Shell, object: Handle, name: Text) {
    shell.call_locked("anariUnmapParameterArray", |state| state.store.unmap_parameter(object, &name.read()));
}

pub(super) extern "C" fn map(shell: &Shell, array: Handle) -> usize {
    shell.call_locked("anariMapArray", |state| state.store.map_array(array))
}

pub(super) extern "C" fn unmap(shell: &Shell, array: Handle) {
    shell.call_locked("anariUnmapArray", |state| state.store.unmap_array(array));
}
