//! The C interface of the LLVM that comes with rustc, loaded at run time.
#![allow(unsafe_code)]

mod api;
mod disassembler;
mod module;

pub use api::Llvm;
pub use disassembler::Disassembler;
pub(crate) use module::{Context, Machine};
