//! Voxels, collisions, graphs and kinematics.

mod bodies;
mod chain;
mod dense;
mod graph;
mod grid;

use any3d::voxel::{Lattice, Region};
pub use bodies::{Bodies, Solid};
pub use chain::{Chain, LinkMeshes};
pub use dense::{Distances, Occupancy, fit_region};
pub use graph::{Graph, Planner};
pub use grid::Voxels;

use super::{Vector, count};
use crate::error::Result;

/// An origin and a voxel size.
type LatticeParts = (Vector, f64);
/// The same, and the number of voxels along each axis.
type RegionParts = (Vector, f64, [i64; 3]);

fn to_lattice((origin, voxel_size): LatticeParts) -> Lattice {
    Lattice { origin, voxel_size }
}

fn to_region((origin, voxel_size, shape): RegionParts) -> Result<Region> {
    Ok(Region { lattice: Lattice { origin, voxel_size }, size: to_counts("shape", shape)? })
}

fn to_counts(name: &'static str, [x, y, z]: [i64; 3]) -> Result<[usize; 3]> {
    Ok([count(name, x)?, count(name, y)?, count(name, z)?])
}
