//! Linking, optimising and emitting a module.

use std::ffi::{CStr, CString, c_int, c_uint};
use std::ptr::null_mut;
use std::slice;

use super::api::{Llvm, Ref};
use crate::{Result, Target, Vendor};

const FUNCTION_ATTRIBUTES: c_uint = !0;
const INTERNAL_LINKAGE: c_int = 8;
const RETURN_STATUS: c_int = 2;
const AGGRESSIVE: c_int = 3;
const POSITION_INDEPENDENT: c_int = 2;
const ASSEMBLY_FILE: c_int = 0;
const OBJECT_FILE: c_int = 1;

/// Owns the modules of one thread.
pub(crate) struct Context {
    llvm: &'static Llvm,
    raw: Ref,
}

impl Context {
    pub fn new(llvm: &'static Llvm) -> Self {
        // SAFETY: the call has no preconditions.
        Self { llvm, raw: unsafe { (llvm.ContextCreate)() } }
    }

    /// Reads bitcode or textual IR.
    pub fn parse(&self, bytes: &[u8]) -> Result<Module<'_>> {
        let (llvm, mut raw) = (self.llvm, null_mut());
        // SAFETY: the bytes are copied, and parsing consumes the copy.
        unsafe {
            let buffer = (llvm.CreateMemoryBufferWithMemoryRangeCopy)(
                bytes.as_ptr(),
                bytes.len(),
                c"kernels".as_ptr(),
            );
            llvm.checked(|message| (llvm.ParseIRInContext)(self.raw, buffer, &mut raw, message))?;
        }
        Ok(Module { context: self, llvm, raw })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: the modules borrow the context, so none is left.
        unsafe { (self.llvm.ContextDispose)(self.raw) }
    }
}

/// The code generator for one target.
pub(crate) struct Machine {
    llvm: &'static Llvm,
    raw: Ref,
    file_type: c_int,
}

impl Machine {
    pub fn new(llvm: &'static Llvm, target: Target) -> Result<Self> {
        let triple = CString::new(target.vendor().triple())?;
        let (cpu, features) = (CString::new(target.name)?, CString::new(target.features())?);
        let mut back_end = null_mut();
        // SAFETY: the strings outlive the calls.
        let raw = unsafe {
            llvm.checked(|message| (llvm.GetTargetFromTriple)(triple.as_ptr(), &mut back_end, message))?;
            let (triple, cpu, features) = (triple.as_ptr(), cpu.as_ptr(), features.as_ptr());
            (llvm.CreateTargetMachine)(back_end, triple, cpu, features, AGGRESSIVE, POSITION_INDEPENDENT, 0)
        };
        Ok(Self {
            llvm,
            raw,
            file_type: if target.vendor() == Vendor::Nvidia { ASSEMBLY_FILE } else { OBJECT_FILE },
        })
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        // SAFETY: the machine is not used again.
        unsafe { (self.llvm.DisposeTargetMachine)(self.raw) }
    }
}

/// A module, which its context frees. Every reference that these methods hand to LLVM comes from it.
pub(crate) struct Module<'a> {
    context: &'a Context,
    llvm: &'static Llvm,
    raw: Ref,
}

type Step = unsafe extern "C" fn(Ref) -> Ref;

/// Walks one of LLVM's linked lists.
fn children(parent: Ref, first: Step, next: Step) -> Vec<Ref> {
    let present = |item: Ref| (!item.is_null()).then_some(item);
    // SAFETY: callers pass a live parent with the two functions that belong to it.
    unsafe { std::iter::successors(present(first(parent)), |&item| present(next(item))).collect() }
}

