//! Simple shapes, as float32 meshes that are wound outward. Sizes and places are those of cupoch and Open3D.
//!
//! A `resolution` is the number of segments around, and a `split` the number along.

mod draft;
mod polyhedra;
mod rings;
mod round;

pub use draft::MAX_VERTICES;
pub use polyhedra::{cuboid, icosahedron, octahedron, tetrahedron};
pub use rings::{moebius, torus};
pub use round::{arrow, capsule, cone, coordinate_frame, cylinder, half_sphere, sphere, tube};
