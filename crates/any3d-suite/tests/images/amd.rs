//! AMD's code objects: what their metadata declares, and what their instructions are.

use any3d::runtime::{Image, Signature};
use any3d_kernel_build::llvm::{Disassembler, Llvm};
use any3d_kernel_build::{Target, Toolchain};
use object::read::elf::{ElfFile64, SectionHeader};
use object::{Endianness, Object, ObjectSection, ObjectSymbol, SymbolKind};
use rmpv::Value;

use crate::images;

/// LLVM may still declare the few bytes of scratch a lane that it set aside for spills and did not need.
const UNUSED_SCRATCH: u64 = 64;
/// The kernels whose arithmetic does not fit four waves on every target. They may have the registers of three.
const THREE_WAVE_KERNELS: &[&str] = &[
    "bilateral_pixel_gradients",
    "blend_ellipsoids_wide",
    "cross_cells",
    "find_limits",
    "mean_distances",
    "project_ewa_backward",
    "render_kernels_scatter",
    "trace_all",
    "update_along_rays",
    "update_ewa",
    "update_surfel",
];
/// The ends of the names of the kernels that compare and swap on purpose.
const SWAPPING_KERNELS: &[&str] = &["atomics", "join_neighbors", "claim_blocks", "register_blocks"];
/// The ends of the names of the kernels that add floats atomically.
const FLOAT_ATOMIC_KERNELS: &[&str] = &[
    "atomics",
    "bilateral_grid_gradients",
    "cubes_backward",
    "sample_value_gradients",
    "blend_ellipses_backward",
    "blend_ellipses_rgb_backward",
    "blend_ellipses_wide_backward",
    "blend_ellipsoids_backward",
    "blend_ellipsoids_central_backward",
    "blend_ellipsoids_wide_backward",
    "blend_surfels_backward",
    "blend_surfels_wide_backward",
    "ellipsoids_backward",
    "harmonics_backward",
    "project_ewa_backward",
    "project_surfel_backward",
];

struct Kernel {
    name: &'static str,
    target: &'static str,
    signature: Signature,
    metadata: Value,
    instructions: Vec<String>,
}

impl Kernel {
    fn number(&self, key: &str) -> u64 {
        self.metadata[key].as_u64().unwrap_or_else(|| panic!("{self} has no {key}"))
    }

    /// 128 leave room for four waves of 64 on a SIMD of an Instinct card. A kernel may have more if its LDS admits
    /// so few waves that they all still fit.
    fn register_budget(&self) -> u64 {
        let (registers, simds) = if self.number(".wavefront_size") == 64 { (512, 4) } else { (1024, 2) };
        let groups = (64 << 10) / self.number(".group_segment_fixed_size").max(1);
        let waves = groups * self.signature.lanes / self.number(".wavefront_size");
        let least = if THREE_WAVE_KERNELS.iter().any(|name| self.name.ends_with(name)) { 168 } else { 128 };
        (registers / waves.div_ceil(simds)).clamp(least, 256)
    }

    fn uses(&self, part: &str) -> bool {
        self.instructions.iter().any(|text| text.split(' ').next().unwrap().contains(part))
    }
}

impl std::fmt::Display for Kernel {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} on {}", self.name, self.target)
    }
}

fn metadata(file: &ElfFile64<Endianness>) -> Value {
    let section = file.section_by_name(".note").unwrap();
    let mut notes = section.elf_section_header().notes(file.endian(), file.data()).unwrap().unwrap();
    rmpv::decode::read_value(&mut notes.next().unwrap().unwrap().desc()).unwrap()
}

