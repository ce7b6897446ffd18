//! The host's memory, as far as it is allocated to the device.
#![allow(unsafe_code)]

use std::ops::Range;

use crate::AddressSpace;
use crate::fault::{Result, fail};

const REMEMBERED_ALLOCATIONS: usize = 16;

pub(crate) struct Global<'a> {
    space: &'a dyn AddressSpace,
    /// The latest allocations, the last one first.
    recent: [Range<u64>; REMEMBERED_ALLOCATIONS],
}

impl<'a> Global<'a> {
    /// # Safety
    /// The allocations must stay valid for the kernel's reads and writes while this lives.
    pub unsafe fn new(space: &'a dyn AddressSpace) -> Self {
        Self { space, recent: Default::default() }
    }

    /// A pointer to `len` bytes that lie in one allocation.
    #[inline(always)]
    pub fn locate(&mut self, address: u64, len: usize) -> Result<*mut u8> {
        let last = &self.recent[0];
        if address < last.start || address.saturating_add(len as u64) > last.end {
            self.look_up(address, len)?;
        }
        Ok(address as *mut u8)
    }

    /// Makes the allocation that holds these bytes the last one.
    #[inline(never)]
    fn look_up(&mut self, address: u64, len: usize) -> Result<()> {
        if let Some(position) = self.recent.iter().position(|range| range.contains(&address)) {
            self.recent.swap(0, position);
        } else if let Some(range) = self.space.allocation(address).filter(|range| range.contains(&address)) {
            self.recent.rotate_right(1);
            self.recent[0] = range;
        } else {
            fail!("an access to {len} bytes at {address:#x} is outside any allocation");
        }
        let range = &self.recent[0];
        if range.end - address < len as u64 {
            fail!("an access to {len} bytes at {address:#x} runs outside the allocation {range:#x?}");
        }
        Ok(())
    }

    #[inline(always)]
    pub fn read_into(&mut self, address: u64, bytes: &mut [u8]) -> Result<()> {
        let source = self.locate(address, bytes.len())?;
        // SAFETY: the source lies in an allocation, which no reference points into.
        unsafe { source.copy_to_nonoverlapping(bytes.as_mut_ptr(), bytes.len()) };
        Ok(())
    }

    pub fn read<const LEN: usize>(&mut self, address: u64) -> Result<[u8; LEN]> {
        let mut bytes = [0; LEN];
        self.read_into(address, &mut bytes).map(|()| bytes)
    }

    /// Reads `len` bytes, or fewer if the allocation ends first.
    pub fn read_up_to(&mut self, address: u64, len: usize) -> Result<Vec<u8>> {
        self.locate(address, 1)?;
        let mut bytes = vec![0; (self.recent[0].end - address).min(len as u64) as usize];
        self.read_into(address, &mut bytes).map(|()| bytes)
    }
}
