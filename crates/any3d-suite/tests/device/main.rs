//! The tests that every device must pass.

mod cloud;
mod cubes;
mod cubes_geometry;
mod cubes_scans;
mod features;
mod fusion;
mod global;
mod gradients;
mod icp;
mod mesh;
mod meshes;
mod primitives;
mod robot;
mod runtime;
mod sampling;
mod selftest;
mod simulator;
mod sort;
mod splat;
mod stereo;
mod train_bilateral;
mod train_ssim;
mod train_updates;
mod trainer;
mod vocabulary;
mod voxel;
