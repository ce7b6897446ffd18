//! The functions that preloading puts in front of those of other libraries.
//!
//! Each has the contract of the function whose name it takes.

use std::ffi::{CStr, c_void};

use crate::fail;

/// The function that this library hides, as `real!(library, name: type)`.
macro_rules! real {
    ($library:expr, $name:literal: fn($($argument:ty),*) -> $result:ty) => {{
        type Function = unsafe extern "C" fn($($argument),*) -> $result;
        static REAL: std::sync::OnceLock<Function> = std::sync::OnceLock::new();
        *REAL.get_or_init(|| std::mem::transmute::<*mut c_void, Function>(super::symbol($library, $name)))
    }};
}

mod drm;
mod hsa;
mod system;

/// # Safety
/// `library` is a handle that `dlsym` takes.
unsafe fn symbol(library: *mut c_void, name: &CStr) -> *mut c_void {
    // SAFETY: the caller vouches for the handle.
    let symbol = unsafe { libc::dlsym(library, name.as_ptr()) };
    if symbol.is_null() {
        fail(format!("no other library has {name:?}"));
    }
    symbol
}
