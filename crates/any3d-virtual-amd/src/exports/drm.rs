//! What the runtime asks of libdrm. A device's handle points to its [`Device`].

use std::ffi::{CString, c_char, c_int};

use crate::files::{self, DeviceFile};
use crate::settings::Gpu;

/// `AMDGPU_IDS_FLAGS_FUSION`.
const INTEGRATED: u64 = 1;

struct Device {
    gpu: &'static Gpu,
    descriptor: c_int,
    name: CString,
}

/// The start of `amdgpu_gpu_info`.
#[repr(C)]
struct GpuInfo {
    revisions: [u32; 4],
    flags: u64,
}

#[unsafe(no_mangle)]
extern "C" fn drmOpenRender(minor: c_int) -> c_int {
    let path = CString::new(files::render_path(minor as usize)).unwrap_or_default();
    // SAFETY: the path is a C string.
    unsafe { super::system::open(path.as_ptr(), libc::O_RDWR | libc::O_CLOEXEC, 0) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn amdgpu_device_initialize(
    descriptor: c_int,
    major: &mut u32,
    minor: &mut u32,
    handle: *mut *mut Device,
) -> c_int {
    let Some(DeviceFile::Render(gpu)) = files::device_file(descriptor) else { return -libc::EBADF };
    let name = CString::new(format!("Virtual AMD GPU {}", gpu.index)).unwrap_or_default();
    (*major, *minor) = (3, 57);
    // SAFETY: the caller passes a place for the handle.
    unsafe { handle.write(Box::into_raw(Box::new(Device { gpu, descriptor, name }))) };
    0
}

#[unsafe(no_mangle)]
extern "C" fn amdgpu_device_deinitialize(_device: Option<Box<Device>>) -> c_int {
    0
}

#[unsafe(no_mangle)]
extern "C" fn amdgpu_device_get_fd(device: &Device) -> c_int {
    // SAFETY: the call has no preconditions. The runtime closes its own descriptor once it has this one.
    unsafe { libc::fcntl(device.descriptor, libc::F_DUPFD_CLOEXEC, 0) }
}

#[unsafe(no_mangle)]
extern "C" fn amdgpu_get_marketing_name(device: &Device) -> *const c_char {
    device.name.as_ptr()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn amdgpu_query_gpu_info(device: &Device, info: *mut GpuInfo) -> c_int {
    let flags = if device.gpu.integrated { INTEGRATED } else { 0 };
    // SAFETY: the caller passes a place for the answer.
    unsafe { info.write(GpuInfo { revisions: [0; 4], flags }) };
    0
}
