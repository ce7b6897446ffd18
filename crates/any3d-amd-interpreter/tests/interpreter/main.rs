//! Kernels that LLVM compiles or assembles on the spot, checked against what Rust computes.

mod arithmetic;
mod compiler;
mod faults;
mod instructions;
mod kernels;
mod machine;

const TARGETS: [&str; 5] = ["gfx90a", "gfx942", "gfx1100", "gfx1101", "gfx1201"];
const CDNA: [&str; 2] = ["gfx90a", "gfx942"];
const RDNA: [&str; 2] = ["gfx1100", "gfx1201"];

fn wave_width(target: &str) -> u32 {
    if CDNA.contains(&target) { 64 } else { 32 }
}
