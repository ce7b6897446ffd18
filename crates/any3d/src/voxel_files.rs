//! Moves voxel grids between PLY files and devices.

use std::path::Path;
use std::sync::Arc;

use crate::formats::{self, GeometryEncoding, Voxels};
use crate::voxel::{Lattice, VoxelGrid};
use crate::{Device, Result};

/// Reads a voxel grid, such as Open3D and cupoch write, onto a device.
pub fn read_voxel_grid(device: &Device, path: impl AsRef<Path>) -> Result<VoxelGrid> {
    let Voxels { origin, voxel_size, cells, colors } = formats::read_voxels(path)?;
    let colors = colors.map(|colors| device.upload(&colors).map(Arc::new)).transpose()?;
    Ok(VoxelGrid::new(Lattice { origin, voxel_size }, &device.upload(&cells)?, colors)?)
}

/// Writes a voxel grid as binary or text, for those programs to read too.
pub fn write_voxel_grid(path: impl AsRef<Path>, grid: &VoxelGrid, encoding: GeometryEncoding) -> Result<()> {
    let Lattice { origin, voxel_size } = grid.lattice();
    let (cells, colors) =
        (grid.cells().download()?, grid.colors().map(|colors| colors.download()).transpose()?);
    Ok(formats::write_voxels(path, &Voxels { origin, voxel_size, cells, colors }, encoding)?)
}
