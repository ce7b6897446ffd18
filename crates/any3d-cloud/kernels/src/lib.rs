//! The kernels of point clouds, and the searches and sums that other domains build on.
#![no_std]

pub mod bounds;
pub mod cluster;
pub mod coordinates;
pub mod eigen;
pub mod farthest;
pub mod gaussian;
pub mod index;
pub mod normals;
pub mod orientation;
pub mod outliers;
pub mod plane;
pub mod search;
pub mod select;
pub mod sums;
pub mod voxel;
