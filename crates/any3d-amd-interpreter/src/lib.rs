//! Runs AMD machine code on the CPU, so that tests execute the very code objects that ship.
//!
//! An [`Interpreter`] takes an AQL dispatch packet, sets up each wave from the kernel descriptor, and runs the grid.
//! rustc's LLVM disassembles an instruction when it is first reached, and its meaning follows the pseudocode of AMD's
//! ISA guides. Nothing here has been compared with a real card.
//!
//! | Targets | Lanes a wave | Scratch memory |
//! |---|---|---|
//! | gfx90a | 64 | Through a buffer descriptor |
//! | gfx942 | 64 | `scratch_*` |
//! | gfx1100, gfx1101, gfx1201 | 32, or 64 as in the runtime's own kernels | `scratch_*` |
//!
//! # What is modelled
//!
//! - Scalar and vector arithmetic on integers, `f16`, `f32` and `f64`, with EXEC, VCC and SCC.
//! - Dual issue, packed math, 16-bit halves, SDWA, DPP, input and output modifiers, and clamping.
//! - Lane reads, writes, permutations and swizzles.
//! - Global, flat, scalar, raw buffer, scratch and LDS accesses, and atomics on all but buffers and scalars.
//! - Barriers, calls, preloaded arguments, and grids of three dimensions with partial groups.
//!
//! Several groups are resident at once. Their waves take turns of very different lengths, in a seeded order.
//!
//! # What is a fault
//!
//! - An access outside an allocation, the group's LDS or the lane's scratch memory, and a misaligned atomic.
//! - Two waves that touch the same LDS, one of them changing it, with no barrier between. Atomics may meet atomics,
//!   but an atomic load or store is a plain one in machine code, and counts as such.
//! - A barrier that some wave of the group ends without reaching.
//! - A wave that never ends: 2^26 instructions or 2^24 lanes' atomics change no memory, or no wave ends in 2^30
//!   instructions.
//! - `s_trap`, a vector register that the descriptor does not grant, and any unknown instruction or modifier.
//!
//! Registers, LDS and scratch memory start as [`POISON`].
//!
//! # What is not modelled
//!
//! - Time, caches and hazards. Every access completes at once, so a missing wait or fence does not show.
//! - The error of approximate instructions. `v_rcp`, `v_sqrt`, `v_exp` and their like flush `f32` denormals as a card
//!   does, but are otherwise as exact as the host's library. The payload of a NaN is the host's too.
//! - Rounding other than to nearest, flushing of `f16` and `f64` denormals, and changes to the mode register.
//! - Images, typed and indexed buffers, matrix and dot products, GDS, messages and the trap handler.
//! - Races on global memory, and those on LDS between a whole word and a part of it.
//!
//! On x86-64 the host needs AVX2 and FMA.

mod fault;
mod launch;
mod memory;
mod operand;
mod program;
mod scalar;
mod scheduler;
mod step;
mod syntax;
mod target;
mod vector;
mod wave;

use std::collections::HashMap;
use std::ops::Range;

pub use fault::Fault;
use launch::Launch;
use memory::Global;
use program::{Decoder, Program};
use scheduler::Scheduler;
use target::Family;

/// What each word of the registers, LDS and scratch memory holds at first: a NaN, and far too large for an index.
pub const POISON: u32 = 0xffde_adbe;

/// The memory that a kernel may touch.
pub trait AddressSpace: Sync {
    /// The allocation that holds this address, if any. Device addresses are host addresses.
    fn allocation(&self, address: u64) -> Option<Range<u64>>;
}

/// One virtual GPU's processor. It keeps the kernels that it has decoded.
pub struct Interpreter {
    family: Family,
    decoder: Decoder,
    /// By the address of the kernel descriptor.
    programs: HashMap<u64, Program>,
    scheduler: Scheduler,
}

impl Interpreter {
    /// Prepares to run `target`'s code, in an order that `seed` decides.
    pub fn new(target: &str, seed: u64) -> Result<Self, Fault> {
        step::check_host()?;
        let (target, family) = target::find(target)?;
        Ok(Self {
            family,
            decoder: Decoder::new(target)?,
            programs: HashMap::new(),
            scheduler: Scheduler::new(seed),
        })
    }

    /// Runs the 64-byte AQL kernel dispatch packet at this address to completion.
    ///
    /// # Safety
    /// The packet must be readable. Each allocation of `memory` that the kernel touches must stay mapped during the
    /// call, with no Rust reference to it in use, and be writable if the kernel writes it.
    #[allow(unsafe_code)]
    pub unsafe fn dispatch(&mut self, packet: u64, memory: &dyn AddressSpace) -> Result<(), Fault> {
        // SAFETY: the caller promises both.
        let (bytes, mut global) = unsafe { ((packet as *const [u8; 64]).read(), Global::new(memory)) };
        let launch = Launch::read(self.family, packet, &bytes, &mut global)?;
        let cached = self.programs.remove(&launch.descriptor_address);
        let mut program = cached
            .filter(|program| program.is_current(&launch.kernel, &mut global))
            .unwrap_or_else(|| Program::new(launch.kernel));
        let result = self.scheduler.run(&launch, &mut program, &self.decoder, &mut global);
        self.programs.insert(launch.descriptor_address, program);
        result
    }

    /// How many instructions all waves have run so far. Waits and hints do not count.
    pub fn instructions(&self) -> u64 {
        self.scheduler.instructions
    }
}
