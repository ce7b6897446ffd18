//! The tests of any3d-formats, in one binary to save link time.

mod atomic;
mod capture;
mod damaged;
mod field;
mod geometry;
mod image;
mod image_exchange;
mod mesh;
mod nifti;
mod npy;
mod nrrd;
mod raw;
mod real_data;
mod sequence;
mod splat_bytes;
mod splat_real_data;
mod splat_round_trips;
mod splat_sog;
mod splat_spz;
mod splat_support;
mod support;
mod volume;
mod voxels;
mod vti;
