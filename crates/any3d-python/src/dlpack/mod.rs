//! DLPack, through which arrays pass between libraries without a copy.
#![allow(unsafe_code)]

mod abi;
mod export;
mod import;

pub use abi::{DataType, Location};
pub use export::capsule;
pub use import::Tensor;
