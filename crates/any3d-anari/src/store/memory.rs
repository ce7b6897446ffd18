//! The bytes of an array.
#![allow(unsafe_code)]

use std::alloc::{Layout, alloc_zeroed, dealloc};

use any3d_runtime::Error;

use crate::status::{Callback, Outcome};

const ALIGNMENT: usize = 16;

enum Origin {
    Managed(Layout),
    /// With a deleter it is captured, and else shared.
    Application(Callback),
}

pub struct Memory {
    address: usize,
    len: usize,
    origin: Origin,
}

impl Memory {
    pub fn zeros(len: usize) -> Outcome<Self> {
        let too_large = || Error::OutOfMemory { device: "the host".into(), bytes: len };
        let layout = Layout::from_size_align(len.max(1), ALIGNMENT).map_err(|_| too_large())?;
        // SAFETY: the layout is not empty.
        match unsafe { alloc_zeroed(layout) } as usize {
            0 => Err(too_large().into()),
            address => Ok(Self { address, len, origin: Origin::Managed(layout) }),
        }
    }

    /// # Safety
    /// The bytes last until the deleter is called or, without one, until this is dropped or made private.
    pub unsafe fn borrowed(address: usize, len: usize, deleter: Callback) -> Self {
        Self { address, len, origin: Origin::Application(deleter) }
    }

    /// Where the application may write while the array is mapped.
    pub fn address(&self) -> usize {
        self.address
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: both constructors see to it that the bytes are there.
        unsafe { std::slice::from_raw_parts(self.address as *const u8, self.len) }
    }

    /// Copies shared memory, which the application may then free. If that fails, it is left empty.
    pub fn make_private(&mut self) -> Outcome<()> {
        if !matches!(self.origin, Origin::Application(Callback { function: 0, .. })) {
            return Ok(());
        }
        let copy = Self::zeros(self.len).inspect_err(|_| self.len = 0)?;
        // SAFETY: both have this length, and the copy is new.
        unsafe { (copy.address as *mut u8).copy_from_nonoverlapping(self.address as *const u8, self.len) };
        *self = copy;
        Ok(())
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        match self.origin {
            // SAFETY: `zeros` allocated it so.
            Origin::Managed(layout) => unsafe { dealloc(self.address as *mut u8, layout) },
            Origin::Application(deleter) => deleter.delete(self.address),
        }
    }
}
