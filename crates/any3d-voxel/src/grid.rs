//! The sparse voxel grid.

use std::sync::Arc;

use any3d_cloud::{Aabb, PointCloud, Selection, Vectors, check, concatenate, uniform_colors};
use any3d_mesh_kernels::lines::PaintMarked;
use any3d_runtime::{Buffer, Device, Error, Out, Result};
use any3d_voxel_kernels::cells::{FindCenters, FindVoxels};

use crate::{KERNELS, Lattice};

/// The most voxels that a grid can have.
pub const MAX_VOXELS: usize = 1 << 28;

/// The largest magnitude of a cell's index along an axis.
pub const MAX_INDEX: i32 = 1 << 23;

/// The indices of voxels in their lattice, which grids share.
pub type Cells = Arc<Buffer<[i32; 3]>>;

/// Some cells of a lattice, in the order of x, then y, then z, and perhaps with colours.
///
/// It never changes, so clones share its memory.
#[derive(Clone, Debug)]
pub struct VoxelGrid {
    pub(crate) lattice: Lattice,
    pub(crate) cells: Cells,
    pub(crate) colors: Option<Vectors>,
}

pub(crate) fn check_lattice(lattice: Lattice) -> Result<Lattice> {
    check::finite("origin", &lattice.origin)?;
    match check::positive("voxel_size", lattice.voxel_size)? {
        1e-20..=1e20 => Ok(lattice),
        size => Err(Error::argument("voxel_size", format!("must be from 1e-20 to 1e20, not {size:e}"))),
    }
}

pub(crate) fn check_count(name: &'static str, count: f64) -> Result<()> {
    match count <= MAX_VOXELS as f64 {
        true => Ok(()),
        false => Err(Error::argument(
            name,
            format!("makes about {count:.1e} voxels or more, and the limit is 2^28"),
        )),
    }
}

pub(crate) fn check_indices(name: &'static str, corners: [[f64; 3]; 2]) -> Result<()> {
    match corners.as_flattened().iter().all(|index| index.abs() <= MAX_INDEX.into()) {
        true => Ok(()),
        false => Err(Error::argument(
            name,
            format!("puts voxels over the limit of {MAX_INDEX} cells from the origin"),
        )),
    }
}

/// Cells as float32 points, which is exact within [`MAX_INDEX`].
pub(crate) fn as_points(cells: &Buffer<[i32; 3]>) -> Result<PointCloud> {
    let (device, mut points) = (cells.device(), cells.device().allocate(cells.len())?);
    let kernel = FindCenters {
        cells: cells.view(),
        lattice: Lattice::INDICES,
        single: points.out(),
        double: Out::EMPTY,
    };
    device.map(&KERNELS, cells.len(), kernel)?;
    PointCloud::new(points)
}

