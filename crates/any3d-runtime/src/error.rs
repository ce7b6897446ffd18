//! What can go wrong.

use std::fmt;

use crate::Problem;

/// The result of work on a device.
pub type Result<T> = std::result::Result<T, Error>;

/// Why work on a device failed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text does not name a device.
    #[error("{0:?} is not a device: choose auto, cpu, cuda, cuda:N, hip or hip:N")]
    UnknownDevice(String),
    /// The device that was asked for cannot be used.
    #[error("cannot use {0}")]
    Unavailable(Box<Problem>),
    /// The device has too little free memory.
    #[error(
        "{device} is out of memory: it cannot allocate {}. Free some of its memory, split the work into smaller \
         parts, or choose a device with more",
        Bytes(*bytes)
    )]
    OutOfMemory {
        /// The device's name, such as `cuda:0`.
        device: String,
        /// The size of the allocation that failed.
        bytes: usize,
    },
    /// An argument is wrong, or past a limit.
    #[error("`{name}` {problem}")]
    Argument {
        /// The argument's name.
        name: &'static str,
        /// What is wrong, as the rest of a sentence that starts with the name.
        problem: String,
    },
    /// A call to the vendor's driver, or to the caller's allocator, failed.
    #[error("{call} failed: {message}")]
    Driver {
        /// The function that failed.
        call: &'static str,
        /// Its own words.
        message: String,
    },
    /// A kernel could not be launched, or broke a rule in the lane simulator.
    #[error("kernel {name}: {problem}")]
    Kernel {
        /// The kernel's entry point.
        name: &'static str,
        /// What happened.
        problem: String,
    },
}

impl Error {
    /// An [`Error::Argument`].
    pub fn argument(name: &'static str, problem: impl Into<String>) -> Self {
        Self::Argument { name, problem: problem.into() }
    }
}

/// Shows a size in bytes with a binary unit.
#[derive(Clone, Copy, Debug)]
pub struct Bytes(pub usize);

impl fmt::Display for Bytes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.max(1).ilog2() as usize / 10 {
            0 => write!(out, "{} bytes", self.0),
            power => {
                let unit = ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][power - 1];
                write!(out, "{:.1} {unit}", self.0 as f64 / 1024_f64.powi(power as i32))
            }
        }
    }
}
