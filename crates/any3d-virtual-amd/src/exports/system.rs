//! The C library's ways to the driver's files. Every other call passes through.
//!
//! Rust cannot define variadic functions. On Linux their integer arguments arrive as fixed ones do.

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_ulong, c_void};

use libc::{RTLD_NEXT, mode_t, off_t};

use crate::files::{self, DeviceFile};

fn failure(errno: c_int) -> c_int {
    // SAFETY: the location is this thread's.
    unsafe { *libc::__errno_location() = errno };
    -1
}

/// # Safety
/// `path` is null or a C string.
unsafe fn stand_in(path: *const c_char) -> Option<CString> {
    // SAFETY: the caller vouches for the path.
    (!path.is_null()).then(|| files::stand_in(unsafe { CStr::from_ptr(path) }))?
}

/// # Safety
/// `path` is null or a C string.
unsafe fn redirected<T>(path: *const c_char, call: impl FnOnce(*const c_char) -> T) -> T {
    // SAFETY: the caller vouches for the path.
    call(unsafe { stand_in(path) }.as_deref().map_or(path, CStr::as_ptr))
}

#[unsafe(no_mangle)]
pub(super) unsafe extern "C" fn open(path: *const c_char, flags: c_int, mode: mode_t) -> c_int {
    // SAFETY: the arguments are the caller's, but for a valid path.
    unsafe {
        match stand_in(path) {
            Some(_) if files::is_forbidden(CStr::from_ptr(path)) => failure(libc::EACCES),
            file => libc::openat(libc::AT_FDCWD, file.as_deref().map_or(path, CStr::as_ptr), flags, mode),
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn open64(path: *const c_char, flags: c_int, mode: mode_t) -> c_int {
    // SAFETY: the two are the same on a 64-bit machine.
    unsafe { open(path, flags, mode) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn fopen(path: *const c_char, mode: *const c_char) -> *mut c_void {
    // SAFETY: the type is the function's, and the arguments are the caller's but for a valid path.
    unsafe {
        let real = real!(RTLD_NEXT, c"fopen": fn(*const c_char, *const c_char) -> *mut c_void);
        redirected(path, |path| real(path, mode))
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn opendir(path: *const c_char) -> *mut c_void {
    // SAFETY: the type is the function's, and the path is valid.
    unsafe { redirected(path, |path| real!(RTLD_NEXT, c"opendir": fn(*const c_char) -> *mut c_void)(path)) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn statx(
    folder: c_int,
    path: *const c_char,
    flags: c_int,
    mask: c_uint,
    out: *mut c_void,
) -> c_int {
    // SAFETY: the arguments are the caller's, but for a valid path.
    unsafe {
        redirected(path, |path| libc::syscall(libc::SYS_statx, folder, path, flags, mask, out) as c_int)
    }
}

/// Memory that is mapped from a device file is new host memory.
#[unsafe(no_mangle)]
unsafe extern "C" fn mmap(
    address: *mut c_void,
    bytes: usize,
    access: c_int,
    flags: c_int,
    descriptor: c_int,
    offset: off_t,
) -> *mut c_void {
    let anonymous = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | flags & libc::MAP_FIXED;
    let (access, flags, descriptor, offset) = match files::device_file(descriptor) {
        Some(_) => (libc::PROT_READ | libc::PROT_WRITE, anonymous, -1, 0),
        None => (access, flags, descriptor, offset),
    };
    // SAFETY: the addresses are the caller's. Allocators call this, so it must not call `dlsym`, which allocates.
    unsafe { libc::mmap64(address, bytes, access, flags, descriptor, offset) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ioctl(descriptor: c_int, request: c_ulong, argument: *mut c_void) -> c_int {
    // SAFETY: the caller passes the request's argument.
    unsafe {
        match files::device_file(descriptor) {
            // The lowest byte of a request is its number.
            Some(DeviceFile::Control) => {
                crate::ioctl::answer(request as u8, argument).map_or_else(failure, |()| 0)
            }
            _ => libc::syscall(libc::SYS_ioctl, descriptor, request, argument) as c_int,
        }
    }
}
