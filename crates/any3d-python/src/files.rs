//! Files of volumes, meshes and splats.

use std::path::PathBuf;

use any3d::formats::{self, Mesh, SplatFormat, Values};
use any3d::runtime::Element;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::array::Array;
use crate::dlpack::{DataType, Tensor};
use crate::error::Result;
use crate::splat_cloud::{self, SplatFields};
use crate::surface::{Placement, reverse_axes};

/// A file's stored values with the slowest axis first, and their place and scaling.
#[pyfunction]
pub fn read_volume(py: Python<'_>, path: PathBuf) -> Result<(Array, Placement)> {
    let volume = py.detach(|| formats::read_volume(path))?;
    let shape = volume.size.into_iter().rev().collect();
    let values = match volume.values {
        Values::U8(values) => Array::on_host(values, shape, DataType::U8),
        Values::I16(values) => Array::on_host(values, shape, DataType::I16),
        Values::U16(values) => Array::on_host(values, shape, DataType::U16),
        Values::F16(values) => Array::on_host(values, shape, DataType::F16),
        Values::F32(values) => Array::on_host(values, shape, DataType::F32),
    };
    Ok((values, (reverse_axes(volume.index_to_world), volume.slope, volume.intercept)))
}

fn rows<T: Element>(
    name: &'static str,
    capsule: &Bound<'_, PyCapsule>,
    data_type: DataType,
) -> Result<Vec<[T; 3]>> {
    let tensor = Tensor::borrow(name, capsule)?;
    let [_, 3] = tensor.shape[..] else { return Err(tensor.wrong_shape("(N, 3)").into()) };
    Ok(tensor.on_host(data_type)?.to_vec())
}

/// Writes a mesh whose arrays are on the host, with faces that are not negative.
#[pyfunction]
pub fn write_mesh(
    py: Python<'_>,
    path: PathBuf,
    vertices: &Bound<'_, PyCapsule>,
    faces: &Bound<'_, PyCapsule>,
    normals: Option<&Bound<'_, PyCapsule>>,
) -> Result<()> {
    let mut mesh =
        Mesh::new(rows("vertices", vertices, DataType::F32)?, rows("faces", faces, DataType::I32)?);
    mesh.normals = normals.map(|normals| rows("normals", normals, DataType::F32)).transpose()?;
    Ok(py.detach(|| formats::write_mesh(path, &mesh))?)
}

/// The splats of a file.
#[pyfunction]
pub fn read_splats(py: Python<'_>, path: PathBuf) -> Result<SplatFields<Array>> {
    Ok(splat_cloud::to_python(py.detach(|| formats::read_splats(path))?))
}

/// Writes splats whose arrays are on the host, and says what the format lost.
#[pyfunction]
pub fn write_splats(
    py: Python<'_>,
    path: PathBuf,
    fields: SplatFields<Bound<'_, PyCapsule>>,
) -> Result<Vec<String>> {
    let cloud = splat_cloud::from_python(fields)?;
    let format = SplatFormat::for_writing(&path)?;
    Ok(py.detach(|| formats::write_splats(path, &cloud).map(|()| format.losses(&cloud)))?)
}

/// Replaces a file all at once, or not at all.
#[pyfunction]
pub fn write_bytes(py: Python<'_>, path: PathBuf, contents: &[u8]) -> Result<()> {
    Ok(py.detach(|| formats::write_atomically(path, |out| out.write_all(contents)))?)
}
