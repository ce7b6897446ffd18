//! What does a device's work.

use crate::gpu::Stream;
#[cfg(feature = "simulator")]
use crate::simulator::{self, Simulator};
use crate::{Result, cpu};

pub(crate) enum Engine {
    Cpu,
    #[cfg(feature = "simulator")]
    Simulator(Simulator),
    Gpu(Stream),
}

impl Engine {
    pub fn stream(&self) -> Option<&Stream> {
        if let Self::Gpu(stream) = self { Some(stream) } else { None }
    }

    /// Fresh memory, or `None` if there is too little.
    pub fn allocate(&self, bytes: usize) -> Result<Option<u64>> {
        match self.stream() {
            Some(stream) => stream.gpu.with(|driver| driver.allocate(bytes)),
            None => Ok(cpu::allocate(bytes)),
        }
    }

    /// # Safety
    /// The memory came from `allocate` with this size, and no later work uses it.
    pub unsafe fn free(&self, address: u64, bytes: usize) {
        match self.stream() {
            // A device that has failed keeps its memory, and its next call reports why.
            Some(stream) => {
                // SAFETY: the queued work is done by then, and the caller vouches for the rest.
                let free = |()| stream.gpu.with(|driver| unsafe { driver.free(address) });
                _ = self.synchronize().and_then(free);
            }
            // SAFETY: the caller vouches for the memory.
            None => unsafe { cpu::free(address, bytes) },
        }
    }

    /// Makes memory that nothing wrote stand out, in the simulator.
    ///
    /// # Safety
    /// The memory is this engine's, and nothing uses it.
    #[cfg_attr(not(feature = "simulator"), allow(unused_variables))]
    pub unsafe fn poison(&self, address: u64, bytes: usize) {
        #[cfg(feature = "simulator")]
        if let Self::Simulator(_) = self {
            // SAFETY: the caller vouches for the memory, which is the host's.
            simulator::poison(unsafe { std::slice::from_raw_parts_mut(cpu::pointer(address), bytes) });
        }
    }

    pub fn synchronize(&self) -> Result<()> {
        self.stream().map_or(Ok(()), Stream::synchronize)
    }

    /// # Safety
    /// `to` is this engine's memory, has room for the bytes, and is not being read.
    pub unsafe fn upload(&self, to: u64, from: &[u8]) -> Result<()> {
        // SAFETY: the caller vouches for `to`, and the copy ends before `from` is released.
        unsafe {
            match self.stream() {
                Some(stream) => stream.gpu.with(|driver| driver.upload(to, from, stream.raw))?,
                None => cpu::pointer(to).copy_from_nonoverlapping(from.as_ptr(), from.len()),
            }
        }
        self.synchronize()
    }

    /// # Safety
    /// `from` is this engine's memory, and is at least as long as `to`.
    pub unsafe fn download(&self, to: &mut [u8], from: u64) -> Result<()> {
        // SAFETY: the caller vouches for `from`, and the copy ends before `to` is released.
        unsafe {
            match self.stream() {
                Some(stream) => stream.gpu.with(|driver| driver.download(to, from, stream.raw))?,
                None => cpu::pointer(from).copy_to_nonoverlapping(to.as_mut_ptr(), to.len()),
            }
        }
        self.synchronize()
    }

    /// # Safety
    /// The memory is this engine's, and is not being read.
    pub unsafe fn zero(&self, address: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            match self.stream() {
                Some(stream) => stream.gpu.with(|driver| driver.zero(address, bytes, stream.raw))?,
                None => cpu::pointer(address).write_bytes(0, bytes),
            }
        }
        Ok(())
    }
}
