//! The pinned memory and the event behind a mailbox.

use super::{Gpu, Handle};
use crate::{Element, Result, cpu, lock};

pub(crate) struct Slot {
    gpu: &'static Gpu,
    host_address: usize,
    pub device_address: u64,
    pub event: Handle,
}

impl Gpu {
    /// A spare slot, or a new one. Slots are never freed, as there are only as many as concurrent calls.
    pub fn take_slot(&'static self) -> Result<Slot> {
        if let Some(slot) = lock(&self.spare_slots).pop() {
            return Ok(slot);
        }
        self.with(|driver| {
            let (host_address, device_address) = driver.allocate_pinned(Slot::BYTES)?;
            // SAFETY: the memory is new and has this size.
            unsafe { cpu::pointer(host_address as u64).write_bytes(0, Slot::BYTES) };
            Ok(Slot { gpu: self, host_address, device_address, event: driver.create_event()? })
        })
    }
}

impl Slot {
    pub const BYTES: usize = 64;

    /// Waits for the slot's event, and reads its value.
    pub fn wait_and_release<T: Element>(self) -> Result<T> {
        const { assert!(size_of::<T>() <= Self::BYTES) };
        // SAFETY: the event is this GPU's. After it the slot, which is page-aligned, is not being written.
        let value = unsafe {
            self.gpu.with(|driver| driver.wait_for_event(self.event))?;
            cpu::pointer(self.host_address as u64).cast::<T>().read_volatile()
        };
        self.release();
        Ok(value)
    }

    pub fn release(self) {
        lock(&self.gpu.spare_slots).push(self);
    }
}