fn kernels_of(image: &'static Image) -> Vec<Kernel> {
    let (code, target) = (image.code().unwrap(), image.target());
    let file = ElfFile64::<Endianness>::parse(&code[..]).unwrap();
    // The ELF ABI version is that of the code object, less two.
    assert_eq!(code[8] + 2, if target.ends_with("generic") { 6 } else { 5 }, "{target}");
    let metadata = metadata(&file);
    assert_eq!(metadata["amdhsa.target"].as_str().unwrap(), format!("amdgcn-amd-amdhsa--{target}"));
    let functions: Vec<_> = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text).collect();
    assert_eq!(functions.len(), image.kernels().len(), "a function was not inlined on {target}");
    assert_eq!(file.dynamic_symbols().filter(|symbol| symbol.is_undefined()).count(), 0, "{target}");

    let llvm = Llvm::load(&Toolchain::find().unwrap()).unwrap();
    let disassembler = Disassembler::new(llvm, Target::parse_list(target).unwrap()[0]).unwrap();
    let text = file.section_by_name(".text").unwrap();
    let describe = |&(name, signature): &(&'static str, Signature)| {
        let symbol = functions.iter().find(|symbol| symbol.name() == Ok(name)).unwrap();
        let mut rest = text.data_range(symbol.address(), symbol.size()).unwrap().unwrap();
        let mut instructions = Vec::new();
        while !rest.is_empty() {
            let (instruction, len) =
                disassembler.instruction(rest).unwrap_or_else(|| panic!("{name} on {target}"));
            instructions.push(instruction);
            rest = &rest[len..];
        }
        let all = metadata["amdhsa.kernels"].as_array().unwrap();
        let metadata = all.iter().find(|kernel| kernel[".name"].as_str() == Some(name)).unwrap().clone();
        Kernel { name, target, signature, metadata, instructions }
    };
    image.kernels().iter().map(describe).collect()
}

fn kernels() -> impl Iterator<Item = Kernel> {
    images("gfx").into_iter().flat_map(kernels_of)
}

#[test]
fn each_kernel_declares_what_the_host_expects() {
    for kernel in kernels() {
        assert_eq!(
            kernel.number(".wavefront_size"),
            if kernel.target.starts_with("gfx9") { 64 } else { 32 },
            "{kernel}"
        );
        assert_eq!(kernel.number(".max_flat_workgroup_size"), kernel.signature.lanes, "{kernel}");
        assert_eq!(kernel.number(".kernarg_segment_size"), kernel.signature.argument_bytes, "{kernel}");
        assert_eq!(kernel.metadata[".args"][0][".value_kind"].as_str(), Some("by_value"), "{kernel}");
        // The compiler may drop shared memory that is never read, but takes no more than was declared.
        assert!(kernel.number(".group_segment_fixed_size") <= kernel.signature.shared_bytes, "{kernel}");
    }
}

/// Fails with every kernel that has a fault, so that one build shows them all.
fn assert_none(fault: impl Fn(&Kernel) -> Option<String>) {
    let faults: Vec<_> =
        kernels().filter_map(|kernel| Some(format!("{kernel} {}", fault(&kernel)?))).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn registers_are_within_budget() {
    assert_none(|kernel| {
        let registers = kernel.number(".vgpr_count");
        println!("{kernel}: {registers} vector registers, {} instructions", kernel.instructions.len());
        (registers > kernel.register_budget()).then(|| format!("takes {registers} registers"))
    });
}

#[test]
fn no_kernel_uses_scratch() {
    assert_none(|kernel| {
        let scratch = kernel.number(".private_segment_fixed_size");
        let is_used = scratch > UNUSED_SCRATCH
            || ["scratch_", "buffer_load", "buffer_store"].iter().any(|part| kernel.uses(part))
            || kernel.number(".vgpr_spill_count") > 0
            || kernel.metadata[".uses_dynamic_stack"].as_bool() != Some(false);
        is_used.then(|| format!("uses {scratch} bytes of scratch"))
    });
}

#[test]
fn no_call_and_no_generic_memory_access_is_left() {
    assert_none(|kernel| {
        let part = ["s_swappc", "s_setpc", "s_call", "flat_"].into_iter().find(|part| kernel.uses(part))?;
        Some(format!("has {part}"))
    });
}

#[test]
fn float_atomics_are_native_where_the_target_has_them() {
    assert_none(|kernel| {
        let is_among = |names: &[&str]| names.iter().any(|name| kernel.name.ends_with(name));
        let (adds_floats, is_native) = (is_among(FLOAT_ATOMIC_KERNELS), !kernel.target.starts_with("gfx10"));
        let expected = [
            ("global_atomic_add_f32", adds_floats && is_native),
            ("atomic_cmpswap", is_among(SWAPPING_KERNELS) || adds_floats && !is_native),
        ];
        let (part, is_wanted) =
            expected.into_iter().find(|&(part, is_wanted)| kernel.uses(part) != is_wanted)?;
        Some(format!("{} {part}", if is_wanted { "lacks" } else { "has" }))
    });
}

/// Leaves each kernel's disassembly in `target/tmp/amd/TARGET/`, to read when tuning.
#[test]
fn every_instruction_decodes() {
    for kernel in kernels() {
        let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("amd").join(kernel.target);
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join(format!("{}.s", kernel.name)), kernel.instructions.join("\n")).unwrap();
        assert!(kernel.uses("s_endpgm"), "{kernel}");
    }
}
