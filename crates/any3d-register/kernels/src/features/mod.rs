//! Descriptors of the shape around each point, and the search among them.

pub mod fpfh;
pub mod iss;
pub mod nearest;
pub mod pairs;
pub mod shot;
