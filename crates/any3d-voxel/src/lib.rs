//! Voxel grids, occupancy grids, distance fields and collisions, with the same results on every device.
//!
//! ```
//! use any3d_cloud::PointCloud;
//! use any3d_mesh::LineSet;
//! use any3d_runtime::Device;
//! use any3d_voxel::{Bodies, VoxelGrid};
//!
//! let device = Device::open("cpu")?;
//! let wall: Vec<_> = (0..100).map(|at| [0.0, (at % 10) as f32, (at / 10) as f32]).collect();
//! let wall = VoxelGrid::from_cloud(&PointCloud::upload(&device, &wall)?, 1.0)?;
//!
//! // Which of these segments, thickened by 0.1, hit the wall?
//! let ends = [[-2.0, 5.0, 5.0], [2.0, 5.0, 5.0], [2.0, 20.0, 5.0]];
//! let moves = LineSet::upload(&device, &ends, &[[0, 1], [1, 2]])?;
//! let blocked = Bodies::from_lines(&moves).hits(&Bodies::from_voxels(&wall), 0.1)?;
//! assert_eq!(blocked.download()?, [1, 0]);
//! # Ok::<(), any3d_runtime::Error>(())
//! ```

mod carve;
mod collision;
mod distance;
mod grid;
mod occupancy;
mod region;
mod sources;

pub use any3d_voxel_kernels::lattice::{Lattice, NO_VOXEL};
pub use any3d_voxel_kernels::occupancy::State;
pub use carve::Outside;
pub use collision::{Bodies, MAX_PAIRS, MAX_PRIMITIVES, Primitive, Shape};
pub use distance::DistanceField;
pub use grid::{Cells, MAX_INDEX, MAX_VOXELS, VoxelGrid};
pub use occupancy::{KnownVoxels, OccupancyGrid, SensorModel};
pub use region::{MAX_DENSE_VOXELS, MAX_SIDE, Region};

/// The GPU images of voxels and collisions.
pub static KERNELS: any3d_runtime::Kernels = any3d_runtime::include_kernels!();
