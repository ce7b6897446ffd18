//! The kernels of splat training other than rendering, and their per-element mathematics.
#![no_std]

pub mod adam;
pub mod position_noise;
pub mod relocation;
