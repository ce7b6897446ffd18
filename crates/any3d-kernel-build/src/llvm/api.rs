//! The functions of LLVM's C interface that any3d calls.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

use libloading::Library;

use crate::{Result, Toolchain};

/// Any of LLVM's opaque references.
pub(super) type Ref = *mut c_void;
pub(super) type Message = *mut c_char;

/// An array that a loop walks stays in registers only if the loop unrolls, which is worth more code than on a CPU.
const OPTIONS: [&CStr; 2] = [c"any3d", c"-unroll-threshold-aggressive=1200"];

macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        /// A loaded LLVM, with its NVPTX and AMDGPU back ends ready.
        #[allow(non_snake_case)]
        pub struct Llvm {
            $(pub(super) $name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl Llvm {
            fn bind(library: &'static Library) -> Result<Self> {
                Ok(Self {$(
                    // SAFETY: the type is the function's in the llvm-c headers, and the library is never unloaded.
                    $name: *unsafe { library.get(concat!("LLVM", stringify!($name))) }?,
                )*})
            }
        }
    };
}

functions! {
    ParseCommandLineOptions(c_int, *const *const c_char, *const c_char);
    ContextCreate() -> Ref;
    ContextDispose(Ref);
    CreateMemoryBufferWithMemoryRangeCopy(*const u8, usize, *const c_char) -> Ref;
    GetBufferStart(Ref) -> *const u8;
    GetBufferSize(Ref) -> usize;
    DisposeMemoryBuffer(Ref);
    DisposeMessage(Message);
    ParseIRInContext(Ref, Ref, *mut Ref, *mut Message) -> c_int;
    GetTarget(Ref) -> *const c_char;
    GetDataLayoutStr(Ref) -> *const c_char;
    LinkModules2(Ref, Ref) -> c_int;
    VerifyModule(Ref, c_int, *mut Message) -> c_int;
    GetFirstFunction(Ref) -> Ref;
    GetNextFunction(Ref) -> Ref;
    GetFirstGlobal(Ref) -> Ref;
    GetNextGlobal(Ref) -> Ref;
    GetFirstBasicBlock(Ref) -> Ref;
    GetNextBasicBlock(Ref) -> Ref;
    GetFirstInstruction(Ref) -> Ref;
    GetNextInstruction(Ref) -> Ref;
    IsACallInst(Ref) -> Ref;
    GetMDKindIDInContext(Ref, *const u8, c_uint) -> c_uint;
    SetMetadata(Ref, c_uint, Ref);
    GetValueName2(Ref, *mut usize) -> *const u8;
    GetInitializer(Ref) -> Ref;
    GetAsString(Ref, *mut usize) -> *const u8;
    IsDeclaration(Ref) -> c_int;
    SetLinkage(Ref, c_int);
    DeleteGlobal(Ref);
    GetEnumAttributeKindForName(*const u8, usize) -> c_uint;
    CreateEnumAttribute(Ref, c_uint, u64) -> Ref;
    AddAttributeAtIndex(Ref, c_uint, Ref);
    RemoveEnumAttributeAtIndex(Ref, c_uint, c_uint);
    RemoveStringAttributeAtIndex(Ref, c_uint, *const u8, c_uint);
    RemoveCallSiteEnumAttribute(Ref, c_uint, c_uint);
    GetTargetFromTriple(*const c_char, *mut Ref, *mut Message) -> c_int;
    CreateTargetMachine(Ref, *const c_char, *const c_char, *const c_char, c_int, c_int, c_int) -> Ref;
    DisposeTargetMachine(Ref);
    CreatePassBuilderOptions() -> Ref;
    DisposePassBuilderOptions(Ref);
    RunPasses(Ref, *const c_char, Ref, Ref) -> Ref;
    GetErrorMessage(Ref) -> Message;
    TargetMachineEmitToMemoryBuffer(Ref, Ref, c_int, *mut Message, *mut Ref) -> c_int;
    CreateDisasmCPUFeatures(*const c_char, *const c_char, *const c_char, Ref, c_int, Ref, Ref) -> Ref;
    DisasmInstruction(Ref, *const u8, u64, u64, *mut c_char, usize) -> usize;
    DisasmDispose(Ref);
}

impl Llvm {
    /// Loads the toolchain's LLVM, once for the process.
    pub fn load(toolchain: &Toolchain) -> Result<&'static Self> {
        static LLVM: OnceLock<Result<Llvm>> = OnceLock::new();
        let loaded = LLVM.get_or_init(|| {
            // SAFETY: LLVM's initialisers only register options.
            let library = Box::leak(Box::new(unsafe { Library::new(toolchain.llvm_library()?) }?));
            let parts = ["TargetInfo", "Target", "TargetMC", "AsmPrinter"];
            let both = parts.iter().flat_map(|part| [format!("NVPTX{part}"), format!("AMDGPU{part}")]);
            for part in both.chain(["AMDGPUDisassembler".to_owned()]) {
                // SAFETY: these functions take nothing and return nothing.
                unsafe { library.get::<unsafe extern "C" fn()>(format!("LLVMInitialize{part}"))?() };
            }
            let llvm = Self::bind(library)?;
            // SAFETY: the options are C strings, and nothing else uses LLVM yet.
            unsafe {
                (llvm.ParseCommandLineOptions)(
                    OPTIONS.len() as c_int,
                    OPTIONS.map(CStr::as_ptr).as_ptr(),
                    c"".as_ptr(),
                )
            };
            Ok(llvm)
        });
        loaded.as_ref().map_err(|error| format!("cannot load rustc's LLVM: {error:?}").into())
    }

    /// Calls a function that returns nonzero and leaves a message when it fails.
    ///
    /// # Safety
    /// `call` leaves null, or a message that LLVM allocated.
    pub(super) unsafe fn checked(&self, call: impl FnOnce(*mut Message) -> c_int) -> Result<()> {
        let mut message = std::ptr::null_mut();
        let failed = call(&mut message) != 0;
        let mut text = String::from("LLVM failed");
        if !message.is_null() {
            // SAFETY: the message is LLVM's, and is not used again.
            unsafe {
                text = CStr::from_ptr(message).to_string_lossy().into_owned();
                (self.DisposeMessage)(message);
            }
        }
        if failed { Err(text.into()) } else { Ok(()) }
    }
}
