//! The memory that the lanes of one group share.

use core::marker::PhantomData;

use crate::view::out_of_bounds;
use crate::{Atomic, Element, platform};

/// The part of a group's shared memory that is not taken yet. It starts with undefined contents.
pub struct SharedMemory<'a> {
    start: *mut u8,
    taken: usize,
    bytes: usize,
    group: PhantomData<&'a ()>,
}

impl<'a> SharedMemory<'a> {
    /// Wraps a group's memory for one of its lanes.
    ///
    /// # Safety
    /// `start` is aligned to 16 bytes, and valid for `bytes` bytes during `'a`.
    #[inline(always)]
    pub unsafe fn from_raw(start: *mut u8, bytes: usize) -> Self {
        Self { start, taken: 0, bytes, group: PhantomData }
    }

    /// Takes an array. Every lane takes the same arrays in the same order.
    #[inline(always)]
    #[track_caller]
    pub fn take<T: Element>(&mut self, len: u32) -> Shared<'a, T> {
        const { assert!(align_of::<T>() <= 16) };
        let offset = self.taken.next_multiple_of(align_of::<T>());
        self.taken = offset + len as usize * size_of::<T>();
        assert!(self.taken <= self.bytes, "the kernel takes more shared memory than its SHARED_BYTES");
        // SAFETY: the offset is within the memory, as just checked.
        Shared { start: unsafe { self.start.add(offset) }.cast(), len, group: PhantomData }
    }
}

/// A checked array in shared memory. Another lane's write shows only after a barrier.
#[derive(Clone, Copy)]
pub struct Shared<'a, T> {
    start: *mut T,
    len: u32,
    group: PhantomData<&'a ()>,
}

impl<'a, T: Element> Shared<'a, T> {
    /// The number of elements.
    #[inline(always)]
    pub fn capacity(&self) -> u32 {
        self.len
    }

    /// `len` elements from `start` on. Constant indices into them need no further check.
    #[inline(always)]
    #[track_caller]
    pub fn part(&self, start: u32, len: u32) -> Self {
        let fits = (len <= self.len) & (start <= self.len.wrapping_sub(len));
        Self { start: self.guarded(start, fits), len, group: PhantomData }
    }

    /// The same memory as smaller elements.
    #[inline(always)]
    pub fn split<U: Element>(&self) -> Shared<'a, U> {
        const { assert!(align_of::<U>() <= align_of::<T>() && size_of::<T>().is_multiple_of(size_of::<U>())) };
        Shared {
            start: self.start.cast(),
            len: self.len * (size_of::<T>() / size_of::<U>()) as u32,
            group: PhantomData,
        }
    }

    /// The element at `index`.
    #[inline(always)]
    #[track_caller]
    pub fn get(&self, index: u32) -> T {
        // SAFETY: the pointer is checked.
        unsafe { platform::load(self.pointer(index)) }
    }

    /// Writes the element at `index`.
    #[inline(always)]
    #[track_caller]
    pub fn set(&self, index: u32, value: T) {
        // SAFETY: the pointer is checked.
        unsafe { platform::store(self.pointer(index), value) }
    }

    /// The element at `index`, for atomic operations among the group's lanes.
    #[inline(always)]
    #[track_caller]
    pub fn atomic(&self, index: u32) -> Atomic<'a, T> {
        // SAFETY: the pointer is checked, and lives as long as the group.
        unsafe { Atomic::new(self.pointer(index)) }
    }

    #[inline(always)]
    #[track_caller]
    fn pointer(&self, index: u32) -> *mut T {
        self.guarded(index, index < self.len)
    }

    /// Unless the access `fits`, the host panics, and a GPU gets a place far past all shared memory.
    #[inline(always)]
    #[track_caller]
    fn guarded(&self, index: u32, fits: bool) -> *mut T {
        if platform::IS_HOST && !fits {
            out_of_bounds(index as usize, self.len as usize);
        }
        self.start.wrapping_add(if fits { index } else { (1 << 22) / size_of::<T>() as u32 } as usize)
    }
}
