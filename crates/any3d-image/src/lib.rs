//! Images, RGB-D frames and laser scans, with the same results on every device.
//!
//! ```
//! use any3d_image::{DepthEncoding, Image, Intrinsics, Projection, Rgbd};
//! use any3d_runtime::Device;
//!
//! let device = Device::open("cpu")?;
//! let millimetres = Image::upload(&device, &[2000_u16, 0, 0, 1000], 2, 2, 1)?;
//! let frame = Rgbd::new(millimetres.to_depth(DepthEncoding::REDWOOD)?, None)?;
//! let camera = Intrinsics { width: 2, height: 2, fx: 1.0, fy: 1.0, cx: 0.5, cy: 0.5 };
//! let cloud = frame.to_cloud(&camera, Projection::default())?;
//! assert_eq!(cloud.download()?, [[-1.0, -1.0, 2.0], [0.5, 0.5, 1.0]]);
//! # Ok::<(), any3d_runtime::Error>(())
//! ```

mod any_image;
mod convert;
mod depth;
mod filter;
mod image;
mod intrinsics;
mod laser;
mod project;
mod resample;
mod rgbd;
mod sample;

pub use any_image::AnyImage;
pub use convert::Weights;
pub use depth::DepthEncoding;
pub use filter::{Bilateral, Filter};
pub use image::{Image, MAX_PIXELS};
pub use intrinsics::Intrinsics;
pub use laser::{LaserScans, Scan, ShadowFilter, Slicing};
pub use project::Projection;
pub use rgbd::{Color, Rgbd};
pub use sample::Sample;

/// The GPU images of this crate's kernels.
pub static KERNELS: any3d_runtime::Kernels = any3d_runtime::include_kernels!();