impl Module<'_> {
    fn functions(&self) -> Vec<Ref> {
        children(self.raw, self.llvm.GetFirstFunction, self.llvm.GetNextFunction)
    }

    fn globals(&self) -> Vec<Ref> {
        children(self.raw, self.llvm.GetFirstGlobal, self.llvm.GetNextGlobal)
    }

    fn name(&self, value: Ref) -> String {
        let mut len = 0;
        // SAFETY: LLVM returns `len` bytes.
        unsafe {
            let start = (self.llvm.GetValueName2)(value, &mut len);
            if len == 0 {
                String::new()
            } else {
                String::from_utf8_lossy(slice::from_raw_parts(start, len)).into()
            }
        }
    }

    /// The rest of the name, and the bytes, of each constant whose name starts with `prefix`.
    pub fn constants(&self, prefix: &str) -> Vec<(String, Vec<u8>)> {
        let read = |global| {
            let (name, mut len) = (self.name(global).strip_prefix(prefix)?.to_owned(), 0);
            // SAFETY: rustc emits a static without pointers or padding as one array of `len` bytes.
            let bytes = unsafe {
                let start = (self.llvm.GetAsString)((self.llvm.GetInitializer)(global), &mut len);
                slice::from_raw_parts(start, len)
            };
            Some((name, bytes.to_vec()))
        };
        let mut constants: Vec<_> = self.globals().into_iter().filter_map(read).collect();
        constants.sort();
        constants
    }

    /// Links textual IR, which takes this module's triple and data layout.
    pub fn link(&mut self, text: String) -> Result<()> {
        let llvm = self.llvm;
        // SAFETY: LLVM returns C strings, and linking consumes the other module.
        unsafe {
            let triple = CStr::from_ptr((llvm.GetTarget)(self.raw)).to_str()?;
            let layout = CStr::from_ptr((llvm.GetDataLayoutStr)(self.raw)).to_str()?;
            let text = format!("target triple = \"{triple}\"\ntarget datalayout = \"{layout}\"\n{text}");
            let other = self.context.parse(text.as_bytes())?;
            llvm.checked(|_| (llvm.LinkModules2)(self.raw, other.raw))
        }
    }

    /// Drops the promise that a loaded pointer is not null, in a module for AMD.
    ///
    /// LLVM keeps that promise as a comparison when it removes the load. On AMD it cannot fold the comparison for the
    /// address of a local, so whatever a closure borrows would stay in scratch memory.
    fn forget_non_null_loads(&mut self) {
        let (llvm, name) = (self.llvm, "nonnull");
        // SAFETY: all values are this module's, and a null node removes the metadata.
        unsafe {
            if !CStr::from_ptr((llvm.GetTarget)(self.raw)).to_bytes().starts_with(b"amdgcn") {
                return;
            }
            let kind = (llvm.GetMDKindIDInContext)(self.context.raw, name.as_ptr(), name.len() as c_uint);
            for function in self.functions() {
                for block in children(function, llvm.GetFirstBasicBlock, llvm.GetNextBasicBlock) {
                    for instruction in children(block, llvm.GetFirstInstruction, llvm.GetNextInstruction) {
                        (llvm.SetMetadata)(instruction, kind, null_mut());
                    }
                }
            }
        }
    }

    /// Makes every function convergent and free of a processor, and all but `entry_points` internal and inlined.
    pub fn inline_all_but(&mut self, entry_points: &[&str]) {
        let llvm = self.llvm;
        // SAFETY: all values are this module's, and the attribute names are LLVM's own.
        unsafe {
            let kind = |name: &str| (llvm.GetEnumAttributeKindForName)(name.as_ptr(), name.len());
            let add = |function, name| {
                let attribute = (llvm.CreateEnumAttribute)(self.context.raw, kind(name), 0);
                (llvm.AddAttributeAtIndex)(function, FUNCTION_ATTRIBUTES, attribute);
            };
            for function in
                self.functions().into_iter().filter(|&function| (llvm.IsDeclaration)(function) == 0)
            {
                add(function, "convergent");
                for key in ["target-cpu", "target-features"] {
                    (llvm.RemoveStringAttributeAtIndex)(
                        function,
                        FUNCTION_ATTRIBUTES,
                        key.as_ptr(),
                        key.len() as c_uint,
                    );
                }
                if !entry_points.contains(&self.name(function).as_str()) {
                    (llvm.SetLinkage)(function, INTERNAL_LINKAGE);
                    (llvm.RemoveEnumAttributeAtIndex)(function, FUNCTION_ATTRIBUTES, kind("noinline"));
                    add(function, "alwaysinline");
                }
                for block in children(function, llvm.GetFirstBasicBlock, llvm.GetNextBasicBlock) {
                    for instruction in children(block, llvm.GetFirstInstruction, llvm.GetNextInstruction) {
                        if !(llvm.IsACallInst)(instruction).is_null() {
                            (llvm.RemoveCallSiteEnumAttribute)(
                                instruction,
                                FUNCTION_ATTRIBUTES,
                                kind("noinline"),
                            );
                        }
                    }
                }
            }
            for global in self.globals() {
                if self.name(global).starts_with("llvm.") {
                    // `llvm.used` would keep the compiler's built-in functions alive.
                    (llvm.DeleteGlobal)(global);
                } else if (llvm.IsDeclaration)(global) == 0 {
                    (llvm.SetLinkage)(global, INTERNAL_LINKAGE);
                }
            }
        }
    }

    pub fn optimise(&mut self, machine: &Machine, passes: &str) -> Result<()> {
        let (llvm, passes) = (self.llvm, CString::new(passes)?);
        self.forget_non_null_loads();
        // SAFETY: the module, the machine and the options are live, and the message is a C string.
        unsafe {
            llvm.checked(|message| (llvm.VerifyModule)(self.raw, RETURN_STATUS, message))?;
            let options = (llvm.CreatePassBuilderOptions)();
            let error = (llvm.RunPasses)(self.raw, passes.as_ptr(), machine.raw, options);
            (llvm.DisposePassBuilderOptions)(options);
            if error.is_null() {
                Ok(())
            } else {
                Err(CStr::from_ptr((llvm.GetErrorMessage)(error)).to_str()?.into())
            }
        }
    }

    /// A function that is called, but neither defined nor an intrinsic.
    pub fn undefined_function(&self) -> Option<String> {
        // SAFETY: the functions are this module's.
        let declared = self.functions().into_iter().filter(|&f| unsafe { (self.llvm.IsDeclaration)(f) } != 0);
        declared.map(|function| self.name(function)).find(|name| !name.starts_with("llvm."))
    }

    /// PTX for NVIDIA, or an object file for AMD.
    pub fn emit(self, machine: &Machine) -> Result<Vec<u8>> {
        let (llvm, mut buffer) = (self.llvm, null_mut());
        // SAFETY: on success the buffer holds the code, and is copied before it is freed.
        unsafe {
            llvm.checked(|message| {
                (llvm.TargetMachineEmitToMemoryBuffer)(
                    machine.raw,
                    self.raw,
                    machine.file_type,
                    message,
                    &mut buffer,
                )
            })?;
            let code =
                slice::from_raw_parts((llvm.GetBufferStart)(buffer), (llvm.GetBufferSize)(buffer)).to_vec();
            (llvm.DisposeMemoryBuffer)(buffer);
            Ok(code)
        }
    }
}
