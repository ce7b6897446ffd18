//! Host memory for buffers.

use std::alloc::{Layout, alloc_zeroed, dealloc};

use super::memory_figure;

/// A cache line, which is also what JAX needs to take an array without copying it.
const ALIGNMENT: usize = 64;

/// Leaves room to align by hand. `calloc` cannot, so Rust would write every page at once, on one thread.
fn layout(bytes: usize) -> Option<Layout> {
    Layout::array::<u8>(bytes.checked_add(ALIGNMENT)?).ok()
}

pub(crate) fn pointer(address: u64) -> *mut u8 {
    std::ptr::with_exposed_provenance_mut(address as usize)
}

/// Zeroed memory, since safe code may read a buffer that nothing wrote. `None` if there is too little.
pub(crate) fn allocate(bytes: usize) -> Option<u64> {
    // Linux grants more than it has, and kills the process when the pages are touched.
    let free = || Some(memory_figure("MemAvailable")? + memory_figure("SwapFree")?);
    if bytes >= 1 << 28 && free().is_some_and(|free| bytes > free) {
        return None;
    }
    // SAFETY: the size is not zero.
    let start = std::ptr::NonNull::new(unsafe { alloc_zeroed(layout(bytes)?) })?.as_ptr().expose_provenance();
    let address = (start + 1).next_multiple_of(ALIGNMENT);
    // SAFETY: the byte before the address is in the allocation. It tells `free` where that starts.
    unsafe { pointer(address as u64 - 1).write((address - start) as u8) };
    #[cfg(target_os = "linux")]
    advise_huge_pages(address, bytes);
    Some(address as u64)
}

/// Faulting in small pages takes longer than most kernels take to fill them.
#[cfg(target_os = "linux")]
fn advise_huge_pages(address: usize, bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    let (start, end) = (address.next_multiple_of(HUGE_PAGE), (address + bytes) / HUGE_PAGE * HUGE_PAGE);
    if start < end {
        // SAFETY: the range lies in the allocation, and the advice changes no contents.
        unsafe { libc::madvise(pointer(start as u64).cast(), end - start, libc::MADV_HUGEPAGE) };
    }
}

/// # Safety
/// The memory came from [`allocate`] with this size, and is not used again.
pub(crate) unsafe fn free(address: u64, bytes: usize) {
    // SAFETY: `allocate` made this layout, and left the distance to its start.
    unsafe {
        dealloc(pointer(address - u64::from(pointer(address - 1).read())), layout(bytes).unwrap_unchecked())
    }
}
