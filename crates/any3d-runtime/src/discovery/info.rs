//! What is known about each device, and about each one that cannot be used.

use std::fmt;

/// A kind of device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// The host's processor.
    Cpu,
    /// An NVIDIA GPU.
    Cuda,
    /// An AMD GPU.
    Hip,
    /// The lane simulator, which tests use.
    Simulator,
}

impl fmt::Display for Backend {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Cpu => "cpu",
            Self::Cuda => "cuda",
            Self::Hip => "hip",
            Self::Simulator => "simulator",
        })
    }
}

/// A usable device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// Its kind.
    pub backend: Backend,
    /// Its number among its vendor's visible GPUs.
    pub index: u32,
    /// Its maker's name for it.
    pub name: String,
    /// Its instruction set, such as `sm_90` or `gfx1100`.
    pub architecture: String,
    /// The code in this build that it runs.
    pub target: &'static str,
    /// A GPU's driver library and its version, such as `HIP 6.3.42134`.
    pub driver: Option<String>,
    /// The size of its memory, where that is known.
    pub memory_bytes: Option<usize>,
    /// Whether it is a GPU that shares the host's memory.
    pub integrated: bool,
}

impl DeviceInfo {
    /// The name that [`Device::open`](crate::Device::open) takes, such as `cuda:0`.
    pub fn id(&self) -> String {
        match self.backend {
            Backend::Cuda | Backend::Hip => format!("{}:{}", self.backend, self.index),
            _ => self.backend.to_string(),
        }
    }
}

/// Why a GPU, or a vendor's whole back end, cannot be used.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// The vendor's back end.
    pub backend: Backend,
    /// The GPU's number, if the problem is with one GPU.
    pub index: Option<u32>,
    /// What is wrong.
    pub cause: String,
    /// What to do about it.
    pub cure: String,
    /// Whether the machine seems to have a GPU of this vendor.
    pub gpu_present: bool,
}

impl Problem {
    /// The name of what cannot be used, such as `hip` or `hip:1`.
    pub fn id(&self) -> String {
        self.index.map_or_else(|| self.backend.to_string(), |index| format!("{}:{index}", self.backend))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}. {}.", self.id(), self.cause, self.cure)
    }
}

/// The devices of a machine.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Survey {
    /// The usable ones.
    pub devices: Vec<DeviceInfo>,
    /// Each GPU that cannot be used, and each vendor whose driver offers none.
    pub problems: Vec<Problem>,
}
