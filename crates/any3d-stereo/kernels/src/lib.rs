//! The kernels of semi-global matching.
#![no_std]

pub mod aggregate;
pub mod census;
pub mod choose;
pub mod cost;
pub mod volume;
