//! Images, RGB-D frames and laser scans, with the same results on every device.

mod image;
mod intrinsics;
mod rgbd;

pub use image::{Image, MAX_PIXELS};
pub use intrinsics::Intrinsics;
pub use rgbd::{Color, Rgbd};
