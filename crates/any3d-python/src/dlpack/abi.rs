//! The structs of `dlpack.h`, version 1.

use std::ffi::{CStr, c_void};
use std::fmt;

use any3d::runtime::{Backend, DeviceInfo};

/// `DLDevice`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct Location {
    pub kind: i32,
    pub index: i32,
}

impl Location {
    pub const HOST: Self = Self { kind: 1, index: 0 };
    const CUDA: i32 = 2;
    const ROCM: i32 = 10;

    pub fn of(device: &DeviceInfo) -> Self {
        match device.backend {
            Backend::Cuda => Self { kind: Self::CUDA, index: device.index as i32 },
            Backend::Hip => Self { kind: Self::ROCM, index: device.index as i32 },
            _ => Self::HOST,
        }
    }

    /// Counts pinned memory as the host's, and managed memory as its GPU's.
    pub fn plain(self) -> Self {
        match self.kind {
            1 | 3 | 11 => Self::HOST,
            13 => Self { kind: Self::CUDA, ..self },
            _ => self,
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.plain() {
            Self::HOST => write!(out, "cpu"),
            Self { kind: Self::CUDA, index } => write!(out, "cuda:{index}"),
            Self { kind: Self::ROCM, index } => write!(out, "hip:{index}"),
            Self { kind, .. } => write!(out, "a device of DLPack type {kind}"),
        }
    }
}

/// `DLDataType`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct DataType {
    code: u8,
    bits: u8,
    lanes: u16,
}

impl DataType {
    pub const I8: Self = Self::new(0, 8);
    pub const I16: Self = Self::new(0, 16);
    pub const I32: Self = Self::new(0, 32);
    pub const I64: Self = Self::new(0, 64);
    pub const U8: Self = Self::new(1, 8);
    pub const U16: Self = Self::new(1, 16);
    pub const U32: Self = Self::new(1, 32);
    pub const U64: Self = Self::new(1, 64);
    pub const F16: Self = Self::new(2, 16);
    pub const F32: Self = Self::new(2, 32);
    pub const F64: Self = Self::new(2, 64);
    pub const BOOL: Self = Self::new(6, 8);

    const fn new(code: u8, bits: u8) -> Self {
        Self { code, bits, lanes: 1 }
    }

    pub fn bytes(self) -> usize {
        usize::from(self.bits / 8) * usize::from(self.lanes)
    }
}

/// The name that NumPy and PyTorch have for the type.
impl fmt::Display for DataType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::BOOL {
            return out.write_str("bool");
        }
        let kinds = ["int", "uint", "float", "opaque", "bfloat", "complex", "bool"];
        write!(out, "{}{}", kinds.get(usize::from(self.code)).unwrap_or(&"unknown"), self.bits)
    }
}

/// `DLTensor`.
#[repr(C)]
pub struct Description {
    pub data: *mut c_void,
    pub location: Location,
    pub dimensions: i32,
    pub data_type: DataType,
    pub shape: *const i64,
    /// In elements. Before version 1.2, null means row-major.
    pub strides: *const i64,
    pub byte_offset: u64,
}

/// `DLManagedTensor`.
#[repr(C)]
pub struct Legacy {
    pub description: Description,
    pub context: *mut c_void,
    pub deleter: Option<unsafe extern "C" fn(*mut Self)>,
}

/// `DLManagedTensorVersioned`.
#[repr(C)]
pub struct Versioned {
    pub version: [u32; 2],
    pub context: *mut c_void,
    pub deleter: Option<unsafe extern "C" fn(*mut Self)>,
    pub flags: u64,
    pub description: Description,
}

impl Versioned {
    /// The flags of an array that must not be written, and of a copy, to which writing is in vain.
    pub const READ_ONLY_OR_COPIED: u64 = 1 | 2;
}

/// What the two kinds of capsule have in common.
pub trait Managed: Sized {
    /// The capsule's name, until a consumer takes it.
    const NAME: &'static CStr;

    fn new(description: Description, deleter: unsafe extern "C" fn(*mut Self)) -> Self;
}

impl Managed for Legacy {
    const NAME: &'static CStr = c"dltensor";

    fn new(description: Description, deleter: unsafe extern "C" fn(*mut Self)) -> Self {
        Self { description, context: std::ptr::null_mut(), deleter: Some(deleter) }
    }
}

impl Managed for Versioned {
    const NAME: &'static CStr = c"dltensor_versioned";

    fn new(description: Description, deleter: unsafe extern "C" fn(*mut Self)) -> Self {
        Self { version: [1, 0], context: std::ptr::null_mut(), deleter: Some(deleter), flags: 0, description }
    }
}
