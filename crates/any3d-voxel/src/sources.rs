//! Voxel grids from cells, regions, clouds and meshes.

use any3d_cloud::{Aabb, PointCloud, Vectors, check};
use any3d_mesh::TriangleMesh;
use any3d_runtime::{Buffer, Device, Out, Result};
use any3d_voxel_kernels::cells::Quantize;

use crate::grid::{as_points, check_count, check_indices, check_lattice};
use crate::region::list_cells;
use crate::{Bodies, KERNELS, Lattice, Region, VoxelGrid};

/// The lattice whose first cell is centred on the lowest corner of a cloud's box, as in Open3D and cupoch.
fn lattice_around(cloud: &PointCloud, voxel_size: f64) -> Result<Lattice> {
    let half = check::positive("voxel_size", voxel_size)? / 2.0;
    let origin = cloud.bounds()?.map_or([0.0; 3], |bounds| bounds.min.map(|low| low - half));
    check_lattice(Lattice { origin, voxel_size })
}

impl VoxelGrid {
    /// A grid with no voxels.
    pub fn empty(device: &Device, lattice: Lattice) -> Result<Self> {
        Ok(Self { lattice: check_lattice(lattice)?, cells: device.allocate(0)?.into(), colors: None })
    }

    /// A grid of cells in any order. One that repeats gets the mean of its colours.
    pub fn new(lattice: Lattice, cells: &Buffer<[i32; 3]>, colors: Option<Vectors>) -> Result<Self> {
        Self::from_indices("cells", check_lattice(lattice)?, &as_points(cells)?.with_colors(colors)?)
    }

    /// Every voxel of a region.
    pub fn dense(device: &Device, region: Region) -> Result<Self> {
        check_count("region", region.size.iter().map(|&side| side as f64).product())?;
        let cells = list_cells(device, region.block()?, [0; 3], None)?;
        Ok(Self { lattice: region.lattice, cells: cells.into(), colors: None })
    }

    /// The voxels that hold a finite point, with the mean of their colours.
    ///
    /// The lowest corner of the cloud's box is the centre of the cell `[0, 0, 0]`.
    pub fn from_cloud(cloud: &PointCloud, voxel_size: f64) -> Result<Self> {
        Self::from_cloud_in(cloud, lattice_around(cloud, voxel_size)?)
    }

    /// The same in a given lattice.
    pub fn from_cloud_in(cloud: &PointCloud, lattice: Lattice) -> Result<Self> {
        let (lattice, mut indices) = (check_lattice(lattice)?, cloud.device().allocate(cloud.len())?);
        let kernel =
            Quantize { points: cloud.coordinates(), lattice, indices: indices.out(), cells: Out::EMPTY };
        cloud.device().map(&KERNELS, cloud.len(), kernel)?;
        Self::from_indices(
            "voxel_size",
            lattice,
            &PointCloud::new(indices)?.with_colors(cloud.colors().cloned())?,
        )
    }

    /// The voxels that a face touches, in the lattice that [`Self::from_cloud`] gives the vertices.
    ///
    /// For another lattice, use [`Bodies::to_voxels`].
    pub fn from_mesh(mesh: &TriangleMesh, voxel_size: f64) -> Result<Self> {
        let lattice = lattice_around(mesh.vertices(), voxel_size)?;
        // A plane has under 1.5 squared sides in a voxel.
        check_count("voxel_size", mesh.area()?.max(0.0) / (1.5 * voxel_size * voxel_size))?;
        Bodies::from_mesh(mesh).to_voxels(lattice)
    }

    /// The voxels that a face touches among those that [`Region::within`] fits in a box.
    pub fn from_mesh_within(mesh: &TriangleMesh, voxel_size: f64, bounds: &Aabb) -> Result<Self> {
        let Region { lattice, size } = Region::within(bounds, voxel_size)?;
        check_indices("voxel_size", [[0.0; 3], size.map(|side| side as f64)])?;
        Bodies::from_mesh(mesh).voxels_among(lattice, Some([[0; 3], size.map(|side| side as i32 - 1)]))
    }

    /// Points at whole numbers are their own means, so down-sampling sorts them, drops repeats and averages colours.
    fn from_indices(name: &'static str, lattice: Lattice, indices: &PointCloud) -> Result<Self> {
        if let Some(Aabb { min, max }) = indices.bounds()? {
            check_indices(name, [min, max])?;
        }
        let (device, distinct) = (indices.device(), indices.voxel_down_sample(1.0)?);
        check_count(name, distinct.len() as f64)?;
        let (points, mut cells) = (distinct.coordinates(), device.allocate(distinct.len())?);
        let kernel = Quantize { points, lattice: Lattice::INDICES, indices: Out::EMPTY, cells: cells.out() };
        device.map(&KERNELS, distinct.len(), kernel)?;
        Ok(Self { lattice, cells: cells.into(), colors: distinct.colors().cloned() })
    }
}
