//! The voxels that bodies touch, found by halving coarse cells, so that the work follows the result's size.

use std::array::from_fn;
use std::sync::Arc;

use any3d_cloud::{Selection, Transform};
use any3d_runtime::{Device, Result};
use any3d_voxel_kernels::cells::SplitCells;
use any3d_voxel_kernels::lattice::Block;

use super::{Bodies, Primitive};
use crate::grid::{check_count, check_indices, check_lattice};
use crate::region::list_cells;
use crate::{KERNELS, Lattice, VoxelGrid};

/// The most cells along a side at the coarsest level, but for one.
const COARSE_SIDE: i32 = 8;

impl Bodies {
    /// The voxels of a lattice that touch any of the bodies, if only at a face, an edge or a corner.
    pub fn to_voxels(&self, lattice: Lattice) -> Result<VoxelGrid> {
        self.voxels_among(lattice, None)
    }

    /// The same within a lowest and a highest cell, if there are any.
    pub(crate) fn voxels_among(&self, lattice: Lattice, limits: Option<[[i32; 3]; 2]>) -> Result<VoxelGrid> {
        let (device, nothing) = (self.device(), VoxelGrid::empty(self.device(), check_lattice(lattice)?)?);
        let bounds = if self.is_empty() { None } else { self.tree()?.bounds()? };
        let Some(bounds) = bounds else { return Ok(nothing) };
        let (mut low, mut high) = (lattice.cell_of(bounds.min), lattice.cell_of(bounds.max));
        if let Some([first, last]) = limits {
            (low, high) =
                (from_fn(|axis| low[axis].max(first[axis])), from_fn(|axis| high[axis].min(last[axis])));
        }
        if (0..3).any(|axis| low[axis] > high[axis]) {
            return Ok(nothing);
        }
        check_indices("voxel_size", [low, high].map(|cell| cell.map(f64::from)))?;

        let longest = (0..3).map(|axis| high[axis] - low[axis]).fold(0, i32::max);
        let mut level = ((longest / COARSE_SIDE + 1) as u32).next_power_of_two().ilog2();
        let block = Block::new(from_fn(|axis| ((high[axis] >> level) - (low[axis] >> level) + 1) as u32));
        let mut cells = Arc::new(list_cells(device, block, low.map(|index| index >> level), None)?);
        loop {
            let coarse = Lattice { voxel_size: lattice.voxel_size * f64::from(1 << level), ..lattice };
            let touched =
                Selection::from_mask(&Self::from_cells(coarse, cells.clone()).flags(self, 0.0, false)?)?;
            check_count("voxel_size", touched.len() as f64)?;
            if level == 0 {
                let grid = VoxelGrid::new(lattice, &touched.gather(&cells, 1)?, None)?;
                return if limits.is_some() { grid.cropped_to(low, high) } else { Ok(grid) };
            }
            let mut children = device.allocate(8 * touched.len())?;
            let kernel =
                SplitCells { parents: cells.view(), chosen: touched.indices().view(), cells: children.out() };
            device.map(&KERNELS, 8 * touched.len(), kernel)?;
            (cells, level) = (children.into(), level - 1);
        }
    }
}

impl Primitive {
    /// The voxels that it touches, which fill it.
    pub fn to_voxels(&self, device: &Device, lattice: Lattice) -> Result<VoxelGrid> {
        self.swept_voxels(device, lattice, &self.pose, 1)
    }

    /// The voxels that it touches on its way to another pose, as [`Bodies::from_sweeps`] has it move.
    pub fn swept_voxels(
        &self,
        device: &Device,
        lattice: Lattice,
        to: &Transform,
        steps: usize,
    ) -> Result<VoxelGrid> {
        let bodies = Bodies::from_sweeps(device, &[(*self, *to)], steps)?;
        check_count("voxel_size", self.shape.volume() / check_lattice(lattice)?.voxel_size.powi(3))?;
        bodies.to_voxels(lattice)
    }
}
