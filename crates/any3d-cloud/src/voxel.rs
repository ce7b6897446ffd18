//! Voxel down-sampling.

use any3d_cloud_kernels::voxel::{
    AverageCells, CHUNK, COLUMNS, CellKeys, Columns, Grid, MarkCells, Real, SumChunks,
};
use any3d_device::Entry;
use any3d_primitives::{compact, sort};
use any3d_runtime::{Buffer, Device, Error, In, Result};

use crate::selection::{Rows, gather};
use crate::{Attribute, ElementType, KERNELS, PointCloud, Selection, Transform, Vectors, check};

/// The most cells along an axis.
const MAX_CELLS: f64 = i32::MAX as f64;

/// The finite points of a cloud, cell by cell.
struct Cells {
    order: Buffer<u32>,
    /// Set at the first position of each cell.
    flags: Buffer<u8>,
    starts: Buffer<u32>,
}

/// The strides and the number of values of as few 32-bit keys as hold a cell, the least significant first.
fn keys_for(counts: [u64; 3]) -> Vec<([u32; 3], u64)> {
    let mut keys: Vec<([u32; 3], u64)> = Vec::new();
    for axis in (0..3).rev() {
        if keys.last().is_none_or(|(_, values)| values * counts[axis] > u32::MAX as u64) {
            keys.push(([0; 3], 1));
        }
        let (strides, values) = keys.last_mut().expect("there is a key by now");
        (strides[axis], *values) = (*values as u32, *values * counts[axis]);
    }
    keys
}

impl Cells {
    fn new(device: &Device, grid: Grid, counts: [u64; 3], finite: usize) -> Result<Self> {
        let (len, layout) = (grid.points.single.len(), keys_for(counts));
        let (mut unsorted, mut keys, mut order) =
            (device.allocate(len)?, device.allocate(0)?, device.allocate(0)?);
        for &(strides, values) in &layout {
            device.map(
                &KERNELS,
                len,
                CellKeys { grid, order: order.view(), strides, keys: unsorted.out() },
            )?;
            let so_far = Some(order.view()).filter(|order| !order.is_empty());
            (keys, order) = sort(device, unsorted.view(), so_far, 0..values.next_power_of_two().ilog2())?;
        }
        let (keys, mut flags) =
            (if layout.len() == 1 { keys.view() } else { In::EMPTY }, device.allocate(finite)?);
        device.map(&KERNELS, finite, MarkCells { grid, order: order.view(), keys, flags: flags.out() })?;
        Ok(Self { starts: compact(device, flags.view())?, order, flags })
    }

    fn means<T: Real>(&self, rows: In<T>, width: usize) -> Result<Buffer<T>>
    where
        for<'a> SumChunks<'a, T>: Entry,
        for<'a> AverageCells<'a, T>: Entry,
    {
        let (device, starts, flags) = (self.order.device(), self.starts.view(), self.flags.view());
        let (chunks, order) = (flags.len() / CHUNK, self.order.view().slice(0..flags.len()));
        let (mut sums, mut means) = (device.allocate(chunks)?, device.allocate(starts.len() * width)?);
        for first in (0..width).step_by(COLUMNS) {
            let columns = Columns { rows, width, first, order };
            device.map(&KERNELS, chunks, SumChunks { columns, flags, sums: sums.out() })?;
            device.map(
                &KERNELS,
                starts.len(),
                AverageCells { columns, starts, sums: sums.view(), means: means.out() },
            )?;
        }
        Ok(means)
    }

    fn mean_vectors(&self, vectors: &Vectors) -> Result<Vectors> {
        Ok(self.means::<f32>(vectors.view().cast(), 3)?.cast().into())
    }

    fn attribute(&self, attribute: &Attribute) -> Result<Attribute> {
        let (bytes, width) = (attribute.bytes(), attribute.width());
        Ok(attribute.with_rows(match attribute.element() {
            ElementType::F32 => self.means::<f32>(bytes.view().cast(), width)?.cast(),
            ElementType::F64 => self.means::<f64>(bytes.view().cast(), width)?.cast(),
            _ => {
                let firsts = gather(&self.order, 1, Rows::Listed(self.starts.view()))?;
                gather(bytes, attribute.row_bytes(), Rows::Listed(firsts.view()))?
            }
        }))
    }
}

impl PointCloud {
    /// One point for each cube of side `size` that holds any: their mean. The cubes come in the order of x, then y,
    /// then z, and the lowest corner of the cloud's box is the centre of the first, as in Open3D.
    ///
    /// Normals, colours and float attributes are averaged too. Integer attributes are those of the first point.
    pub fn voxel_down_sample(&self, size: f64) -> Result<Self> {
        check::positive("voxel_size", size)?;
        let Some((bounds, finite)) = self.bounds_and_count()? else {
            return self.select(&Selection::from_indices(self.device().allocate(0)?, self.len())?);
        };
        let corner = bounds.min.map(|low| low - size / 2.0);
        let last = [0, 1, 2].map(|axis| ((bounds.max[axis] - corner[axis]) / size).floor());
        if !last.iter().all(|&last| last < MAX_CELLS) {
            let extent = bounds.extent();
            let problem =
                format!("of {size} makes over {MAX_CELLS} voxels along a side of the cloud's {extent:?}");
            return Err(Error::argument("voxel_size", problem));
        }
        let grid = Grid { points: self.coordinates(), corner, size, beyond: last[0] as u32 + 1 };
        let mut counts = last.map(|last| last as u64 + 1);
        counts[0] += (finite < self.len()) as u64;
        let cells = Cells::new(self.device(), grid, counts, finite)?;

        let points = match &self.precise {
            Some(points) => Self::new_f64(cells.means::<f64>(points.view().cast(), 3)?.cast())?,
            None => Self::new(cells.mean_vectors(&self.offsets)?)?,
        };
        let unit_means = |normals| Transform::IDENTITY.turn_normals(&*cells.mean_vectors(normals)?);
        Ok(Self {
            normals: self.normals.as_ref().map(unit_means).transpose()?,
            colors: self.colors.as_ref().map(|colors| cells.mean_vectors(colors)).transpose()?,
            attributes: self
                .attributes
                .iter()
                .map(|attribute| cells.attribute(attribute))
                .collect::<Result<_>>()?,
            ..points
        })
    }
}
