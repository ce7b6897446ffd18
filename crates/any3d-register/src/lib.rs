//! Registration of point clouds, with the same results on every device.
//!
//! ```
//! use any3d_cloud::{PointCloud, Transform};
//! use any3d_register::{Icp, Method, Status};
//!
//! let device = any3d_runtime::Device::open("cpu")?;
//! let hill = |x: f32, y: f32| [x, y, (2.0 * x).sin() * (3.0 * y).cos() / 3.0];
//! let points: Vec<_> = (0..2500).map(|at| hill((at % 50) as f32 / 20.0, (at / 50) as f32 / 20.0)).collect();
//! let target = PointCloud::upload(&device, &points)?;
//! let source = target.transformed(&Transform::shift([0.02, 0.0, 0.01]))?;
//!
//! let found = Icp::new(0.1).method(Method::PointToPlane).align(&source, &target)?;
//! assert_eq!((found.status, found.fitness), (Status::Converged, 1.0));
//! assert!((found.transform.translation()[0] + 0.02).abs() < 1e-5);
//! # Ok::<(), any3d_runtime::Error>(())
//! ```

mod automatic;
mod constraint;
mod estimate;
mod features;
mod filterreg;
mod global;
mod icp;
mod method;
mod registration;
mod rounds;

pub use automatic::{RegisterOptions, register};
pub use constraint::constraint;
pub use features::{Features, Iss, fpfh, iss_keypoints, match_features, shot};
pub use filterreg::{FilterReg, SoftRegistration};
pub use global::{FastGlobal, Ransac};
pub use icp::{Icp, Scale, evaluate, kabsch};
pub use method::{Loss, Method};
pub use registration::{Registration, Status};

/// The GPU images of registration.
pub static KERNELS: any3d_runtime::Kernels = any3d_runtime::include_kernels!();