impl VoxelGrid {
    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.cells.device()
    }

    /// Where its cells lie.
    pub fn lattice(&self) -> Lattice {
        self.lattice
    }

    /// The cell of each voxel.
    pub fn cells(&self) -> &Cells {
        &self.cells
    }

    /// The colour of each voxel, from 0 to 1.
    pub fn colors(&self) -> Option<&Vectors> {
        self.colors.as_ref()
    }

    /// The number of voxels.
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// The same cells in another lattice, which moves or scales the grid.
    pub fn with_lattice(self, lattice: Lattice) -> Result<Self> {
        Ok(Self { lattice: check_lattice(lattice)?, ..self })
    }

    /// The same voxels with these colours, or none.
    pub fn with_colors(self, colors: Option<Vectors>) -> Result<Self> {
        if let Some(colors) = &colors {
            self.device().check_owns("colors", &colors.view())?;
            self.check_len("colors", colors.len())?;
        }
        Ok(Self { colors, ..self })
    }

    /// The same voxels in one colour.
    pub fn painted(&self, color: [f32; 3]) -> Result<Self> {
        self.clone().with_colors(Some(uniform_colors(self.device(), color, self.len())?))
    }

    /// The same voxels with a new colour for the selected ones. If the others had none, they are white.
    pub fn painted_at(&self, selection: &Selection, color: [f32; 3]) -> Result<Self> {
        let Some(colors) = &self.colors else { return self.painted([1.0; 3])?.painted_at(selection, color) };
        check::finite("color", &color.map(f64::from))?;
        let (flags, mut painted) = (self.mask_of(selection)?, self.device().allocate(self.len())?);
        let kernel =
            PaintMarked { colors: colors.view(), flags: flags.view(), color, painted: painted.out() };
        self.device().map(&any3d_mesh::KERNELS, self.len(), kernel)?;
        self.clone().with_colors(Some(painted.into()))
    }

    /// The middle of each voxel in float64, with its colour.
    pub fn centers(&self) -> Result<PointCloud> {
        let mut points = self.device().allocate(self.len())?;
        let kernel = FindCenters {
            cells: self.cells.view(),
            lattice: self.lattice,
            single: Out::EMPTY,
            double: points.out(),
        };
        self.device().map(&KERNELS, self.len(), kernel)?;
        PointCloud::new_f64(points)?.with_colors(self.colors.clone())
    }

    /// The box around all voxels, if there are any.
    pub fn bounds(&self) -> Result<Option<Aabb>> {
        Ok(as_points(&self.cells)?.bounds()?.map(|Aabb { min, max }| Aabb {
            min: self.lattice.corner_of(min.map(|index| index as i32)),
            max: self.lattice.corner_of(max.map(|index| index as i32 + 1)),
        }))
    }

    /// For each point, the index of the voxel that holds it, or [`NO_VOXEL`](crate::NO_VOXEL).
    pub fn find(&self, points: &PointCloud) -> Result<Buffer<u32>> {
        let mut voxels = self.device().allocate(points.len())?;
        self.look_up(points, voxels.out(), Out::EMPTY)?;
        Ok(voxels)
    }

    /// For each point, 1 if a voxel holds it, and else 0.
    pub fn contains(&self, points: &PointCloud) -> Result<Buffer<u8>> {
        let mut flags = self.device().allocate(points.len())?;
        self.look_up(points, Out::EMPTY, flags.out())?;
        Ok(flags)
    }

    /// The selected voxels, each once and in the grid's order.
    pub fn select(&self, selection: &Selection) -> Result<Self> {
        self.keep(&self.mask_of(selection)?)
    }

    /// The voxels of either grid, which must have one lattice. A voxel of both gets the mean of its colours.
    ///
    /// It has colours if both have. A grid with no voxels takes none away, and may have any lattice.
    pub fn merged(&self, other: &Self) -> Result<Self> {
        if self.is_empty() || other.is_empty() {
            return Ok(if other.is_empty() { self } else { other }.clone());
        }
        if self.lattice != other.lattice {
            return Err(Error::argument("other", format!("has {:?}, not {:?}", other.lattice, self.lattice)));
        }
        let cells = concatenate(&self.cells, &other.cells)?;
        let colors = self.colors().zip(other.colors()).map(|(own, other)| concatenate(own, other));
        Self::new(self.lattice, &cells, colors.transpose()?.map(Arc::new))
    }

    /// The voxels from one cell up to and including another.
    pub(crate) fn cropped_to(&self, first: [i32; 3], last: [i32; 3]) -> Result<Self> {
        let bounds = Aabb { min: first.map(f64::from), max: last.map(f64::from) };
        self.select(&as_points(&self.cells)?.inside(&bounds)?)
    }

    pub(crate) fn keep(&self, flags: &Buffer<u8>) -> Result<Self> {
        let kept = Selection::from_mask(flags)?;
        let colors = self.colors().map(|colors| kept.gather(colors, 1)).transpose()?.map(Arc::new);
        Ok(Self { lattice: self.lattice, cells: kept.gather(&self.cells, 1)?.into(), colors })
    }

    fn look_up(&self, points: &PointCloud, voxels: Out<u32>, flags: Out<u8>) -> Result<()> {
        self.device().check_owns("points", &points.view())?;
        let (cells, lattice) = (self.cells.view(), self.lattice);
        self.device().map(
            &KERNELS,
            points.len(),
            FindVoxels { cells, lattice, points: points.coordinates(), voxels, flags },
        )
    }

    fn mask_of(&self, selection: &Selection) -> Result<Buffer<u8>> {
        let flags = selection.mask()?;
        self.device().check_owns("selection", &flags.view())?;
        self.check_len("selection", flags.len())?;
        Ok(flags)
    }

    fn check_len(&self, name: &'static str, len: usize) -> Result<()> {
        match len == self.len() {
            true => Ok(()),
            false => Err(Error::argument(name, format!("is for {len} voxels, but there are {}", self.len()))),
        }
    }
}
