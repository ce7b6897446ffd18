//! A box of voxels, for the grids that store every one.

use std::array::from_fn;

use any3d_cloud::{Aabb, PointCloud, check};
use any3d_runtime::{Buffer, Device, Error, In, Out, Result};
use any3d_voxel_kernels::cells::ListCells;
use any3d_voxel_kernels::distance::Locate;
use any3d_voxel_kernels::lattice::Block;

use crate::grid::check_lattice;
use crate::{KERNELS, Lattice};

/// The most voxels that an occupancy grid or a distance field can have.
pub const MAX_DENSE_VOXELS: usize = 1 << 30;

/// The most along one side of a distance field.
pub const MAX_SIDE: usize = 1 << 14;

/// The cells of a lattice from `[0, 0, 0]` up to a size. Arrays of them are indexed `[x][y][z]`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    /// Where the cells lie.
    pub lattice: Lattice,
    /// Their number along each axis.
    pub size: [usize; 3],
}

/// Some cells of a block, or all, plus `first`.
pub(crate) fn list_cells(
    device: &Device,
    block: Block,
    first: [i32; 3],
    places: Option<In<u32>>,
) -> Result<Buffer<[i32; 3]>> {
    let len = places.map_or(block.size.iter().product::<u32>() as usize, |places| places.len());
    let mut cells = device.allocate(len)?;
    device.map(
        &KERNELS,
        len,
        ListCells { block, first, places: places.unwrap_or(In::EMPTY), cells: cells.out() },
    )?;
    Ok(cells)
}

impl Region {
    /// A cube of `resolution` voxels a side, in which the cell of index `resolution / 2` starts at `center`.
    pub fn centered(center: [f64; 3], voxel_size: f64, resolution: usize) -> Self {
        let origin = center.map(|middle| middle - (resolution / 2) as f64 * voxel_size);
        Self { lattice: Lattice { origin, voxel_size }, size: [resolution; 3] }
    }

    /// From the lowest corner of a box, the whole numbers of voxels that are nearest to its sides.
    pub fn within(bounds: &Aabb, voxel_size: f64) -> Result<Self> {
        check::finite("bounds", [bounds.min, bounds.max].as_flattened())?;
        let lattice = check_lattice(Lattice { origin: bounds.min, voxel_size })?;
        if bounds.extent().iter().any(|&side| side < 0.0) {
            return Err(Error::argument("bounds", format!("must have min at most max, unlike {bounds:?}")));
        }
        Ok(Self { lattice, size: bounds.extent().map(|side| (side / voxel_size).round() as usize) })
    }

    /// The number of voxels.
    pub fn len(&self) -> usize {
        self.size.into_iter().fold(1, usize::saturating_mul)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The space that it takes.
    pub fn bounds(&self) -> Aabb {
        let Lattice { origin, voxel_size } = self.lattice;
        Aabb { min: origin, max: from_fn(|axis| origin[axis] + self.size[axis] as f64 * voxel_size) }
    }

    /// The cell at an index of its arrays, unless that is past their end, as [`NO_VOXEL`](crate::NO_VOXEL) is.
    pub fn cell(&self, index: u32) -> Option<[i32; 3]> {
        let (index, [_, wide, high]) = (index as usize, self.size);
        (index < self.len())
            .then(|| [index / high / wide, index / high % wide, index % high].map(|at| at as i32))
    }

    /// For each point, the index of the voxel that holds it, or [`NO_VOXEL`](crate::NO_VOXEL).
    pub fn find(&self, points: &PointCloud) -> Result<Buffer<u32>> {
        let mut places = points.device().allocate(points.len())?;
        self.locate(points, places.out(), Out::EMPTY)?;
        Ok(places)
    }

    pub(crate) fn locate(&self, points: &PointCloud, places: Out<u32>, flags: Out<u8>) -> Result<()> {
        let kernel = Locate {
            points: points.coordinates(),
            lattice: self.lattice,
            block: self.block()?,
            places,
            flags,
        };
        points.device().map(&KERNELS, points.len(), kernel)
    }

    /// Its numbering, if it is sound and within the limits.
    pub(crate) fn block(&self) -> Result<Block> {
        check_lattice(self.lattice)?;
        let spanned = Self { size: self.size.map(|side| side.max(1)), ..*self };
        if spanned.len() > MAX_DENSE_VOXELS || self.size.iter().any(|&side| side > crate::MAX_INDEX as usize)
        {
            let problem =
                format!("has {:?} voxels, and the limits are 2^30 in all and 2^23 a side", self.size);
            return Err(Error::argument("region", problem));
        }
        Ok(Block::new(self.size.map(|side| side as u32)))
    }

    pub(crate) fn check_len(&self, name: &'static str, len: usize) -> Result<()> {
        match len == self.len() {
            true => Ok(()),
            false => Err(Error::argument(
                name,
                format!("has {len} values, but the region has {:?} voxels", self.size),
            )),
        }
    }
}
