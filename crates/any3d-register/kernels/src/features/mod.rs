//! Descriptors of the shape around each point, and the search among them.

pub mod fpfh;
pub mod nearest;
pub mod pairs;
