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
        if len > self.len || start > self.len - len {
            out_of_bounds(start as usize + len as usize, self.len as usize);
        }
        // SAFETY: the part is within the array.
        Self { start: unsafe { self.start.add(start as usize) }, len, group: PhantomData }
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
        if index >= self.len {
            out_of_bounds(index as usize, self.len as usize);
        }
        // SAFETY: the index is within the array.
        unsafe { self.start.add(index as usize) }
    }
}
