//! Listens between HIP and ROCr, the layer below it, for what the driver is never told.

use std::ffi::c_void;

use crate::{events, kernels, memory};

const SUCCESS: u32 = 0;
const SYMBOL_NAME_LENGTH: u32 = 1;
const SYMBOL_NAME: u32 = 2;
const SYMBOL_KERNEL_OBJECT: u32 = 22;
const WAIT_ASLEEP: u32 = 0;

/// `RTLD_NEXT` would not find ROCr, since `dlopen` brings it in.
fn rocr() -> *mut c_void {
    // SAFETY: the name is a C string, and nothing new is loaded.
    let library =
        unsafe { libc::dlopen(c"libhsa-runtime64.so.1".as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) };
    if library.is_null() { libc::RTLD_NEXT } else { library }
}

/// The driver sees only whole pages.
#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_amd_memory_pool_allocate(
    pool: u64,
    bytes: usize,
    flags: u32,
    address: *mut u64,
) -> u32 {
    // SAFETY: the type is the function's, the arguments are the caller's, and the memory is new.
    unsafe {
        let real = real!(rocr(), c"hsa_amd_memory_pool_allocate": fn(u64, usize, u32, *mut u64) -> u32);
        let status = real(pool, bytes, flags, address);
        if status == SUCCESS {
            memory::hand_out(*address, bytes);
        }
        status
    }
}

/// A dispatch packet names its kernel only by an address.
#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_executable_symbol_get_info(symbol: u64, attribute: u32, value: *mut c_void) -> u32 {
    // SAFETY: the type is the function's, and each call has room for its attribute.
    unsafe {
        let real = real!(rocr(), c"hsa_executable_symbol_get_info": fn(u64, u32, *mut c_void) -> u32);
        let status = real(symbol, attribute, value);
        if status == SUCCESS && attribute == SYMBOL_KERNEL_OBJECT {
            let mut length = 0_u32;
            real(symbol, SYMBOL_NAME_LENGTH, (&raw mut length).cast());
            let mut name = vec![0_u8; length as usize + 1];
            real(symbol, SYMBOL_NAME, name.as_mut_ptr().cast());
            let name = String::from_utf8_lossy(&name);
            kernels::set_name(*value.cast(), name.trim_end_matches('\0').trim_end_matches(".kd"));
        }
        status
    }
}

/// HIP asks to spin, which would take a core from the interpreter.
#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_signal_wait_scacquire(
    signal: u64,
    condition: u32,
    value: i64,
    timeout: u64,
    _: u32,
) -> i64 {
    events::nudge();
    // SAFETY: the type is the function's, and the arguments are the caller's but for a hint.
    unsafe {
        let real = real!(rocr(), c"hsa_signal_wait_scacquire": fn(u64, u32, i64, u64, u32) -> i64);
        real(signal, condition, value, timeout, WAIT_ASLEEP)
    }
}

/// This rings doorbells, which a queue would otherwise see only when it next polls.
#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_signal_store_screlease(signal: u64, value: i64) {
    // SAFETY: the type is the function's, and the arguments are the caller's.
    unsafe { real!(rocr(), c"hsa_signal_store_screlease": fn(u64, i64) -> ())(signal, value) };
    events::nudge();
}
