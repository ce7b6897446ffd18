//! Checked views of device memory.
//!
//! Views hold addresses and never references, since rustc would move loads through a reference across
//! a barrier. The host may slice and cast any view, but only a kernel can read or write a GPU's.

use core::marker::PhantomData;
use core::ops::Range;

use crate::{Argument, Atomic, Element, Owner, fingerprint, platform};

/// Elements that a kernel reads, and that nothing writes meanwhile.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct In<'a, T> {
    address: u64,
    len: usize,
    owner: Owner,
    borrow: PhantomData<&'a [T]>,
}

/// Elements that a kernel writes, and may read back.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Out<'a, T> {
    address: u64,
    len: usize,
    owner: Owner,
    borrow: PhantomData<&'a [T]>,
}

impl Owner {
    /// Set in the owner of memory that the host cannot touch.
    pub const REMOTE: u64 = 1 << 63;
}

#[cold]
#[inline(never)]
#[track_caller]
pub(crate) fn out_of_bounds(index: usize, len: usize) -> ! {
    panic!("index {index} is out of bounds for a view of {len} elements")
}

/// The address of a view, for an access that `fits` it. Else the host panics, and a GPU gets one that faults.
///
/// A branch to a trap would keep later loads from starting, and take AMD's compiler most of its time and registers.
#[inline(always)]
#[track_caller]
fn guarded(address: u64, fits: bool, index: usize, len: usize) -> u64 {
    if platform::IS_HOST && !fits {
        out_of_bounds(index, len);
    }
    // No GPU maps addresses this high.
    let high = if fits { (address >> 32) as u32 } else { 1 << 30 };
    (high as u64) << 32 | address & u32::MAX as u64
}

macro_rules! view {
    ($view:ident) => {
        impl<'a, T: Element> $view<'a, T> {
            /// A view of nothing, for an argument that a launch does not use.
            pub const EMPTY: Self = Self { address: 0, len: 0, owner: Owner(0), borrow: PhantomData };

            /// Views `len` elements at `address`.
            ///
            /// # Safety
            /// The memory is `owner`'s, is aligned for `T`, and stays valid for `'a` and for the work that is
            /// queued meanwhile. Nothing writes it in that time but `Out` views, and nothing at all while an
            /// `In` view of it lives.
            pub const unsafe fn from_raw(address: u64, len: usize, owner: Owner) -> Self {
                Self { address, len, owner, borrow: PhantomData }
            }

            /// The address of the first element, on its device.
            #[inline(always)]
            pub fn address(&self) -> u64 {
                self.address
            }

            /// The number of elements.
            #[inline(always)]
            pub fn len(&self) -> usize {
                self.len
            }

            /// Whether there are no elements.
            #[inline(always)]
            pub fn is_empty(&self) -> bool {
                self.len == 0
            }

            /// Part of this view. Panics if `range` is not within it.
            #[inline(always)]
            #[track_caller]
            pub fn slice(&self, range: Range<usize>) -> Self {
                let fits = (range.start <= range.end) & (range.end <= self.len);
                let address = guarded(self.address, fits, range.start.max(range.end), self.len);
                let address = address + (range.start * size_of::<T>()) as u64;
                Self { address, len: range.end - range.start, ..*self }
            }

            /// The same memory as whole elements of `U`, or `None` if it is not aligned for them.
            #[inline(always)]
            pub fn try_cast<U: Element>(&self) -> Option<$view<'a, U>> {
                let aligned =
                    align_of::<U>() <= align_of::<T>() || self.address.is_multiple_of(align_of::<U>() as u64);
                let len = self.len * size_of::<T>() / size_of::<U>();
                aligned.then_some($view {
                    address: self.address,
                    len,
                    owner: self.owner,
                    borrow: PhantomData,
                })
            }

            /// Like [`Self::try_cast`], but panics if the memory is not aligned.
            #[inline(always)]
            #[track_caller]
            pub fn cast<U: Element>(&self) -> $view<'a, U> {
                self.try_cast().expect("the view is not aligned for this element type")
            }

            #[inline(always)]
            #[track_caller]
            fn pointer(&self, index: usize) -> *mut T {
                // The host takes a GPU's view for an empty one, which keeps this to one comparison.
                let len = if platform::IS_HOST && self.owner.0 & Owner::REMOTE != 0 { 0 } else { self.len };
                platform::global::<T>(guarded(self.address, index < len, index, len)).wrapping_add(index)
            }
        }

        // SAFETY: the view is `repr(C)` and reports its own owner.
        unsafe impl<T: Element> Argument for $view<'_, T> {
            const LAYOUT: u64 =
                fingerprint(stringify!($view), &[size_of::<T>() as u64, align_of::<T>() as u64]);

            fn belongs_to(&self, owner: Owner) -> bool {
                self.len == 0 || self.owner == owner
            }
        }
    };
}

view!(In);
view!(Out);

impl<T: Element> In<'_, T> {
    /// The element at `index`.
    #[inline(always)]
    #[track_caller]
    pub fn get(&self, index: usize) -> T {
        // SAFETY: the pointer is checked, and nothing writes behind an `In`.
        unsafe { platform::load_constant(self.pointer(index)) }
    }
}

impl<'a, T: Element> Out<'a, T> {
    /// The element at `index`. Another lane's write shows only after a barrier, or an acquiring load.
    #[inline(always)]
    #[track_caller]
    pub fn get(&self, index: usize) -> T {
        // SAFETY: the pointer is checked.
        unsafe { platform::load(self.pointer(index)) }
    }

    /// Writes the element at `index`.
    #[inline(always)]
    #[track_caller]
    pub fn set(&self, index: usize, value: T) {
        // SAFETY: the pointer is checked.
        unsafe { platform::store(self.pointer(index), value) }
    }

    /// The element at `index`, for atomic operations among all lanes of the device.
    #[inline(always)]
    #[track_caller]
    pub fn atomic(&self, index: usize) -> Atomic<'a, T> {
        // SAFETY: the pointer is checked, and lives as long as the view.
        unsafe { Atomic::new(self.pointer(index)) }
    }
}
