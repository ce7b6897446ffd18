//! The LLVM IR that is linked to the kernels: the vendor's shim, and an entry point for each kernel.

use crate::images::Kernel;
use crate::{Target, Vendor};

/// Without these hints AMD takes a compare-and-swap loop for float atomics.
const AMD_ATOMIC_HINTS: &str = ", !amdgpu.no.fine.grained.memory !{}, !amdgpu.ignore.denormal.mode !{}";

pub(crate) fn source(target: Target, kernels: &[Kernel]) -> String {
    let (vendor_part, scope, hints) = match target.vendor() {
        Vendor::Nvidia => (include_str!("../shim/nvptx.ll"), "syncscope(\"device\")", ""),
        Vendor::Amd => (include_str!("../shim/amdgcn.ll"), "syncscope(\"agent\")", AMD_ATOMIC_HINTS),
    };
    let has_redux = target.vendor() == Vendor::Nvidia && target.name != "sm_70";
    // Generic targets need version 6. Version 5 also loads on older runtimes.
    let code_object_version = if target.name.ends_with("generic") { "600" } else { "500" };
    let shim = [include_str!("../shim/common.ll"), vendor_part]
        .concat()
        .replace("$WAVE_WIDTH", &target.wave_width().to_string())
        .replace("$WAVE_SUM", if has_redux { "redux_sum" } else { "butterfly_sum" })
        .replace("$DEVICE_SCOPE", scope)
        .replace("$ATOMIC_HINTS", hints)
        .replace("$CODE_OBJECT_VERSION", code_object_version);
    kernels.iter().fold(shim, |text, kernel| text + &entry_point(target, kernel))
}

fn entry_point(target: Target, kernel: &Kernel) -> String {
    let Kernel { name, argument_bytes, lanes, shared_bytes, .. } = kernel;
    let (header, arguments) = match target.vendor() {
        Vendor::Nvidia => (
            format!(
                "ptx_kernel void @{name}(ptr byval([{argument_bytes} x i8]) align 8 \"nvvm.grid_constant\" %block) \
                 \"nvvm.maxntid\"=\"{lanes}\""
            ),
            "bitcast ptr %block to ptr",
        ),
        Vendor::Amd => (
            format!(
                "protected amdgpu_kernel void @{name}(ptr addrspace(4) byref([{argument_bytes} x i8]) align 8 %block) \
                 \"amdgpu-flat-work-group-size\"=\"{lanes},{lanes}\" \"uniform-work-group-size\"=\"true\""
            ),
            "addrspacecast ptr addrspace(4) %block to ptr",
        ),
    };
    let limit = match (target.vendor(), kernel.registers) {
        (Vendor::Nvidia, registers @ 1..) => format!("\"nvvm.minctasm\"=\"{}\"", 65536 / (lanes * registers)),
        _ => String::new(),
    };
    let shared_bytes = if target.wave_width() == 64 { &kernel.wave64_shared_bytes } else { shared_bytes };
    format!(
        "@shared_{name} = internal addrspace(3) global [{shared_bytes} x i8] undef, align 16\n\
         declare void @body_{name}(ptr, ptr)\n\
         define {header} {limit} {{\n\
           %launch = {arguments}\n\
           call void @body_{name}(ptr %launch, ptr addrspacecast (ptr addrspace(3) @shared_{name} to ptr))\n\
           ret void\n\
         }}\n"
    )
}
