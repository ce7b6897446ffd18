//! The vocabulary on a GPU: calls into the vendor's shim, which the kernel build links and inlines.

use core::mem::MaybeUninit;

use crate::{Element, GroupKernel, Lane, Launch, MAP_LANES, MapKernel, SharedMemory};

pub(crate) const IS_HOST: bool = false;

unsafe extern "C" {
    safe fn any3d_lane() -> u32;
    safe fn any3d_group() -> u32;
    safe fn any3d_wave_width() -> u32;
    safe fn any3d_barrier();
    safe fn any3d_wave_barrier();
    safe fn any3d_ballot(vote: u32) -> u64;
    safe fn any3d_shuffle(value: u32, source: u32) -> u32;
    safe fn any3d_uniform(value: u32) -> u32;
    safe fn any3d_wave_sum(value: u32) -> u32;
    safe fn any3d_pause();
    safe fn any3d_global(address: u64) -> *mut u8;
    fn any3d_copy16(to: *mut u8, from: *const u8);

    pub(crate) fn any3d_atomic_add_u32(pointer: *mut u32, value: u32) -> u32;
    pub(crate) fn any3d_atomic_min_u32(pointer: *mut u32, value: u32) -> u32;
    pub(crate) fn any3d_atomic_max_u32(pointer: *mut u32, value: u32) -> u32;
    pub(crate) fn any3d_atomic_or_u32(pointer: *mut u32, bits: u32) -> u32;
    pub(crate) fn any3d_atomic_exchange_u32(pointer: *mut u32, expected: u32, new: u32) -> u32;
    pub(crate) fn any3d_load_u32(pointer: *mut u32) -> u32;
    pub(crate) fn any3d_store_u32(pointer: *mut u32, value: u32);
    pub(crate) fn any3d_load_acquire_u32(pointer: *mut u32) -> u32;
    pub(crate) fn any3d_store_release_u32(pointer: *mut u32, value: u32);
    pub(crate) fn any3d_atomic_add_u64(pointer: *mut u64, value: u64) -> u64;
    pub(crate) fn any3d_atomic_add_f32(pointer: *mut f32, value: f32);

    pub(crate) safe fn any3d_opaque(value: u32) -> u32;
    pub(crate) safe fn any3d_fma(a: f32, b: f32, c: f32) -> f32;
    pub(crate) safe fn any3d_sqrt(x: f32) -> f32;
    pub(crate) safe fn any3d_floor(x: f32) -> f32;
    pub(crate) safe fn any3d_from_f16(bits: u32) -> f32;
    pub(crate) safe fn any3d_fast_exp2(x: f32) -> f32;
    pub(crate) safe fn any3d_fast_log2(x: f32) -> f32;
    pub(crate) safe fn any3d_fast_recip(x: f32) -> f32;
    pub(crate) safe fn any3d_fast_rsqrt(x: f32) -> f32;
}

/// A pointer that the compiler knows to be in global memory, which spares it slow generic loads.
#[inline(always)]
pub(crate) fn global<T>(address: u64) -> *mut T {
    any3d_global(address).cast()
}

/// Copies one element, in 16-byte vectors where it is aligned for them. A plain copy is split in halves.
#[inline(always)]
unsafe fn copy<T: Element>(to: *mut T, from: *const T) {
    // SAFETY: the caller passes valid pointers, and a type's size is a multiple of its alignment.
    unsafe {
        if align_of::<T>() < 16 {
            return to.write(from.read());
        }
        let mut offset = 0;
        while offset < size_of::<T>() {
            any3d_copy16(to.cast::<u8>().add(offset), from.cast::<u8>().add(offset));
            offset += 16;
        }
    }
}

#[inline(always)]
pub(crate) unsafe fn load<T: Element>(pointer: *mut T) -> T {
    let mut value = MaybeUninit::uninit();
    // SAFETY: the caller passes a valid pointer, and the copy fills the value.
    unsafe {
        copy(value.as_mut_ptr(), pointer);
        value.assume_init()
    }
}

pub(crate) use load as load_constant;

#[inline(always)]
pub(crate) unsafe fn store<T: Element>(pointer: *mut T, value: T) {
    // SAFETY: the caller passes a valid pointer.
    unsafe { copy(pointer, &value) }
}

struct HardwareLane {
    group: usize,
    group_size: u32,
}

impl Lane for HardwareLane {
    fn group(&self) -> usize {
        self.group
    }

    fn index(&self) -> u32 {
        let index = any3d_lane();
        // SAFETY: the launch has this many lanes. Knowing it removes most checks on shared memory.
        unsafe { core::hint::assert_unchecked(index < self.group_size) };
        index
    }

    fn group_size(&self) -> u32 {
        self.group_size
    }

    fn wave_width(&self) -> u32 {
        any3d_wave_width()
    }

    fn barrier(&self) {
        any3d_barrier();
    }

    fn wave_barrier(&self) {
        any3d_wave_barrier();
    }

    fn ballot(&self, vote: bool) -> u64 {
        any3d_ballot(vote as u32)
    }

    fn shuffle(&self, value: u32, source: u32) -> u32 {
        any3d_shuffle(value, source)
    }

    fn uniform(&self, value: u32) -> u32 {
        any3d_uniform(value)
    }

    fn wave_sum(&self, value: u32) -> u32 {
        any3d_wave_sum(value)
    }

    fn pause(&self) {
        any3d_pause();
    }
}

/// The body of a map kernel's entry point.
pub unsafe fn map<K: MapKernel>(launch: &Launch<K>, _shared: *mut u8) {
    let index = (launch.first_group + any3d_group() as usize) * MAP_LANES as usize + any3d_lane() as usize;
    if index < launch.count {
        launch.kernel.run(index);
    }
}

/// The body of a group kernel's entry point.
pub unsafe fn group<K: GroupKernel>(launch: &Launch<K>, shared: *mut u8) {
    let lane = HardwareLane { group: launch.first_group + any3d_group() as usize, group_size: K::LANES };
    let bytes = if lane.wave_width() == 64 { K::WAVE64_SHARED_BYTES } else { K::SHARED_BYTES };
    // SAFETY: the caller passes this much shared memory.
    launch.kernel.run(&lane, unsafe { SharedMemory::from_raw(shared, bytes) });
}
