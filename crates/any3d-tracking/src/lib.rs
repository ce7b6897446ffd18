//! RGB-D odometry and tracking against a fused model, with the same results on every device.
//!
//! [`Odometry`] finds the motion between two frames. [`KinectFusion`] finds each frame's pose in a volume, and fuses
//! it there. Both run all their iterations on the device.
//!
//! ```
//! use any3d_cloud::Transform;
//! use any3d_image::{Image, Intrinsics, Rgbd};
//! use any3d_runtime::Device;
//! use any3d_tracking::{Odometry, Status, Term};
//!
//! let device = Device::open("cpu")?;
//! let camera = Intrinsics { width: 64, height: 48, fx: 60.0, fy: 60.0, cx: 31.5, cy: 23.5 };
//! // The corner of a room, so far ahead.
//! let corner = |distance: f32| {
//!     let depths = (0..64 * 48).map(|at| {
//!         let (x, y) = (((at % 64) as f32 - 31.5) / 60.0, ((at / 64) as f32 - 23.5) / 60.0);
//!         distance / (1.0 + y.max(x.abs() - y))
//!     });
//!     Rgbd::new(Image::upload(&device, &Vec::from_iter(depths), 64, 48, 1)?, None)
//! };
//! let motion = Odometry::new(Term::Depth).align(&corner(1.98)?, &corner(2.0)?, &camera, &Transform::IDENTITY)?;
//! assert_eq!(motion.status, Status::Tracked);
//! assert!((motion.transform.translation()[2] - 0.02).abs() < 1e-3);
//! # Ok::<(), any3d_runtime::Error>(())
//! ```

mod alignment;
mod kinect_fusion;
mod odometry;
mod pyramid;
mod rounds;

pub use alignment::{Alignment, Status};
pub use kinect_fusion::KinectFusion;
pub use odometry::{Odometry, Prior, Term, Weights};

/// The GPU images of tracking.
pub static KERNELS: any3d_runtime::Kernels = any3d_runtime::include_kernels!();
