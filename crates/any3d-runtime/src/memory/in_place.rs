//! A caller's memory that kernels update.

use crate::engine::Engine;
use crate::{Buffer, Device, Element, Out, Result};

/// Data that a device updates: the data itself where the device reaches it, and otherwise a copy.
#[must_use = "a copy is written back only by `finish`"]
pub struct InPlace<'a, T>(Place<'a, T>);

enum Place<'a, T> {
    Borrowed(Out<'a, T>),
    Copied(Buffer<T>, &'a mut [T]),
}

impl<T: Element> InPlace<'_, T> {
    /// A view for kernels to read and write.
    pub fn out(&mut self) -> Out<'_, T> {
        match &mut self.0 {
            Place::Borrowed(view) => *view,
            Place::Copied(buffer, _) => buffer.out(),
        }
    }

    /// If the kernels worked on a copy, waits for them and writes it back.
    pub fn finish(self) -> Result<()> {
        match self.0 {
            // SAFETY: the buffer is this engine's, and as long as the values.
            Place::Copied(buffer, values) if !values.is_empty() => unsafe {
                buffer.device().engine().download(bytemuck::cast_slice_mut(values), buffer.view().address())
            },
            _ => Ok(()),
        }
    }
}

impl<'a, T> From<Out<'a, T>> for InPlace<'a, T> {
    fn from(view: Out<'a, T>) -> Self {
        Self(Place::Borrowed(view))
    }
}

impl Device {
    /// Lets kernels update `values`, with no copy on the CPU.
    pub fn in_place<'a, T: Element>(&self, values: &'a mut [T]) -> Result<InPlace<'a, T>> {
        Ok(InPlace(match self.engine() {
            // SAFETY: the borrow keeps the values alive and everyone else out, and the CPU queues nothing.
            Engine::Cpu => Place::Borrowed(unsafe {
                self.adopt_out(values.as_mut_ptr().expose_provenance() as u64, values.len())
            }),
            _ => Place::Copied(self.upload(values)?, values),
        }))
    }

    /// Like [`Self::adopt`], for memory that kernels write.
    ///
    /// # Safety
    /// The memory is this device's, is writable and is aligned for `T`. Its values are ready in this device's queue.
    /// It stays allocated, and nothing else uses it, for `'a` and until the work that is queued meanwhile is done.
    pub unsafe fn adopt_out<'a, T: Element>(&self, address: u64, len: usize) -> Out<'a, T> {
        // SAFETY: the caller vouches for the memory.
        unsafe { Out::from_raw(address, len, self.owner()) }
    }
}
