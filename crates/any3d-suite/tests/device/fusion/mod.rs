//! TSDF volumes, against closed forms and a dense grid in float64.

mod limits;
mod rays;
mod scene;
mod surfaces;
mod voxels;
