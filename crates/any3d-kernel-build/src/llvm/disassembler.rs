//! Turns AMD machine code back into text.

use std::ffi::{CStr, CString};
use std::ptr::null_mut;

use super::api::{Llvm, Ref};
use crate::{Result, Target};

/// A disassembler for one AMD target.
pub struct Disassembler {
    llvm: &'static Llvm,
    raw: Ref,
}

impl Disassembler {
    /// Prepares to read `target`'s code.
    pub fn new(llvm: &'static Llvm, target: Target) -> Result<Self> {
        let triple = CString::new(target.vendor().triple())?;
        let (cpu, features) = (CString::new(target.name)?, CString::new(target.features())?);
        let none = null_mut();
        // SAFETY: the strings outlive the call, and the callbacks are optional.
        let raw = unsafe {
            (llvm.CreateDisasmCPUFeatures)(
                triple.as_ptr(),
                cpu.as_ptr(),
                features.as_ptr(),
                none,
                0,
                none,
                none,
            )
        };
        if raw.is_null() {
            return Err(format!("LLVM has no disassembler for {}", target.name).into());
        }
        Ok(Self { llvm, raw })
    }

    /// The text and the length in bytes of the instruction that `code` starts with, if it is one.
    pub fn instruction(&self, code: &[u8]) -> Option<(String, usize)> {
        let mut text = [0_u8; 256];
        // SAFETY: both lengths are those of the buffers.
        let len = unsafe {
            (self.llvm.DisasmInstruction)(
                self.raw,
                code.as_ptr(),
                code.len() as u64,
                0,
                text.as_mut_ptr().cast(),
                text.len(),
            )
        };
        let text = CStr::from_bytes_until_nul(&text).ok()?.to_string_lossy();
        (len > 0).then(|| (text.trim().to_owned(), len))
    }
}

impl Drop for Disassembler {
    fn drop(&mut self) {
        // SAFETY: the disassembler is not used again.
        unsafe { (self.llvm.DisasmDispose)(self.raw) }
    }
}
