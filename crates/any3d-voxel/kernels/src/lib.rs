//! The kernels of voxel grids, occupancy grids, distance fields and collisions.
#![no_std]

pub mod carve;
pub mod cells;
pub mod collision;
pub mod distance;
pub mod lattice;
pub mod occupancy;
pub mod vector;
