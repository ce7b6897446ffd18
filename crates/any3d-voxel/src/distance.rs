//! The exact Euclidean distance transform.

use std::sync::Arc;

use any3d_cloud::PointCloud;
use any3d_runtime::{Buffer, Device, Element, Error, In, Out, Result};
use any3d_voxel_kernels::distance::{Measure, NearestInLines, NearestInRows, PackSites};
use any3d_voxel_kernels::lattice::Block;

use crate::{KERNELS, MAX_SIDE, OccupancyGrid, Region, State, VoxelGrid};

/// For each voxel of a region, the nearest of some voxels, the sites. Ties go to the lowest index.
///
/// Distances are between centres. It takes 4 bytes a voxel and never changes, so clones share its memory.
#[derive(Clone, Debug)]
pub struct DistanceField {
    region: Region,
    nearest: Arc<Buffer<u32>>,
}

fn checked_block(region: Region) -> Result<Block> {
    if region.size.iter().any(|&side| side > MAX_SIDE) {
        let problem = format!("has {:?} voxels, and the limit is {MAX_SIDE} a side", region.size);
        return Err(Error::argument("region", problem));
    }
    region.block()
}

impl DistanceField {
    /// The field of the voxels whose flag is not zero.
    pub fn from_mask(region: Region, sites: &Buffer<u8>) -> Result<Self> {
        let (device, block, len) = (sites.device(), checked_block(region)?, region.len());
        region.check_len("sites", sites.len())?;
        let (mut words, mut nearest) = (device.allocate(len.div_ceil(32))?, device.allocate(len)?);
        device.map(&KERNELS, words.len(), PackSites { flags: sites.view(), words: words.out() })?;
        device.map(&KERNELS, len, NearestInRows { words: words.view(), block, nearest: nearest.out() })?;
        for axis in [1, 0].into_iter().filter(|&axis| region.size[axis] > 1) {
            let starts = Block::new(std::array::from_fn(|at| if at == axis { 1 } else { block.size[at] }));
            let kernel = NearestInLines { block, starts, is_along_x: axis == 0, nearest: nearest.out() };
            device.map(&KERNELS, len / region.size[axis], kernel)?;
        }
        Ok(Self { region, nearest: nearest.into() })
    }

    /// The field of the voxels that hold a point. Points outside the region are left out.
    pub fn from_cloud(region: Region, points: &PointCloud) -> Result<Self> {
        checked_block(region)?;
        let mut sites = points.device().zeros(region.len())?;
        region.locate(points, Out::EMPTY, sites.out())?;
        Self::from_mask(region, &sites)
    }

    /// The field of the voxels that hold the centre of one of a grid's, which must be as large.
    pub fn from_voxels(region: Region, grid: &VoxelGrid) -> Result<Self> {
        checked_block(region)?;
        let (wanted, size) = (region.lattice.voxel_size, grid.lattice.voxel_size);
        if (size - wanted).abs() > 1e-6 * wanted {
            return Err(Error::argument(
                "grid",
                format!("has voxels of {size}, but the region's are {wanted}"),
            ));
        }
        // Where one lattice is half a voxel off the other, rounding must not send centres both ways.
        let origin = grid.lattice.origin.map(|low| low + 1e-4 * size);
        Self::from_cloud(
            region,
            &grid.clone().with_lattice(crate::Lattice { origin, voxel_size: size })?.centers()?,
        )
    }

    /// The field of the occupied voxels, over the grid's region.
    pub fn from_occupancy(grid: &OccupancyGrid) -> Result<Self> {
        checked_block(grid.region())?;
        Self::from_mask(grid.region(), &grid.mask(&[State::Occupied])?)
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.nearest.device()
    }

    /// Its voxels.
    pub fn region(&self) -> Region {
        self.region
    }

    /// The index of each voxel's site, for [`Region::cell`]. With no sites, it is [`NO_VOXEL`](crate::NO_VOXEL).
    pub fn nearest(&self) -> &Arc<Buffer<u32>> {
        &self.nearest
    }

    /// Each voxel's distance, which is infinite with no sites.
    pub fn distances(&self) -> Result<Buffer<f32>> {
        self.measure(None, |kernel, distances| Measure { distances, ..kernel })
    }

    /// The exact square of each voxel's distance in voxels, or `u32::MAX` with no sites.
    pub fn squared_distances(&self) -> Result<Buffer<u32>> {
        self.measure(None, |kernel, squares| Measure { squares, ..kernel })
    }

    /// The distance of the voxel that holds each point, or NaN outside the region.
    pub fn distances_at(&self, points: &PointCloud) -> Result<Buffer<f32>> {
        self.measure(Some(points), |kernel, distances| Measure { distances, ..kernel })
    }

    /// The site of the voxel that holds each point, or [`NO_VOXEL`](crate::NO_VOXEL) outside the region.
    pub fn nearest_at(&self, points: &PointCloud) -> Result<Buffer<u32>> {
        self.measure(Some(points), |kernel, sites| Measure { sites, ..kernel })
    }

    fn measure<T: Element>(
        &self,
        points: Option<&PointCloud>,
        with_output: impl for<'a> Fn(Measure<'a>, Out<'a, T>) -> Measure<'a>,
    ) -> Result<Buffer<T>> {
        points.iter().try_for_each(|points| self.device().check_owns("points", &points.view()))?;
        let places = points.map(|points| self.region.find(points)).transpose()?;
        let mut output = self.device().allocate(points.map_or(self.region.len(), PointCloud::len))?;
        let kernel = Measure {
            nearest: self.nearest.view(),
            block: self.region.block()?,
            places: places.as_ref().map_or(In::EMPTY, Buffer::view),
            voxel_size: self.region.lattice.voxel_size as f32,
            sites: Out::EMPTY,
            squares: Out::EMPTY,
            distances: Out::EMPTY,
        };
        self.device().map(&KERNELS, output.len(), with_output(kernel, output.out()))?;
        Ok(output)
    }
}
