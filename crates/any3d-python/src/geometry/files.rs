//! Files and ROS messages of clouds, meshes and line sets.

use std::path::PathBuf;

use any3d::formats::{self, Geometry, GeometryEncoding, GeometryFormat, GeometryWriteOptions};
use any3d::formats::{LasMetadata, PointCloud2, PointField};
use any3d::geometry::{download_cloud, upload_cloud};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::cloud::Cloud;
use super::table::{Table, rows_if_any};
use super::{choose, work};
use crate::error::Result;
use crate::queue::Queue;

const ENCODINGS: [(&str, GeometryEncoding); 4] = [
    ("ascii", GeometryEncoding::Ascii),
    ("binary", GeometryEncoding::Binary),
    ("big_endian", GeometryEncoding::BigEndian),
    ("compressed", GeometryEncoding::Compressed),
];

/// A message's height, width, fields, is_bigendian, point_step, row_step and is_dense.
type Layout = (u32, u32, Vec<(String, u32, u8, u32)>, bool, u32, u32, bool);

/// What a LAS file says beside its points, such as its coordinate system.
#[pyclass(frozen, from_py_object, module = "any3d._native")]
#[derive(Clone)]
pub struct Survey(LasMetadata);

/// What a file or a message holds, on the host.
#[pyclass(frozen, module = "any3d._native")]
pub struct Contents(Geometry);

#[pymethods]
impl Contents {
    #[new]
    #[pyo3(signature = (vertices, *, faces = None, lines = None, grid = None, survey = None))]
    fn new(
        py: Python<'_>,
        vertices: &Cloud,
        faces: Option<&Table>,
        lines: Option<&Table>,
        grid: Option<[usize; 2]>,
        survey: Option<Survey>,
    ) -> Result<Self> {
        work(py, || {
            let mut geometry = download_cloud(&vertices.0)?;
            geometry.faces = rows_if_any("faces", faces)?.map_or(Ok(Vec::new()), |faces| faces.download())?;
            geometry.lines = rows_if_any("lines", lines)?.map_or(Ok(Vec::new()), |lines| lines.download())?;
            (geometry.grid, geometry.las) = (grid, survey.map(|survey| survey.0));
            Ok(Self(geometry))
        })
    }

    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf) -> Result<Self> {
        work(py, || Ok(Self(formats::read_geometry(path)?)))
    }

    /// Says what the format lost.
    fn write(&self, py: Python<'_>, path: PathBuf, encoding: Option<&str>) -> Result<Vec<String>> {
        let mut options = GeometryWriteOptions::default();
        options.encoding = encoding.map(|name| choose("encoding", name, &ENCODINGS)).transpose()?;
        work(py, || {
            formats::write_geometry_with(&path, &self.0, &options)?;
            Ok(GeometryFormat::from_path(&path)?.losses(&self.0, &options))
        })
    }

    #[staticmethod]
    fn from_message(py: Python<'_>, layout: Layout, data: &[u8]) -> Result<Self> {
        let (height, width, fields, is_bigendian, point_step, row_step, is_dense) = layout;
        let field = |(name, offset, datatype, count)| PointField { name, offset, datatype, count };
        let (fields, data) = (fields.into_iter().map(field).collect(), data.into());
        let message =
            PointCloud2 { height, width, fields, is_bigendian, point_step, row_step, data, is_dense };
        work(py, || Ok(Self(message.to_geometry()?)))
    }

    fn to_message<'py>(&self, py: Python<'py>) -> Result<(Layout, Bound<'py, PyBytes>)> {
        let PointCloud2 { height, width, fields, is_bigendian, point_step, row_step, data, is_dense } =
            work(py, || Ok(PointCloud2::from_geometry(&self.0)?))?;
        let fields = fields.into_iter().map(|it| (it.name, it.offset, it.datatype, it.count)).collect();
        Ok(((height, width, fields, is_bigendian, point_step, row_step, is_dense), PyBytes::new(py, &data)))
    }

    fn vertices(&self, py: Python<'_>, to: &Queue) -> Result<Cloud> {
        work(py, || Ok(Cloud(upload_cloud(&to.device, &self.0)?)))
    }

    fn faces(&self, py: Python<'_>, to: &Queue) -> Result<Table> {
        work(py, || Ok(to.device.upload(&self.0.faces)?.into()))
    }

    fn lines(&self, py: Python<'_>, to: &Queue) -> Result<Table> {
        work(py, || Ok(to.device.upload(&self.0.lines)?.into()))
    }

    #[getter]
    fn grid(&self) -> Option<(usize, usize)> {
        self.0.grid.map(Into::into)
    }

    #[getter]
    fn survey(&self) -> Option<Survey> {
        self.0.las.clone().map(Survey)
    }
}
