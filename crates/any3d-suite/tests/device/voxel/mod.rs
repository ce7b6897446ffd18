//! Voxel grids, occupancy grids, distance fields and collisions.

mod collision;
mod distance;
mod grids;
mod occupancy;
mod polytope;
mod scans;
mod sweeps;

use any3d::Device;
use any3d::cloud::Transform;
use any3d::voxel::{Lattice, VoxelGrid};
use fastrand::Rng;

/// A point within `reach` of the origin along each axis.
fn point(rng: &mut Rng, reach: f64) -> [f64; 3] {
    [(); 3].map(|()| reach * (2.0 * rng.f64() - 1.0))
}

fn pose(rng: &mut Rng, reach: f64) -> Transform {
    Transform::shift(point(rng, reach)) * Transform::rotation([(); 4].map(|()| rng.f64() - 0.5)).unwrap()
}

fn grid_of(device: &Device, lattice: Lattice, cells: &[[i32; 3]]) -> VoxelGrid {
    VoxelGrid::new(lattice, &device.upload(cells).unwrap(), None).unwrap()
}

/// The cells from one up to another, in a grid's order.
fn cells_between(low: [i32; 3], high: [i32; 3]) -> Vec<[i32; 3]> {
    let row = |x, y| (low[2]..high[2]).map(move |z| [x, y, z]);
    (low[0]..high[0]).flat_map(|x| (low[1]..high[1]).flat_map(move |y| row(x, y))).collect()
}
