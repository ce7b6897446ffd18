//! The tests of any3d-formats, in one binary to save link time.

mod atomic;
mod capture;
mod damaged;
mod image;
mod mesh;
mod nifti;
mod npy;
mod nrrd;
mod raw;
mod real_data;
mod support;
mod volume;
mod vti;
