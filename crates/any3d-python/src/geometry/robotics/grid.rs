//! A sparse voxel grid.

use std::path::PathBuf;

use any3d::cloud::{Aabb, Transform};
use any3d::formats::GeometryEncoding;
use any3d::image::{Image, Intrinsics};
use any3d::voxel::{Outside, VoxelGrid};
use any3d::voxel_files::{read_voxel_grid, write_voxel_grid};
use pyo3::prelude::*;

use super::{LatticeParts, RegionParts, to_lattice, to_region};
use crate::dlpack::DataType;
use crate::error::Result;
use crate::geometry::table::rows_if_any;
use crate::geometry::{Cloud, Matrix, Selection, Table, Triangles, Vector, choose, work};
use crate::queue::Queue;

const ENCODINGS: [(&str, GeometryEncoding); 2] =
    [("ascii", GeometryEncoding::Ascii), ("binary", GeometryEncoding::Binary)];

/// Distinct cells of a lattice, in order.
#[pyclass(frozen, module = "any3d._native")]
pub struct Voxels(pub VoxelGrid);

#[pymethods]
impl Voxels {
    #[new]
    #[pyo3(signature = (lattice, cells, colors = None))]
    fn new(py: Python<'_>, lattice: LatticeParts, cells: &Table, colors: Option<&Table>) -> Result<Self> {
        work(py, || {
            cells.rows::<[u32; 3]>("cells")?;
            let (cells, colors) = (cells.buffer::<[i32; 3]>()?, rows_if_any("colors", colors)?);
            Ok(Self(VoxelGrid::new(to_lattice(lattice), &cells, colors)?))
        })
    }

    #[staticmethod]
    fn dense(py: Python<'_>, to: &Queue, region: RegionParts) -> Result<Self> {
        work(py, || Ok(Self(VoxelGrid::dense(&to.device, to_region(region)?)?)))
    }

    #[staticmethod]
    fn from_cloud(py: Python<'_>, cloud: &Cloud, voxel_size: f64, origin: Option<Vector>) -> Result<Self> {
        work(py, || match origin {
            Some(origin) => Ok(Self(VoxelGrid::from_cloud_in(&cloud.0, to_lattice((origin, voxel_size)))?)),
            None => Ok(Self(VoxelGrid::from_cloud(&cloud.0, voxel_size)?)),
        })
    }

    #[staticmethod]
    fn from_mesh(
        py: Python<'_>,
        mesh: &Triangles,
        voxel_size: f64,
        within: Option<(Vector, Vector)>,
    ) -> Result<Self> {
        work(py, || match within {
            Some((min, max)) => {
                Ok(Self(VoxelGrid::from_mesh_within(&mesh.0, voxel_size, &Aabb { min, max })?))
            }
            None => Ok(Self(VoxelGrid::from_mesh(&mesh.0, voxel_size)?)),
        })
    }

    #[staticmethod]
    fn read(py: Python<'_>, to: &Queue, path: PathBuf) -> Result<Self> {
        work(py, || Ok(Self(read_voxel_grid(&to.device, path)?)))
    }

    fn write(&self, py: Python<'_>, path: PathBuf, encoding: &str) -> Result<()> {
        work(py, || Ok(write_voxel_grid(path, &self.0, choose("encoding", encoding, &ENCODINGS)?)?))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    #[getter]
    fn lattice(&self) -> LatticeParts {
        (self.0.lattice().origin, self.0.lattice().voxel_size)
    }

    #[getter]
    fn cells(&self) -> Table {
        Table::shaped(self.0.cells().clone(), vec![self.0.len(), 3], DataType::I32)
    }

    #[getter]
    fn colors(&self) -> Option<Table> {
        self.0.colors().cloned().map(Table::from)
    }

    fn with_lattice(&self, lattice: LatticeParts) -> Result<Self> {
        Ok(Self(self.0.clone().with_lattice(to_lattice(lattice))?))
    }

    fn with_colors(&self, colors: Option<&Table>) -> Result<Self> {
        Ok(Self(self.0.clone().with_colors(rows_if_any("colors", colors)?)?))
    }

    fn painted(&self, py: Python<'_>, color: [f32; 3], selection: Option<&Selection>) -> Result<Self> {
        work(py, || match selection {
            Some(selection) => Ok(Self(self.0.painted_at(&selection.0, color)?)),
            None => Ok(Self(self.0.painted(color)?)),
        })
    }

    fn centers(&self, py: Python<'_>) -> Result<Cloud> {
        work(py, || Ok(Cloud(self.0.centers()?)))
    }

    fn bounds(&self, py: Python<'_>) -> Result<Option<(Vector, Vector)>> {
        work(py, || Ok(self.0.bounds()?.map(|it| (it.min, it.max))))
    }

    fn find(&self, py: Python<'_>, points: &Cloud) -> Result<Table> {
        work(py, || Ok(self.0.find(&points.0)?.into()))
    }

    fn contains(&self, py: Python<'_>, points: &Cloud) -> Result<Table> {
        work(py, || Ok(self.0.contains(&points.0)?.into()))
    }

    fn select(&self, py: Python<'_>, selection: &Selection) -> Result<Self> {
        work(py, || Ok(Self(self.0.select(&selection.0)?)))
    }

    fn merged(&self, py: Python<'_>, other: &Self) -> Result<Self> {
        work(py, || Ok(Self(self.0.merged(&other.0)?)))
    }

    /// `camera` is a width, a height, fx, fy, cx and cy.
    fn carved(
        &self,
        py: Python<'_>,
        image: &Table,
        is_depth: bool,
        camera: (usize, usize, f64, f64, f64, f64),
        pose: Matrix,
        keeps_unseen: bool,
    ) -> Result<Self> {
        let name = if is_depth { "depth" } else { "mask" };
        image.check_type(name, DataType::F32)?;
        let ([rows, columns] | [rows, columns, 1]) = image.shape[..] else {
            return Err(image.wrong_shape(name, "(H, W)").into());
        };
        let (width, height, fx, fy, cx, cy) = camera;
        let camera = Intrinsics { width, height, fx, fy, cx, cy };
        let outside = if keeps_unseen { Outside::Keep } else { Outside::Remove };
        let carve = if is_depth { VoxelGrid::carved_by_depth } else { VoxelGrid::carved_by_silhouette };
        work(py, || {
            let image = Image::<f32>::new(image.buffer::<f32>()?, columns, rows, 1)?;
            Ok(Self(carve(&self.0, &image, &camera, &Transform::from_matrix(pose)?, outside)?))
        })
    }
}
