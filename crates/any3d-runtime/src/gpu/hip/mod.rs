//! AMD's HIP runtime.

mod api;
mod library;

use std::ffi::{CStr, c_int, c_void};
use std::ptr::null_mut;

use api::{Api, Properties};

use super::{Driver, Handle};
use crate::discovery::{Found, Report};
use crate::{Error, Result};

/// HIP 6.4, the first to load code objects of version 6.
const FIRST_WITH_GENERIC_TARGETS: c_int = 60_400_000;

/// Calls the runtime, inside `unsafe`.
macro_rules! call {
    ($api:expr, $function:ident($($argument:expr),*)) => {
        $api.check(stringify!($function), ($api.$function)($($argument),*))
    };
}

/// Lists the GPUs that the runtime offers.
pub(crate) fn report() -> Report {
    let api = Api::get()?;
    let (mut version, mut count) = (0, 0);
    let none = || {
        api.clear_error();
        Ok(Vec::new())
    };
    // SAFETY: the calls get valid pointers.
    unsafe {
        match (api.hipInit)(0) {
            api::NO_DEVICE => return none(),
            status => api.check("hipInit", status)?,
        }
        call!(api, hipRuntimeGetVersion(&mut version))?;
        match (api.hipGetDeviceCount)(&mut count) {
            api::NO_DEVICE => return none(),
            status => api.check("hipGetDeviceCount", status)?,
        }
    }
    Ok((0..count).map(|index| describe(api, index, version)).collect::<Result<_>>()?)
}

fn describe(api: &Api, index: c_int, version: c_int) -> Result<Found> {
    // SAFETY: the struct is plain data, and is the one that this call fills.
    let properties = unsafe {
        let mut properties: Properties = std::mem::zeroed();
        call!(api, hipGetDevicePropertiesR0600(&mut properties, index))?;
        properties
    };
    let text_before = |bytes: &[u8], end: u8| {
        String::from_utf8_lossy(bytes.split(|&byte| byte == 0 || byte == end).next().unwrap_or_default())
            .into_owned()
    };
    Ok(Found {
        name: text_before(&properties.name, 0),
        // Features such as `:sramecc+:xnack-` follow, and the images run with any of them.
        architecture: text_before(&properties.architecture, b':'),
        driver: format!("HIP {}.{}.{}", version / 10_000_000, version / 100_000 % 100, version % 100_000),
        memory_bytes: properties.total_memory,
        integrated: properties.integrated != 0,
        loads_generic_targets: version >= FIRST_WITH_GENERIC_TARGETS,
    })
}

/// Opens a GPU that [`report`] listed.
pub(super) fn open(index: u32) -> Result<Box<dyn Driver>> {
    let api = Api::get()
        .map_err(|failure| Error::Driver { call: "loading HIP", message: format!("{failure:?}") })?;
    Ok(Box::new(Hip { api, index: index as c_int }))
}

struct Hip {
    api: &'static Api,
    index: c_int,
}

impl Driver for Hip {
    fn enter(&self) -> Result<Option<Handle>> {
        let mut current = 0;
        // SAFETY: the calls get a valid pointer and a listed device.
        unsafe {
            call!(self.api, hipGetDevice(&mut current))?;
            if current == self.index {
                return Ok(None);
            }
            call!(self.api, hipSetDevice(self.index))?;
        }
        Ok(Some(current as Handle))
    }

    unsafe fn restore(&self, previous: Handle) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        unsafe { call!(self.api, hipSetDevice(previous as c_int)) }
    }

    fn allocate(&self, bytes: usize) -> Result<Option<u64>> {
        let mut address = 0;
        // SAFETY: the call gets a valid pointer.
        match unsafe { (self.api.hipMalloc)(&mut address, bytes) } {
            api::OUT_OF_MEMORY => {
                self.api.clear_error();
                Ok(None)
            }
            status => self.api.check("hipMalloc", status).map(|()| Some(address)),
        }
    }

    unsafe fn free(&self, address: u64) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        unsafe { call!(self.api, hipFree(address)) }
    }

    fn allocate_pinned(&self, bytes: usize) -> Result<(usize, u64)> {
        let (mut host, mut device) = (0, 0);
        // SAFETY: the calls get valid pointers.
        unsafe {
            call!(self.api, hipHostMalloc(&mut host, bytes, api::HOST_MAPPED_AND_COHERENT))?;
            call!(self.api, hipHostGetDevicePointer(&mut device, host, 0))?;
        }
        Ok((host, device))
    }

    unsafe fn upload(&self, to: u64, from: &[u8], stream: Handle) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        unsafe { call!(self.api, hipMemcpyHtoDAsync(to, from.as_ptr(), from.len(), stream)) }
    }

    unsafe fn download(&self, to: &mut [u8], from: u64, stream: Handle) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        unsafe { call!(self.api, hipMemcpyDtoHAsync(to.as_mut_ptr(), from, to.len(), stream)) }
    }

    unsafe fn zero(&self, address: u64, bytes: usize, stream: Handle) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        unsafe { call!(self.api, hipMemsetD8Async(address, 0, bytes, stream)) }
    }

    fn create_stream(&self) -> Result<Handle> {
        let mut stream = 0;
        // SAFETY: the call gets a valid pointer.
        unsafe { call!(self.api, hipStreamCreateWithFlags(&mut stream, api::STREAM_NON_BLOCKING)) }?;
        Ok(stream)
    }

    unsafe fn destroy_stream(&self, stream: Handle) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        unsafe { call!(self.api, hipStreamDestroy(stream)) }
    }

    unsafe fn wait_for_stream(&self, stream: Handle) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        unsafe { call!(self.api, hipStreamSynchronize(stream)) }
    }

    fn create_event(&self) -> Result<Handle> {
        let mut event = 0;
        // SAFETY: the call gets a valid pointer.
        unsafe { call!(self.api, hipEventCreateWithFlags(&mut event, api::EVENT_DISABLE_TIMING)) }?;
        Ok(event)
    }

    unsafe fn record_event(&self, event: Handle, stream: Handle) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        unsafe { call!(self.api, hipEventRecord(event, stream)) }
    }

    unsafe fn wait_for_event(&self, event: Handle) -> Result<()> {
        // SAFETY: the caller vouches for the arguments.
        unsafe { call!(self.api, hipEventSynchronize(event)) }
    }

    unsafe fn load_module(&self, code: &[u8]) -> Result<Handle> {
        let mut module = 0;
        // SAFETY: the caller vouches for the arguments.
        unsafe { call!(self.api, hipModuleLoadData(&mut module, code.as_ptr())) }?;
        Ok(module)
    }

    unsafe fn function(&self, module: Handle, name: &CStr) -> Result<Handle> {
        let mut function = 0;
        // SAFETY: the caller vouches for the arguments.
        unsafe { call!(self.api, hipModuleGetFunction(&mut function, module, name.as_ptr())) }?;
        Ok(function)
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
            call!(
                self.api,
                hipModuleLaunchKernel(
                    function,
                    groups,
                    1,
                    1,
                    lanes,
                    1,
                    1,
                    0,
                    stream,
                    &mut argument,
                    null_mut()
                )
            )
        }
    }
}
