//! The path tracer as a library for the loader of the [ANARI](https://www.khronos.org/anari) SDK, 0.14 or later.
//!
//! `abi` takes the loader's calls. `store` keeps the objects and their parameters, which `schema` describes. `stage`
//! turns committed objects into scenes on a GPU, and keeps each part until it changes. `frame` renders those,
//! alone or with a `team` of other devices.

mod abi;
mod device;
mod frame;
mod schema;
mod stage;
mod status;
mod store;
mod team;
mod types;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use abi::anari_library_any3d_new_library;

/// Locks state, also after a panic that was reported as an error.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
