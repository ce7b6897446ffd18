//! What the runtime needs from a vendor's driver.

use std::ffi::{CStr, c_void};

use crate::Result;

/// A stream, event, module, function or context.
pub(crate) type Handle = usize;

/// One GPU of either vendor. All calls but `enter` need it to be the thread's current device.
///
/// The unsafe methods need addresses and handles that are this GPU's, and sizes that fit them.
pub(crate) trait Driver: Send + Sync {
    /// Makes this GPU current, and returns what to restore if something else was.
    fn enter(&self) -> Result<Option<Handle>>;
    unsafe fn restore(&self, previous: Handle) -> Result<()>;

    /// `None` if there is too little memory.
    fn allocate(&self, bytes: usize) -> Result<Option<u64>>;
    unsafe fn free(&self, address: u64) -> Result<()>;
    /// Host memory that kernels can write: its address on the host, and on the device.
    fn allocate_pinned(&self, bytes: usize) -> Result<(usize, u64)>;
    unsafe fn upload(&self, to: u64, from: &[u8], stream: Handle) -> Result<()>;
    unsafe fn download(&self, to: &mut [u8], from: u64, stream: Handle) -> Result<()>;
    unsafe fn zero(&self, address: u64, bytes: usize, stream: Handle) -> Result<()>;

    /// A stream that does not wait for the default stream.
    fn create_stream(&self) -> Result<Handle>;
    unsafe fn destroy_stream(&self, stream: Handle) -> Result<()>;
    unsafe fn wait_for_stream(&self, stream: Handle) -> Result<()>;
    fn create_event(&self) -> Result<Handle>;
    unsafe fn record_event(&self, event: Handle, stream: Handle) -> Result<()>;
    unsafe fn wait_for_event(&self, event: Handle) -> Result<()>;

    /// `code` ends with a zero byte, and lives as long as the module.
    unsafe fn load_module(&self, code: &[u8]) -> Result<Handle>;
    unsafe fn function(&self, module: Handle, name: &CStr) -> Result<Handle>;
    /// `argument` points to the function's one argument.
    unsafe fn launch(
        &self,
        function: Handle,
        groups: u32,
        lanes: u32,
        argument: *mut c_void,
        stream: Handle,
    ) -> Result<()>;
}
