//! A mock of AMD's kernel driver (KFD), which `scripts/on-virtual-amd` preloads under the unmodified HIP runtime.
//!
//! Device memory is host memory, each hardware queue is a thread, and kernels go to the interpreter. A process that
//! never looks for an AMD GPU is left alone. `docs/virtual-amd.md` lists the settings.
#![cfg(target_os = "linux")]
#![allow(unsafe_code)]

mod events;
mod exports;
mod files;
mod ioctl;
mod kernels;
mod memory;
mod queue;
mod settings;
mod topology;

use std::fmt::Display;
use std::io::Write;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The exit status after a fault: `EX_SOFTWARE`.
const FAULT_STATUS: i32 = 70;

/// Ends the process, as the runtime does after a fault on a real GPU.
fn fail(message: impl Display) -> ! {
    _ = writeln!(std::io::stderr(), "virtual AMD GPU: {message}");
    // SAFETY: the call has no preconditions. Exit handlers are skipped, since they would wait for the GPU.
    unsafe { libc::_exit(FAULT_STATUS) }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The host's pointer to a device address, which is the same number.
fn pointer<T>(address: u64) -> *mut T {
    std::ptr::with_exposed_provenance_mut(address as usize)
}

/// Every clock of the virtual machine, in nanoseconds.
fn now() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is valid.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}
