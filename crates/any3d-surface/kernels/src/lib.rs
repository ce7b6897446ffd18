//! The kernels of marching cubes and of grid sampling.
#![no_std]

mod affine;
pub mod cubes;
mod samples;
pub mod sampling;

pub use affine::Affine;
pub use samples::{SampleType, Samples};
