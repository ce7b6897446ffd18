//! The kernels of bounding volume hierarchies and ray queries.
#![no_std]

pub mod aabb;
pub mod arrays;
pub mod build;
pub mod hit;
pub mod inside;
pub mod instances;
pub mod nearest;
pub mod node;
pub mod ray;
pub mod record;
pub mod search;
pub mod shapes;
pub mod trace;
