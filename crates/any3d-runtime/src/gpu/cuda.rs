//! NVIDIA's driver, through cudarc.

use std::ffi::{CStr, c_int, c_void};
use std::ptr::{null, null_mut};

use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};

use super::{Driver, Handle};
use crate::discovery::{Failure, Found, Report};
use crate::{Error, Result};

/// CUDA 11.8 came with driver 520, and reads the PTX version that the images have.
const OLDEST_VERSION: c_int = 11080;

/// Calls the driver, inside `unsafe`.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {
        check(stringify!($function), sys::$function($($argument),*))
    };
}

fn check(call: &'static str, status: CUresult) -> Result<()> {
    if status == CUresult::CUDA_SUCCESS {
        return Ok(());
    }
    let mut text = null();
    // SAFETY: the driver leaves null or a static C string.
    let words = unsafe {
        sys::cuGetErrorString(status, &mut text);
        if text.is_null() { "unknown error".into() } else { CStr::from_ptr(text).to_string_lossy() }
    };
    Err(Error::Driver { call, message: format!("{words} (CUDA error {})", status as u32) })
}

/// Lists the GPUs that the driver offers.
pub(crate) fn report() -> Report {
    // SAFETY: loading the driver has no preconditions, and the calls get valid pointers.
    unsafe {
        // cudarc panics on any call when the library is missing.
        if !sys::is_culib_present() {
            return Err(Failure::NoLibrary(None));
        }
        let (mut version, mut count) = (0, 0);
        match sys::cuInit(0) {
            CUresult::CUDA_ERROR_NO_DEVICE => return Ok(Vec::new()),
            CUresult::CUDA_ERROR_STUB_LIBRARY => {
                return Err(Failure::NoLibrary(Some(
                    "the libcuda that was found is the toolkit's stub".into(),
                )));
            }
            status => check("cuInit", status)?,
        }
        call!(cuDriverGetVersion(&mut version))?;
        let release = format!("{}.{}", version / 1000, version % 1000 / 10);
        if version < OLDEST_VERSION {
            return Err(Failure::OldLibrary(release));
        }
        call!(cuDeviceGetCount(&mut count))?;
        Ok((0..count).map(|index| describe(index, &release)).collect::<Result<_>>()?)
    }
}

fn describe(index: c_int, release: &str) -> Result<Found> {
    let (mut device, mut name, mut memory_bytes) = (0, [0_u8; 256], 0);
    // SAFETY: the driver is initialised, and the calls get valid pointers and lengths.
    unsafe {
        call!(cuDeviceGet(&mut device, index))?;
        call!(cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as c_int - 1, device))?;
        call!(cuDeviceTotalMem_v2(&mut memory_bytes, device))?;
        let attribute = |which| {
            let mut value = 0;
            call!(cuDeviceGetAttribute(&mut value, which, device)).map(|()| value)
        };
        let major = attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
        let minor = attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        Ok(Found {
            name: CStr::from_ptr(name.as_ptr().cast()).to_string_lossy().into(),
            architecture: format!("sm_{major}{minor}"),
            driver: format!("CUDA {release}"),
            memory_bytes,
            integrated: attribute(Attribute::CU_DEVICE_ATTRIBUTE_INTEGRATED)? != 0,
            loads_generic_targets: false,
        })
    }
}

/// Opens a GPU that [`report`] listed, in the primary context that PyTorch, CuPy and JAX use too.
pub(super) fn open(index: u32) -> Result<Box<dyn Driver>> {
    let (mut device, mut context) = (0, null_mut());
    // SAFETY: the driver is initialised, and the calls get valid pointers.
    unsafe {
        call!(cuDeviceGet(&mut device, index as c_int))?;
        call!(cuDevicePrimaryCtxRetain(&mut context, device))?;
    }
    Ok(Box::new(Cuda { context: context as Handle }))
}

struct Cuda {
    context: Handle,
}

impl Driver for Cuda {
    fn enter(&self) -> Result<Option<Handle>> {
        let mut current = null_mut();
        // SAFETY: the context is retained for good.
        unsafe {
            call!(cuCtxGetCurrent(&mut current))?;
            if current as Handle == self.context {
                return Ok(None);
            }
            call!(cuCtxPushCurrent_v2(self.context as _))?;
        }
        Ok(Some(current as Handle))
    }

