//! The kernels of graphs and their shortest paths.
#![no_std]

pub mod connect;
pub mod edges;
pub mod relax;
pub mod tree;
pub mod weights;
