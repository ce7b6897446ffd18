//! A kernel's instructions, each decoded when a wave first reaches it.

use std::collections::HashMap;

use any3d_kernel_build::llvm::{Disassembler, Llvm};
use any3d_kernel_build::{Target, Toolchain};

use crate::fault::{Fault, Result, fail, unknown_instruction};
use crate::launch::Kernel;
use crate::memory::{self, Global};
use crate::step::{Context, Flow, Step};
use crate::syntax::Syntax;
use crate::wave::Wave;
use crate::{scalar, vector};

const MAX_INSTRUCTION_BYTES: usize = 20;

/// Prefixes of the waits, hints and cache controls. They do nothing where every access completes at once.
const WITHOUT_EFFECT: [&str; 18] = [
    "s_nop",
    "v_nop",
    "s_waitcnt",
    "s_wait_",
    "s_delay_alu",
    "s_clause",
    "s_setprio",
    "s_set_inst_prefetch_distance",
    "s_prefetch_",
    "s_dcache_",
    "s_icache_inv",
    "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)",
    "buffer_gl0_inv",
    "buffer_gl1_inv",
    "buffer_inv",
    "buffer_wb",
    "global_inv",
    "global_wb",
];

pub(crate) struct Decoder(Disassembler);

// SAFETY: an LLVM disassembler owns its context and is tied to no thread. It is not `Sync`, and neither is this.
#[allow(unsafe_code)]
unsafe impl Send for Decoder {}

impl Decoder {
    pub fn new(target: Target) -> Result<Self> {
        let llvm = Toolchain::find().and_then(|toolchain| Llvm::load(&toolchain));
        llvm.and_then(|llvm| Disassembler::new(llvm, target)).map(Self).map_err(Fault::new)
    }
}

/// `end` is the address after the instruction.
fn decode(text: &str, code: &[u8], end: u64, kernel: &Kernel) -> Result<Step> {
    if let Some((first, second)) = text.split_once(" :: ") {
        return vector::decode_dual([first, second].map(|half| Syntax::new(half, kernel)));
    }
    let mut syntax = Syntax::new(text, kernel);
    let step = match syntax.name.split('_').next() {
        _ if syntax.name.starts_with("s_load_") => memory::decode_scalar_load(&mut syntax),
        _ if syntax.name.contains("permute") || syntax.name == "ds_swizzle_b32" => {
            vector::decode_exchange(&mut syntax, code)
        }
        Some("s") => scalar::decode(&mut syntax, end),
        Some("v") => vector::decode(&mut syntax),
        Some("ds" | "global" | "flat" | "scratch" | "buffer") => memory::decode(&mut syntax),
        _ => Err(unknown_instruction()),
    }?;
    syntax.finish().map(|()| step)
}

struct Instruction {
    step: Step,
    /// The instructions that follow it and that it branches to, once known.
    next: Option<u32>,
    target: Option<u32>,
}

/// What is needed of an instruction only now and then.
struct Listing {
    address: u64,
    end: u64,
    text: String,
}

/// Why a wave's turn ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum State {
    Ready,
    Waiting,
    Ended,
}

pub(crate) struct Program {
    kernel: Kernel,
    instructions: Vec<Instruction>,
    listings: Vec<Listing>,
    by_address: HashMap<u64, u32>,
    /// Each word that was decoded, with its address.
    words: Vec<(u64, [u8; 4])>,
}

impl Program {
    pub fn new(kernel: Kernel) -> Self {
        Self {
            kernel,
            instructions: Vec::new(),
            listings: Vec::new(),
            by_address: HashMap::new(),
            words: Vec::new(),
        }
    }

    /// Whether memory still holds this code. Another kernel may have been loaded in its place.
    pub fn is_current(&self, kernel: &Kernel, global: &mut Global) -> bool {
        self.kernel == *kernel
            && self.words.iter().all(|&(address, word)| global.read(address).is_ok_and(|now| now == word))
    }

    fn place(&self, address: u64, text: &str) -> String {
        format!("`{text}` at offset {:#x}", address.wrapping_sub(self.kernel.entry))
    }

    pub fn describe(&self, instruction: u32) -> String {
        let Listing { address, text, .. } = &self.listings[instruction as usize];
        self.place(*address, text)
    }

    /// The first instruction from `address` on that has an effect.
    #[inline(never)]
    pub fn find(&mut self, mut address: u64, decoder: &Decoder, global: &mut Global) -> Result<u32> {
        loop {
            if let Some(&index) = self.by_address.get(&address) {
                return Ok(index);
            }
            let code = global.read_up_to(address, MAX_INSTRUCTION_BYTES);
            let code = code.map_err(|fault| fault.within("the fetch of an instruction"))?;
            let Some((text, len)) = decoder.0.instruction(&code) else {
                fail!("no instruction is encoded by {}", self.place(address, &format!("{code:02x?}")));
            };
            let (code, end) = (&code[..len], address + len as u64);
            self.words.extend((address..).step_by(4).zip(code.as_chunks().0.iter().copied()));
            if WITHOUT_EFFECT.iter().any(|prefix| text.starts_with(prefix)) {
                address = end;
                continue;
            }
            let step = decode(&text, code, end, &self.kernel);
            let step = step.map_err(|fault| fault.within(self.place(address, &text)))?;
            self.by_address.insert(address, self.instructions.len() as u32);
            self.instructions.push(Instruction { step, next: None, target: None });
            self.listings.push(Listing { address, end, text });
        }
    }

    /// Runs a wave from the instruction `position` until it stops or has had `turn` instructions.
    /// Returns its state and how many it had.
    pub fn run(
        &mut self,
        wave: &mut Wave,
        position: &mut u32,
        turn: u64,
        decoder: &Decoder,
        context: &mut Context,
    ) -> Result<(State, u64)> {
        for done in 0..turn {
            let index = *position as usize;
            let Instruction { ref step, next, target } = self.instructions[index];
            let flow = step(wave, context).map_err(|fault| fault.within(self.describe(*position)))?;
            *position = match (&flow, next, target) {
                (Flow::Next | Flow::Sleep | Flow::Wait, Some(known), _)
                | (Flow::Branch(_), _, Some(known)) => known,
                (Flow::Next | Flow::Sleep | Flow::Wait, None, _) => {
                    let found = self.find(self.listings[index].end, decoder, context.global)?;
                    *self.instructions[index].next.insert(found)
                }
                (Flow::Branch(address) | Flow::Jump(address), ..) => {
                    let found = self.find(*address, decoder, context.global)?;
                    *self.instructions[index].target.insert(found)
                }
                (Flow::End, ..) => return Ok((State::Ended, done + 1)),
            };
            match flow {
                Flow::Sleep => return Ok((State::Ready, done + 1)),
                Flow::Wait => return Ok((State::Waiting, done + 1)),
                _ => {}
            }
        }
        Ok((State::Ready, turn))
    }
}
