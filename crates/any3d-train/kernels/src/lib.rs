//! The kernels of splat training other than rendering, and their per-element mathematics.
#![no_std]

pub mod adam;
pub mod bilateral;
pub mod position_noise;
pub mod refine;
pub mod relocation;
pub mod ssim;
pub mod step;
pub mod table;
pub mod total;
