//! A decoded instruction is a closure, compiled for the host's vector unit.
#![allow(unsafe_code)]

use crate::fault::Result;
use crate::memory::{Global, Lds};
use crate::vector::{Inputs, Outputs, Workspace};
use crate::wave::Wave;

/// What a wave does after an instruction.
pub(crate) enum Flow {
    Next,
    /// Goes to an address that is the same each time.
    Branch(u64),
    /// Goes to an address from a register.
    Jump(u64),
    Sleep,
    /// Waits until every wave of the group has arrived at as many barriers.
    Wait,
    End,
}

/// What a wave shares with others.
pub(crate) struct Context<'a, 'memory> {
    pub global: &'a mut Global<'memory>,
    pub lds: &'a mut Lds,
    pub workspace: &'a mut Workspace,
    /// Whether global memory or LDS took a new value, which another wave may be waiting for.
    pub changed_memory: bool,
    /// How many lanes ran an atomic that changed nothing.
    pub idle_atomics: u64,
}

pub(crate) type Step = Box<dyn Fn(&mut Wave, &mut Context) -> Result<Flow> + Send>;
/// Computes a row of lanes.
pub(crate) type RowFunction = Box<dyn Fn(&Inputs, &mut Outputs) + Send>;

/// An interpreter exists only after this check, and nothing is decoded without one.
pub(crate) fn check_host() -> Result<()> {
    #[cfg(target_arch = "x86_64")]
    if !(is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")) {
        crate::fault::fail!("the AMD interpreter needs a processor with AVX2 and FMA");
    }
    Ok(())
}

/// Boxes an instruction. What `run` inlines is vectorised.
pub(crate) fn step(run: impl Fn(&mut Wave, &mut Context) -> Result<Flow> + Send + 'static) -> Step {
    // A closure inherits the features of the function that it is written in.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma"))]
    unsafe fn boxed(run: impl Fn(&mut Wave, &mut Context) -> Result<Flow> + Send + 'static) -> Step {
        Box::new(move |wave, context| run(wave, context))
    }
    // SAFETY: `check_host` has found the features.
    unsafe { boxed(run) }
}

/// Boxes an instruction that touches only registers and cannot fail.
pub(crate) fn register_step(run: impl Fn(&mut Wave) + Send + 'static) -> Step {
    Box::new(move |wave, _| {
        run(wave);
        Ok(Flow::Next)
    })
}

/// Boxes a loop over a row. What `run` inlines is vectorised.
pub(crate) fn row_function(run: impl Fn(&Inputs, &mut Outputs) + Send + 'static) -> RowFunction {
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma"))]
    unsafe fn boxed(run: impl Fn(&Inputs, &mut Outputs) + Send + 'static) -> RowFunction {
        Box::new(move |inputs, outputs| run(inputs, outputs))
    }
    // SAFETY: `check_host` has found the features.
    unsafe { boxed(run) }
}