    unsafe fn restore(&self, _previous: Handle) -> Result<()> {
        let mut popped = null_mut();
        // SAFETY: `enter` pushed the context.
        unsafe { call!(cuCtxPopCurrent_v2(&mut popped)) }
    }

    fn allocate(&self, bytes: usize) -> Result<Option<u64>> {
        let mut address = 0;
        // SAFETY: the call gets a valid pointer.
        match unsafe { sys::cuMemAlloc_v2(&mut address, bytes) } {
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => Ok(None),
            status => check("cuMemAlloc", status).map(|()| Some(address)),
        }
    }

    unsafe fn free(&self, address: u64) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        unsafe { call!(cuMemFree_v2(address)) }
    }

    fn allocate_pinned(&self, bytes: usize) -> Result<(usize, u64)> {
        let (mut host, mut device) = (null_mut(), 0);
        // SAFETY: the calls get valid pointers.
        unsafe {
            call!(cuMemHostAlloc(&mut host, bytes, sys::CU_MEMHOSTALLOC_DEVICEMAP))?;
            call!(cuMemHostGetDevicePointer_v2(&mut device, host, 0))?;
        }
        Ok((host.expose_provenance(), device))
    }

    unsafe fn upload(&self, to: u64, from: &[u8], stream: Handle) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        unsafe { call!(cuMemcpyHtoDAsync_v2(to, from.as_ptr().cast(), from.len(), stream as _)) }
    }

    unsafe fn download(&self, to: &mut [u8], from: u64, stream: Handle) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        unsafe { call!(cuMemcpyDtoHAsync_v2(to.as_mut_ptr().cast(), from, to.len(), stream as _)) }
    }

    unsafe fn zero(&self, address: u64, bytes: usize, stream: Handle) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        unsafe { call!(cuMemsetD8Async(address, 0, bytes, stream as _)) }
    }

    fn create_stream(&self) -> Result<Handle> {
        let mut stream = null_mut();
        // SAFETY: the call gets a valid pointer.
        unsafe { call!(cuStreamCreate(&mut stream, sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32)) }?;
        Ok(stream as Handle)
    }

    unsafe fn destroy_stream(&self, stream: Handle) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        unsafe { call!(cuStreamDestroy_v2(stream as _)) }
    }

    unsafe fn wait_for_stream(&self, stream: Handle) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        unsafe { call!(cuStreamSynchronize(stream as _)) }
    }

    fn create_event(&self) -> Result<Handle> {
        let mut event = null_mut();
        // SAFETY: the call gets a valid pointer.
        unsafe { call!(cuEventCreate(&mut event, sys::CUevent_flags::CU_EVENT_DISABLE_TIMING as u32)) }?;
        Ok(event as Handle)
    }

    unsafe fn record_event(&self, event: Handle, stream: Handle) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        unsafe { call!(cuEventRecord(event as _, stream as _)) }
    }

    unsafe fn wait_for_event(&self, event: Handle) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        unsafe { call!(cuEventSynchronize(event as _)) }
    }

    unsafe fn load_module(&self, code: &[u8]) -> Result<Handle> {
        let mut module = null_mut();
        // SAFETY: the caller vouches for the arguments.
        unsafe { call!(cuModuleLoadData(&mut module, code.as_ptr().cast())) }?;
        Ok(module as Handle)
    }

    unsafe fn function(&self, module: Handle, name: &CStr) -> Result<Handle> {
        let mut function = null_mut();
        // SAFETY: the caller vouches for the arguments.
        unsafe { call!(cuModuleGetFunction(&mut function, module as _, name.as_ptr())) }?;
        Ok(function as Handle)
    }

    unsafe fn launch(
        &self,
        function: Handle,
        groups: u32,
        lanes: u32,
        mut argument: *mut c_void,
        stream: Handle,
    ) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        unsafe {
            call!(cuLaunchKernel(
                function as _,
                groups,
                1,
                1,
                lanes,
                1,
                1,
                0,
                stream as _,
                &mut argument,
                null_mut()
            ))
        }
    }
}
