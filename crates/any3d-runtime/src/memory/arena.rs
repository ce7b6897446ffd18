//! Carves a call's scratch buffers out of one allocation, since a caller's allocator may take longer than a launch.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Allocator, Buffer, Device, Memory, Result};

struct Arena {
    block: Buffer<u8>,
    used: AtomicUsize,
}

struct Part {
    address: u64,
    _arena: Arc<Arena>,
}

impl Memory for Part {
    fn address(&self) -> u64 {
        self.address
    }
}

// SAFETY: no two parts overlap, each is aligned like the block, and the block lives until the last is dropped.
unsafe impl Allocator for Arc<Arena> {
    fn allocate(&self, bytes: usize) -> Result<Box<dyn Memory>> {
        let fits =
            |used: usize| Some(used + Device::reserved_bytes(bytes)).filter(|&end| end <= self.block.len());
        match self.used.try_update(Ordering::Relaxed, Ordering::Relaxed, fits) {
            Ok(start) => Ok(Box::new(Part {
                address: self.block.view().address() + start as u64,
                _arena: self.clone(),
            })),
            Err(_) => self.block.device().allocator().allocate(bytes),
        }
    }
}

impl Device {
    /// The same queue, with room for buffers of these sizes in bytes allocated at once.
    ///
    /// Buffers past that room are allocated as usual. The room is freed with the last buffer in it.
    pub fn reserve(&self, sizes: &[usize]) -> Result<Self> {
        let bytes = sizes.iter().map(|&bytes| Self::reserved_bytes(bytes)).fold(0, usize::saturating_add);
        let arena = Arc::new(Arena { block: self.allocate(bytes)?, used: 0.into() });
        Ok(self.with_allocator(Arc::new(arena)))
    }

    /// Starts each buffer on a GPU's cache line.
    fn reserved_bytes(bytes: usize) -> usize {
        bytes.checked_next_multiple_of(128).unwrap_or(usize::MAX)
    }
}
