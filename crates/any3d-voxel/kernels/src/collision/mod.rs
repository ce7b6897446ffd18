//! Collisions: a tree of float32 boxes finds candidates, and an exact test in float64 decides.

pub mod bodies;
mod gjk;
pub mod search;
pub mod tree;
