//! The driver's allocations, and which GPU may touch each.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, RwLock};

use any3d_amd_interpreter::{AddressSpace, POISON};

use crate::settings::{Gpu, SETTINGS};
use crate::{lock, pointer};

/// By their first address. Running work keeps the map that it started with.
static ALLOCATIONS: LazyLock<Mutex<Arc<BTreeMap<u64, Allocation>>>> = LazyLock::new(Mutex::default);
/// Running work reads this and freeing writes it, so that no memory goes away under the interpreter.
static IN_USE: RwLock<()> = RwLock::new(());

#[derive(Clone, Copy)]
pub enum Place {
    Video(&'static Gpu),
    /// At this address of the host's, which for pinned memory is not the GPU's.
    Host(u64),
}

#[derive(Clone)]
struct Allocation {
    place: Place,
    /// Whole pages.
    reserved_bytes: u64,
    /// What the runtime's caller asked for.
    usable_bytes: u64,
    /// The indices of the GPUs that have it in their page tables.
    mapped_on: Vec<usize>,
}

fn change<T>(change: impl FnOnce(&mut BTreeMap<u64, Allocation>) -> T) -> T {
    change(Arc::make_mut(&mut lock(&ALLOCATIONS)))
}

fn free_bytes(allocations: &BTreeMap<u64, Allocation>, gpu: &Gpu) -> u64 {
    let is_own = |allocation: &&Allocation| matches!(allocation.place, Place::Video(owner) if owner.index == gpu.index);
    SETTINGS.memory_bytes
        - allocations.values().filter(is_own).map(|allocation| allocation.reserved_bytes).sum::<u64>()
}

pub fn available(gpu: &Gpu) -> u64 {
    free_bytes(&lock(&ALLOCATIONS), gpu)
}

/// `false` if there is too little memory.
///
/// # Safety
/// The caller has reserved these addresses for the allocation.
pub unsafe fn allocate(address: u64, bytes: u64, place: Place) -> bool {
    change(|allocations| {
        if let Place::Video(gpu) = place {
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_FIXED;
            let access = libc::PROT_READ | libc::PROT_WRITE;
            // SAFETY: the caller vouches for the addresses.
            let back = || unsafe { libc::mmap(pointer(address), bytes as usize, access, flags, -1, 0) };
            if bytes > free_bytes(allocations, gpu) || back() == libc::MAP_FAILED {
                return false;
            }
        }
        let allocation =
            Allocation { place, reserved_bytes: bytes, usable_bytes: bytes, mapped_on: Vec::new() };
        allocations.insert(address, allocation);
        true
    })
}

pub fn free(address: u64) {
    let _idle = IN_USE.write().unwrap_or_else(PoisonError::into_inner);
    change(|allocations| allocations.remove(&address));
}

pub fn set_mapped(address: u64, gpu: &Gpu, is_mapped: bool) {
    change(|allocations| {
        if let Some(allocation) = allocations.get_mut(&address) {
            allocation.mapped_on.retain(|&index| index != gpu.index);
            allocation.mapped_on.extend(is_mapped.then_some(gpu.index));
        }
    });
}

/// Narrows a new allocation to the size that was asked for, and poisons it if it is video memory.
///
/// # Safety
/// The memory is writable, and nothing uses it yet.
pub unsafe fn hand_out(address: u64, bytes: usize) {
    let place = change(|allocations| {
        let allocation = allocations.get_mut(&address)?;
        allocation.usable_bytes = bytes as u64;
        Some(allocation.place)
    });
    if let Some(Place::Video(_)) = place {
        // SAFETY: the caller vouches for the memory, which starts a page and ends in a whole one.
        unsafe { std::slice::from_raw_parts_mut(pointer(address), bytes.div_ceil(size_of_val(&POISON))) }
            .fill(POISON);
    }
}

/// The memory that one GPU can reach.
pub struct PageTable {
    gpu: &'static Gpu,
    allocations: Arc<BTreeMap<u64, Allocation>>,
}

impl PageTable {
    /// No memory is freed until `work` returns.
    pub fn with<T>(gpu: &'static Gpu, work: impl FnOnce(&Self) -> T) -> T {
        let _busy = IN_USE.read().unwrap_or_else(PoisonError::into_inner);
        let allocations = lock(&ALLOCATIONS).clone();
        work(&Self { gpu, allocations })
    }

    /// The allocation around `address`, and where on the host it starts.
    fn find(&self, address: u64) -> Option<(Range<u64>, u64)> {
        let (&start, allocation) = self.allocations.range(..=address).next_back()?;
        let range = start..start + allocation.usable_bytes;
        let on_host = if let Place::Host(on_host) = allocation.place { on_host } else { start };
        (range.contains(&address) && allocation.mapped_on.contains(&self.gpu.index))
            .then_some((range, on_host))
    }

    /// The host's pointer to these bytes, if one allocation holds them all.
    pub fn translate(&self, address: u64, bytes: u64) -> Option<*mut u8> {
        let (range, on_host) = self.find(address)?;
        (bytes <= range.end - address).then(|| pointer(on_host + (address - range.start)))
    }
}

impl AddressSpace for PageTable {
    fn allocation(&self, address: u64) -> Option<Range<u64>> {
        // The interpreter takes device addresses for the host's.
        self.find(address).filter(|(range, on_host)| range.start == *on_host).map(|(range, _)| range)
    }
}
