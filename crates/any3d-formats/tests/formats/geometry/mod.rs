//! Clouds, meshes and line sets.

mod round_trips;
mod support;
