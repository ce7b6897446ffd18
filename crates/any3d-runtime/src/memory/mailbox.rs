//! The quickest way for a kernel to tell the host a few numbers, such as the size of its result.

use std::marker::PhantomData;

use crate::gpu::Slot;
use crate::{Buffer, Device, Element, Out, Result};

/// One value that a kernel writes straight into the host's memory, so that no copy needs queueing.
pub struct Mailbox<T> {
    device: Device,
    place: Place<T>,
    value: PhantomData<T>,
}

enum Place<T> {
    Host(Buffer<T>),
    /// `None` once the slot is back with its GPU.
    Pinned(Option<Slot>),
}

/// A [`Mailbox`] whose value is on its way.
pub struct Posted<T>(Mailbox<T>);

impl Device {
    /// A mailbox for one value of up to 64 bytes.
    pub fn mailbox<T: Element>(&self) -> Result<Mailbox<T>> {
        const { assert!(size_of::<T>() <= Slot::BYTES) };
        let place = match self.engine().stream() {
            Some(stream) => Place::Pinned(Some(stream.gpu.take_slot()?)),
            None => Place::Host(self.allocate(1)?),
        };
        Ok(Mailbox { device: self.clone(), place, value: PhantomData })
    }
}

impl<T: Element> Mailbox<T> {
    /// A view of one element, for a kernel to set. Atomic operations do not reach it.
    pub fn out(&mut self) -> Out<'_, T> {
        match &mut self.place {
            Place::Host(buffer) => buffer.out(),
            // SAFETY: the slot is mapped for the device, and is reused only after the queued work.
            Place::Pinned(Some(slot)) => unsafe {
                Out::from_raw(slot.device_address, 1, self.device.owner())
            },
            Place::Pinned(None) => Out::EMPTY,
        }
    }

    /// Marks the value as written by the work queued so far. Work that is queued later does not delay it.
    pub fn post(self) -> Result<Posted<T>> {
        if let (Place::Pinned(Some(slot)), Some(stream)) = (&self.place, self.device.engine().stream()) {
            // SAFETY: the event and the stream are this GPU's.
            stream.gpu.with(|driver| unsafe { driver.record_event(slot.event, stream.raw) })?;
        }
        Ok(Posted(self))
    }
}

impl<T: Element> Posted<T> {
    /// Waits for the value.
    pub fn wait(mut self) -> Result<T> {
        match &mut self.0.place {
            Place::Host(buffer) => Ok(buffer.view().get(0)),
            Place::Pinned(slot) => slot.take().expect("only waiting takes the slot").wait_and_release(),
        }
    }
}

impl<T> Drop for Mailbox<T> {
    fn drop(&mut self) {
        // A kernel may still be about to write the slot.
        if let Place::Pinned(slot) = &mut self.place
            && let Some(slot) = slot.take()
            && self.device.synchronize().is_ok()
        {
            slot.release();
        }
    }
}
