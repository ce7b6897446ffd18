//! Atomic operations on one element.

use core::marker::PhantomData;

use crate::platform;

/// One element that many lanes update. Operations order nothing else unless their name says so.
pub struct Atomic<'a, T> {
    pointer: *mut T,
    view: PhantomData<&'a ()>,
}

impl<T> Atomic<'_, T> {
    /// # Safety
    /// `pointer` stays valid and aligned.
    #[inline(always)]
    pub(crate) unsafe fn new(pointer: *mut T) -> Self {
        Self { pointer, view: PhantomData }
    }
}

macro_rules! operations {
    ($type:ty { $($(#[$doc:meta])* fn $name:ident($($value:ident),*) $(-> $result:ty)? = $operation:ident;)* }) => {
        impl Atomic<'_, $type> {$(
            $(#[$doc])*
            #[inline(always)]
            pub fn $name(&self $(, $value: $type)*) $(-> $result)? {
                // SAFETY: the pointer is valid, by `new`.
                unsafe { platform::$operation(self.pointer $(, $value)*) }
            }
        )*}
    };
}

operations!(u32 {
    /// Adds, wrapping, and returns the old value.
    fn add(value) -> u32 = any3d_atomic_add_u32;
    /// Keeps the smaller value and returns the old one.
    fn min(value) -> u32 = any3d_atomic_min_u32;
    /// Keeps the larger value and returns the old one.
    fn max(value) -> u32 = any3d_atomic_max_u32;
    /// Sets bits and returns the old value.
    fn or(bits) -> u32 = any3d_atomic_or_u32;
    /// Stores `new` if the element is `expected`, and returns the old value.
    fn compare_exchange(expected, new) -> u32 = any3d_atomic_exchange_u32;
    /// Loads the latest value.
    fn load() -> u32 = any3d_load_u32;
    /// Stores, for another lane's [`Self::load`].
    fn store(value) = any3d_store_u32;
    /// Loads, and then sees all that the storing lane wrote before its [`Self::store_release`].
    fn load_acquire() -> u32 = any3d_load_acquire_u32;
    /// Stores, after all of this lane's earlier writes.
    fn store_release(value) = any3d_store_release_u32;
});

operations!(u64 {
    /// Adds, wrapping, and returns the old value.
    fn add(value) -> u64 = any3d_atomic_add_u64;
});

operations!(f32 {
    /// Adds. The order of additions varies from run to run, and a GPU may flush denormals.
    fn add(value) = any3d_atomic_add_f32;
});
