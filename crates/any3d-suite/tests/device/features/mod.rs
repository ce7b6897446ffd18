//! Descriptors, keypoints and the search in feature space.

mod fpfh;
mod nearest;
pub mod scene;
