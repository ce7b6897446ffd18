//! The kernels of the primitives, and the building blocks that other group kernels share.
#![no_std]

pub mod compact;
mod counter;
mod expand;
mod group_scan;
pub mod reduce;
pub mod scan;
pub mod sort;

pub use compact::set_bits;
pub use counter::Counter;
pub use expand::{Expansion, Sink, WorkList};
pub use group_scan::{GroupScan, GroupSum, Scanned};
