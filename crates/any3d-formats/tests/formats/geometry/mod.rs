//! Clouds, meshes and line sets.

mod damaged;
mod las;
mod losses;
mod meshes;
mod pcd;
mod peers;
mod real_data;
mod ros;
mod round_trips;
mod support;
mod text;
