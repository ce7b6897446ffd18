//! Triangle meshes and line sets, with the same results on every device.
//!
//! ```
//! use any3d_mesh::{LineSet, Sampling, Smoothing, shapes};
//! use any3d_runtime::Device;
//!
//! let device = Device::open("cpu")?;
//! let brick = shapes::cuboid(&device, [1.0, 2.0, 3.0])?;
//! assert_eq!((brick.area()?, brick.volume()?), (22.0, 6.0));
//! assert_eq!(LineSet::from_mesh(&brick)?.lines().len(), 18);
//!
//! let pebble = brick.smoothed(Smoothing::taubin(0.5, -0.53).iterations(3))?;
//! let cloud = pebble.with_computed_normals(true)?.sample(Sampling::uniform(1000).seed(7))?;
//! assert_eq!(cloud.normals().unwrap().len(), 1000);
//! # Ok::<(), any3d_runtime::Error>(())
//! ```

mod clean;
mod edges;
mod indices;
mod lines;
mod measure;
mod mesh;
mod runs;
mod sample;
mod select;
pub mod shapes;
mod smooth;

pub use edges::Adjacency;
pub use lines::{LineSet, Lines, MAX_LINES};
pub use mesh::{Faces, MAX_FACES, TriangleMesh};
pub use sample::Sampling;
pub use smooth::{Scope, Smoothing};

/// The GPU images of meshes.
pub static KERNELS: any3d_runtime::Kernels = any3d_runtime::include_kernels!();
