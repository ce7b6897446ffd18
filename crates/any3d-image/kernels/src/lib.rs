//! The kernels of images, RGB-D frames and laser scans.
#![no_std]

pub mod convert;
pub mod depth;
pub mod filter;
pub mod laser;
pub mod project;
pub mod resample;
pub mod samples;
