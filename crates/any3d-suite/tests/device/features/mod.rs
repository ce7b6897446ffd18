//! Descriptors, keypoints and the search in feature space, and the sampling, smoothing and segmenting of clouds.

mod farthest;
mod fpfh;
mod gaussian;
mod iss;
mod nearest;
mod orientation;
mod plane;
mod scene;
mod shot;
