//! Graphs, shortest paths, path planning and forward kinematics, with the same results on every device.
//!
//! ```
//! use any3d_cloud::Aabb;
//! use any3d_robot::Graph;
//! use any3d_runtime::Device;
//!
//! let device = Device::open("cpu")?;
//! let floor = Graph::lattice(&device, &Aabb { min: [0.0; 3], max: [3.0, 1.0, 0.0] }, [4, 2, 1])?;
//! let path = floor.shortest_path(0, 6)?.unwrap();
//! assert_eq!((path.nodes, path.length), (vec![0, 2, 4, 6], 3.0));
//! # Ok::<(), any3d_runtime::Error>(())
//! ```

mod graph;
mod kinematics;
mod planner;

pub use graph::{Graph, MAX_EDGES, Path, ShortestPaths};
pub use kinematics::{KinematicChain, LinkMeshes, LoadError, Purpose};
pub use planner::{Planner, Route};

/// The GPU images of graphs.
pub static KERNELS: any3d_runtime::Kernels = any3d_runtime::include_kernels!();
