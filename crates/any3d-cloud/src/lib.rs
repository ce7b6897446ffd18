//! Point clouds and exact neighbour search, with the same results on every device.
//!
//! ```
//! use any3d_cloud::{Index, Neighborhood, PointCloud};
//! use any3d_runtime::Device;
//!
//! let device = Device::open("cpu")?;
//! let floor: Vec<_> = (0..400).map(|at| [(at % 20) as f32, (at / 20) as f32, 0.0]).collect();
//! let cloud = PointCloud::upload(&device, &floor)?.voxel_down_sample(2.0)?;
//! let cloud = cloud.with_estimated_normals(Neighborhood::nearest(30))?;
//! assert_eq!(cloud.normals().unwrap().download()?[0], [0.0, 0.0, 1.0]);
//!
//! let nearest = Index::new(&cloud)?.nearest(&PointCloud::upload(&device, &[[0.1, 0.0, 0.0]])?, 1, None)?;
//! assert_eq!(nearest.indices.download()?, [0]);
//! # Ok::<(), any3d_runtime::Error>(())
//! ```

mod attribute;
mod bounds;
pub mod check;
mod cloud;
mod cluster;
mod curve;
mod farthest;
mod gaussian;
mod index;
mod merge;
mod neighborhoods;
mod neighbors;
mod normals;
mod orientation;
mod outliers;
mod plane;
mod selection;
mod spacing;
mod sums;
mod transform;
mod voxel;

pub use attribute::{Attribute, ElementType};
pub use bounds::{Aabb, Obb, Spread};
pub use cloud::{MAX_POINTS, PointCloud, Vectors};
pub use cluster::Clusters;
pub use curve::Queries;
pub use index::{Boxes, Index};
pub use merge::{concatenate, uniform_colors};
pub use neighborhoods::Neighborhoods;
pub use neighbors::{NeighborLists, NeighborRows, Neighborhood};
pub use outliers::Distance;
pub use plane::{Plane, PlaneSearch};
pub use selection::Selection;
pub use spacing::Spacings;
pub use sums::Sums;
pub use transform::Transform;

/// The GPU images of point clouds.
pub static KERNELS: any3d_runtime::Kernels = any3d_runtime::include_kernels!();
