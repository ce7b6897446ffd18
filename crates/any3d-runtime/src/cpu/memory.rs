//! Host memory for buffers.

use std::alloc::{Layout, alloc_zeroed, dealloc};

use super::memory_figure;

/// The most that `calloc` gives. Asking for more would have every page written at once, on one thread.
const ALIGNMENT: usize = 16;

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
    let layout = Layout::from_size_align(bytes.max(1), ALIGNMENT).ok()?;
    // SAFETY: the size is not zero.
    let address = std::ptr::NonNull::new(unsafe { alloc_zeroed(layout) })?.as_ptr().expose_provenance();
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
    // SAFETY: `allocate` checked this layout.
    unsafe { dealloc(pointer(address), Layout::from_size_align_unchecked(bytes.max(1), ALIGNMENT)) }
}
