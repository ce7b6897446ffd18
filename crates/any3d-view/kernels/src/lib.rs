//! The kernels of the viewer's renderer.
//!
//! Opaque things leave a depth and a surface in each pixel of a [`canvas`]. Splats and volumes then make a [`veil`]
//! that ends at that depth, and the [`film`] lights the surfaces, puts the veil over them and adds up the samples.
//!
//! A ray is one long in depth, so a distance along it is a depth.
#![no_std]

pub mod canvas;
pub mod film;
pub mod lens;
mod light;
pub mod lines;
pub mod marks;
pub mod mesh;
pub mod paint;
pub mod points;
mod slabs;
pub mod splats;
pub mod survey;
pub mod veil;
pub mod volume;
pub mod voxels;
