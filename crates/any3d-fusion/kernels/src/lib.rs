//! The kernels of TSDF fusion.
//!
//! They measure in voxels, and a voxel's centre lies at its index.
#![no_std]

pub mod blocks;
pub mod camera;
mod cell;
pub mod directory;
pub mod extract;
pub mod integrate;
pub mod prepare;
pub mod ray_cast;
pub mod read;
pub mod select;
