//! Marching cubes on words of sign bits.
//!
//! [`Classify`] reads the volume once and keeps one bit a sample. From there on a lane handles 32 neighbouring
//! points of a row at a time, with bitwise logic: [`Count`] finds how many vertices and triangles each word
//! makes, [`Index`] numbers them and lists the words that make any, and [`Emit`] writes the mesh from that list.
//!
//! A vertex belongs to the lower end of its edge. Vertices are ordered by that point and then by axis,
//! and triangles by cell.

mod align_rows;
mod backward;
pub mod case_table;
mod classify;
mod count;
mod emit;
mod field;
mod index;
mod lattice;
mod normals;
mod word;

pub use align_rows::AlignRows;
pub use backward::Backward;
pub use classify::Classify;
pub use count::{Count, TILE_WORDS};
pub use emit::Emit;
pub use field::Field;
pub use index::Index;
pub use lattice::Lattice;
pub use normals::Normals;
pub use word::Signs;
