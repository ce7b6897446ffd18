//! Devices, buffers and kernel launches, on the CPU, CUDA and HIP.
//!
//! ```
//! use any3d_runtime::Device;
//!
//! let device = Device::open("cpu")?;
//! let buffer = device.upload(&[1.0_f32, 2.0, 3.0])?;
//! assert_eq!(buffer.download()?, [1.0, 2.0, 3.0]);
//! # Ok::<(), any3d_runtime::Error>(())
//! ```
//!
//! A [`Device`] is a processor with one ordered queue of work. Launches may return before the work is
//! done; downloads wait for it. The vendors' driver libraries load on first use.
#![allow(unsafe_code)]

mod cpu;
mod device;
mod discovery;
mod engine;
mod error;
mod gpu;
mod kernels;
mod launch;
mod memory;
#[cfg(feature = "simulator")]
mod simulator;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use any3d_device::{Element, In, Out, Signature};
pub use device::Device;
pub use discovery::{Backend, DeviceInfo, Problem, Survey, built_targets, set_warning_handler, survey};
pub use error::{Bytes, Error, Result};
pub use kernels::{Image, Kernels};
pub use memory::{Allocator, Buffer, InPlace, Input, Mailbox, Memory, Posted};

/// Locks state that stays whole even if its last holder panicked.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
