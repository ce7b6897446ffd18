//! Compiles LLVM IR, inline assembly included, with rustc's LLVM.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::null_mut;
use std::sync::LazyLock;

use any3d_kernel_build::Toolchain;
use any3d_kernel_build::llvm::Llvm;
use libloading::Library;
use object::{Object, ObjectSection};

type Ref = *mut c_void;

/// Calls a function of LLVM's C interface, whose type the arguments spell out.
macro_rules! call {
    ($library:expr, $name:literal($($argument:expr => $kind:ty),*) -> $result:ty) => {
        $library.get::<unsafe extern "C" fn($($kind),*) -> $result>($name).unwrap()($($argument),*)
    };
}

static LLVM: LazyLock<Library> = LazyLock::new(|| {
    let toolchain = Toolchain::find().unwrap();
    Llvm::load(&toolchain).unwrap();
    // SAFETY: the library is loaded already, and the function takes and returns nothing.
    unsafe {
        let library = Library::new(toolchain.llvm_library().unwrap()).unwrap();
        call!(library, "LLVMInitializeAMDGPUAsmParser"() -> ());
        library
    }
});

fn object_file(target: &str, source: &str) -> Vec<u8> {
    let (triple, cpu, empty) = (c"amdgcn-amd-amdhsa".as_ptr(), CString::new(target).unwrap(), c"".as_ptr());
    let (mut module, mut back_end, mut output, mut message) =
        (null_mut(), null_mut(), null_mut(), null_mut());
    let (optimised, position_independent, default_model, object) = (2, 2, 0, 1);
    type Text = *const c_char;
    type Message = *mut *mut c_char;
    // SAFETY: the types are those of the llvm-c headers, and each reference is used only until it is disposed of.
    unsafe {
        let context = call!(LLVM, "LLVMContextCreate"() -> Ref);
        let input = call!(LLVM, "LLVMCreateMemoryBufferWithMemoryRangeCopy"(
            source.as_ptr() => *const u8, source.len() => usize, empty => Text) -> Ref);
        let failed = call!(LLVM, "LLVMParseIRInContext"(
            context => Ref, input => Ref, &mut module => *mut Ref, &mut message => Message) -> i32);
        assert_eq!(failed, 0, "{}", CStr::from_ptr(message).to_string_lossy());
        call!(LLVM, "LLVMGetTargetFromTriple"(
            triple => Text, &mut back_end => *mut Ref, &mut message => Message) -> i32);
        let machine = call!(LLVM, "LLVMCreateTargetMachine"(
            back_end => Ref, triple => Text, cpu.as_ptr() => Text, empty => Text,
            optimised => i32, position_independent => i32, default_model => i32) -> Ref);
        let failed = call!(LLVM, "LLVMTargetMachineEmitToMemoryBuffer"(
            machine => Ref, module => Ref, object => i32, &mut message => Message, &mut output => *mut Ref) -> i32);
        assert_eq!(failed, 0, "{}", CStr::from_ptr(message).to_string_lossy());
        let start = call!(LLVM, "LLVMGetBufferStart"(output => Ref) -> *const u8);
        let len = call!(LLVM, "LLVMGetBufferSize"(output => Ref) -> usize);
        let bytes = std::slice::from_raw_parts(start, len).to_vec();
        call!(LLVM, "LLVMDisposeMemoryBuffer"(output => Ref) -> ());
        call!(LLVM, "LLVMDisposeTargetMachine"(machine => Ref) -> ());
        call!(LLVM, "LLVMContextDispose"(context => Ref) -> ());
        bytes
    }
}

/// The descriptor and then the code of a kernel with this body.
///
/// The body has the buffer `%data`, its lane's `%x`, its `%group`, the word `%own` at `%x`, and 256 words `@shared`.
pub fn compile(target: &str, body: &str) -> Vec<u8> {
    // On gfx942 this asks for the argument to be preloaded.
    let preloaded = if target == "gfx942" { "inreg" } else { "" };
    let source = format!(
        r#"target triple = "amdgcn-amd-amdhsa"
        @shared = internal addrspace(3) global [256 x i32] poison
        define amdgpu_kernel void @kernel(ptr addrspace(1) {preloaded} %data) "uniform-work-group-size"="false" {{
        entry:
            %x = call i32 @llvm.amdgcn.workitem.id.x()
            %group = call i32 @llvm.amdgcn.workgroup.id.x()
            %own = getelementptr i32, ptr addrspace(1) %data, i32 %x
            {body}
            ret void
        }}"#
    );
    let bytes = object_file(target, &source);
    let file = object::File::parse(&bytes[..]).unwrap();
    let [descriptor, code] =
        [".rodata", ".text"].map(|name| file.section_by_name(name).unwrap().data().unwrap());
    let mut image = [&descriptor[..64], code].concat();
    // A linker would fill in the distance to the code.
    image[16..24].copy_from_slice(&64_u64.to_le_bytes());
    image
}
