//! Bounding volume hierarchies, and batched queries on them, with the same hits on every device.
//!
//! The tree is built on the device by the clustering of Meister and Bittner (2018), and has the wide, compressed nodes
//! of Ylitie, Karras and Laine (2017). The triangle test is the watertight one of Woop, Benthin and Wald (2013).
//!
//! ```
//! use any3d_ray::{Bvh, Rays};
//! use any3d_runtime::Device;
//!
//! let device = Device::open("cpu")?;
//! let vertices = device.upload(&[[0.0, 0.0, 2.0], [1.0, 0.0, 2.0], [0.0, 1.0, 2.0]])?;
//! let bvh = Bvh::new(&device, vertices.view(), device.upload(&[[0, 1, 2]])?.view())?;
//!
//! let origins = device.upload(&[[0.25, 0.5, 0.0], [1.0, 1.0, 0.0]])?;
//! let hits = bvh.intersect(Rays::new(origins.view(), device.upload(&[[0.0, 0.0, 1.0]])?.view()))?;
//! assert_eq!(hits.distances.download()?, [2.0, f32::INFINITY]);
//! assert_eq!(hits.faces.download()?, [0, -1]);
//! assert_eq!(hits.barycentrics.download()?[0], [0.25, 0.5]);
//! # Ok::<(), any3d_runtime::Error>(())
//! ```

mod bvh;
mod clustering;
mod points;
mod rays;
mod shapes;
mod topology;
mod traversal;
mod world;

pub use any3d_ray_kernels::aabb::MAX_COORDINATE;
pub use any3d_ray_kernels::ray::{Hit, Ray, Segments};
pub use any3d_ray_kernels::shapes::Shape;
pub use bvh::Bvh;
pub use points::ClosestPoints;
pub use rays::{Hits, Rays};
pub use shapes::{Caps, Radii, Shapes};
pub use topology::{MAX_PRIMITIVES, Topology};
pub use traversal::{Forest, Queue, Traversal, Wanted};
pub use world::World;

/// The GPU images of trees and ray queries.
pub static KERNELS: any3d_runtime::Kernels = any3d_runtime::include_kernels!();
