//! The functions of the HIP runtime that any3d calls.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

use libloading::Library;

use super::library;
use crate::discovery::Failure;
use crate::gpu::Handle;
use crate::{Error, Result};

pub(super) const OUT_OF_MEMORY: c_int = 2;
pub(super) const NO_DEVICE: c_int = 100;
pub(super) const STREAM_NON_BLOCKING: c_uint = 1;
pub(super) const EVENT_DISABLE_TIMING: c_uint = 2;
pub(super) const HOST_MAPPED_AND_COHERENT: c_uint = 0x4000_0002;

/// `hipDeviceProp_tR0600`, with the fields that any3d reads.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Properties {
    pub name: [u8; 256],
    _identifiers: [u8; 32],
    pub total_memory: usize,
    _limits: [u8; 100],
    pub integrated: c_int,
    _capabilities: [u8; 760],
    pub architecture: [u8; 256],
    _amd_only: [u8; 56],
}

const _: () =
    assert!(size_of::<Properties>() == 1472 && std::mem::offset_of!(Properties, architecture) == 1160);

macro_rules! functions {
    ($($name:ident($($argument:ty),*) -> $result:ty;)*) => {
        #[allow(non_snake_case)]
        pub(super) struct Api {
            $(pub $name: unsafe extern "C" fn($($argument),*) -> $result,)*
        }

        impl Api {
            fn bind(library: &'static Library) -> std::result::Result<Self, Failure> {
                Ok(Self {$(
                    // SAFETY: the type is the function's in hip_runtime_api.h, and the library is never unloaded.
                    $name: *unsafe { library.get(stringify!($name)) }
                        .map_err(|_| Failure::OldLibrary(concat!("without ", stringify!($name)).into()))?,
                )*})
            }
        }
    };
}

functions! {
    hipInit(c_uint) -> c_int;
    hipRuntimeGetVersion(*mut c_int) -> c_int;
    hipGetErrorString(c_int) -> *const c_char;
    hipGetLastError() -> c_int;
    hipGetDeviceCount(*mut c_int) -> c_int;
    // The symbol without a suffix fills the struct of ROCm 5.
    hipGetDevicePropertiesR0600(*mut Properties, c_int) -> c_int;
    hipGetDevice(*mut c_int) -> c_int;
    hipSetDevice(c_int) -> c_int;
    hipMalloc(*mut u64, usize) -> c_int;
    hipFree(u64) -> c_int;
    hipHostMalloc(*mut usize, usize, c_uint) -> c_int;
    hipHostGetDevicePointer(*mut u64, usize, c_uint) -> c_int;
    hipMemcpyHtoDAsync(u64, *const u8, usize, Handle) -> c_int;
    hipMemcpyDtoHAsync(*mut u8, u64, usize, Handle) -> c_int;
    hipMemsetD8Async(u64, u8, usize, Handle) -> c_int;
    hipStreamCreateWithFlags(*mut Handle, c_uint) -> c_int;
    hipStreamDestroy(Handle) -> c_int;
    hipStreamSynchronize(Handle) -> c_int;
    hipEventCreateWithFlags(*mut Handle, c_uint) -> c_int;
    hipEventRecord(Handle, Handle) -> c_int;
    hipEventSynchronize(Handle) -> c_int;
    hipModuleLoadData(*mut Handle, *const u8) -> c_int;
    hipModuleGetFunction(*mut Handle, Handle, *const c_char) -> c_int;
    hipModuleLaunchKernel(
        Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, *mut *mut c_void, *mut *mut c_void
    ) -> c_int;
}

impl Api {
    /// Loads the runtime. A failure is not remembered, since importing PyTorch may yet bring one.
    pub fn get() -> std::result::Result<&'static Self, Failure> {
        static API: OnceLock<Api> = OnceLock::new();
        if let Some(api) = API.get() {
            return Ok(api);
        }
        let api = Self::bind(Box::leak(Box::new(library::load().map_err(Failure::NoLibrary)?)))?;
        Ok(API.get_or_init(|| api))
    }

    /// Forgets the thread's last error, which PyTorch would otherwise report as its own.
    pub fn clear_error(&self) {
        // SAFETY: the call has no preconditions.
        unsafe { (self.hipGetLastError)() };
    }

    pub fn check(&self, call: &'static str, status: c_int) -> Result<()> {
        if status == 0 {
            return Ok(());
        }
        self.clear_error();
        // SAFETY: the runtime returns a static C string for any number.
        let words = unsafe { CStr::from_ptr((self.hipGetErrorString)(status)) }.to_string_lossy();
        Err(Error::Driver { call, message: format!("{words} (HIP error {status})") })
    }
}
