//! The kernels of triangle meshes and line sets.
#![no_std]

pub mod duplicates;
pub mod edges;
pub mod faces;
pub mod lines;
pub mod renumber;
pub mod runs;
pub mod sample;
pub mod smooth;
