//! Clouds, meshes and line sets, which stay on any3d's own queue of their device between calls.

mod cloud;
mod features;
mod files;
mod global;
mod index;
mod lines;
mod mesh;
mod register;
pub mod rgbd;
pub mod robotics;
mod selection;
mod table;
pub mod tracing;
mod transfer;
pub mod viewer;

use std::sync::{Mutex, MutexGuard, PoisonError};

use any3d::runtime::Error as RuntimeError;
pub use cloud::Cloud;
pub use features::Features;
pub use files::{Contents, Survey};
pub use global::{register_automatically, register_fast, register_filterreg, register_ransac};
pub use index::Index;
pub use lines::Lines;
pub use mesh::Triangles;
use pyo3::prelude::*;
pub use register::Registration;
pub use selection::Selection;
pub use table::Table;

use crate::error::Result;

type Vector = [f64; 3];
type Rotation = [Vector; 3];
/// A 4 x 4 matrix by rows.
type Matrix = [[f64; 4]; 4];

/// PyO3's own conversion would raise an `OverflowError`.
fn count(name: &'static str, value: i64) -> Result<usize> {
    let negative = |_| RuntimeError::argument(name, format!("must not be negative, as {value} is"));
    Ok(usize::try_from(value).map_err(negative)?)
}

/// The value that goes with a name.
fn choose<T: Copy>(argument: &'static str, name: &str, choices: &[(&str, T)]) -> Result<T> {
    let found = choices.iter().find(|(known, _)| *known == name).map(|&(_, value)| value);
    Ok(found.ok_or_else(|| {
        let names = Vec::from_iter(choices.iter().map(|(known, _)| format!("{known:?}"))).join(", ");
        RuntimeError::argument(argument, format!("must be one of {names}, not {name:?}"))
    })?)
}

/// Does a call's work without the GIL.
fn work<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    py.detach(work)
}

/// Its holder may be in a long call, so take it without the GIL.
fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
