//! Device memory, and where it comes from.

mod arena;
mod buffer;
mod in_place;
mod mailbox;
mod pool;

use std::any::{Any, TypeId};

pub use buffer::{Buffer, Input};
pub use in_place::InPlace;
pub use mailbox::{Mailbox, Posted};
pub(crate) use pool::Pool;

use crate::Result;

/// One allocation, which dropping frees.
pub trait Memory: Any + Send + Sync {
    /// The address of its first byte, on its device.
    fn address(&self) -> u64;
}

/// A source of device memory, such as PyTorch's allocator. See [`Device::with_allocator`](crate::Device::with_allocator).
///
/// # Safety
/// The memory is the device's, has the size asked for, is aligned to 16 bytes and is used by nothing else.
/// Once it is dropped, it is reused only after the work that was queued on the device's stream by then.
pub unsafe trait Allocator: Send + Sync {
    /// Allocates `bytes`, which is not zero.
    fn allocate(&self, bytes: usize) -> Result<Box<dyn Memory>>;

    /// Allocates a buffer of this type of element. An array library can then make it the array that it will be.
    fn allocate_elements(&self, _element: TypeId, bytes: usize) -> Result<Box<dyn Memory>> {
        self.allocate(bytes)
    }
}
