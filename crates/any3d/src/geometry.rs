//! Moves clouds, meshes and line sets between files and devices.
//!
//! ```
//! use any3d::cloud::PointCloud;
//! use any3d::{Device, geometry};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("survey.ply");
//! let device = Device::open_default()?;
//! geometry::write_cloud(&path, &PointCloud::upload_f64(&device, &[[5e6, 0.001, 0.0]])?)?;
//! assert_eq!(geometry::read_cloud(&device, &path)?.download()?, [[5e6, 0.001, 0.0]]);
//! # Ok::<(), any3d::Error>(())
//! ```

use std::path::Path;
use std::sync::Arc;

use crate::cloud::{Attribute, ElementType, PointCloud, Vectors};
use crate::formats::{self, AttributeValues, Geometry, Positions};
use crate::mesh::{LineSet, TriangleMesh};
use crate::{Device, Result, runtime};

macro_rules! attribute_copies {
    ($($variant:ident),+) => {
        fn upload_attribute(device: &Device, attribute: &formats::Attribute) -> runtime::Result<Attribute> {
            let element = match attribute.values {
                $(AttributeValues::$variant(_) => ElementType::$variant,)+
            };
            let bytes = device.upload(attribute.values.as_bytes())?;
            Attribute::new(&attribute.name, element, attribute.components, bytes)
        }

        fn download_attribute(attribute: &Attribute) -> runtime::Result<formats::Attribute> {
            let (device, bytes) = (attribute.bytes().device(), attribute.bytes().view());
            let values = match attribute.element() {
                $(ElementType::$variant => AttributeValues::$variant(device.download(bytes.cast())?),)+
                other => unreachable!("files hold attributes of every type, but not {other:?}"),
            };
            Ok(formats::Attribute::new(attribute.name(), attribute.width(), values))
        }
    };
}

attribute_copies!(U8, I8, U16, I16, U32, I32, U64, I64, F32, F64);

/// Copies the vertices to a device in their own precision, with all that goes with each.
pub fn upload_cloud(device: &Device, geometry: &Geometry) -> runtime::Result<PointCloud> {
    let upload = |vectors: &Option<Vec<[f32; 3]>>| {
        vectors.as_ref().map(|vectors| device.upload(vectors).map(Arc::new)).transpose()
    };
    let points = match &geometry.positions {
        Positions::F32(points) => PointCloud::upload(device, points)?,
        Positions::F64(points) => PointCloud::upload_f64(device, points)?,
    };
    let cloud = points.with_normals(upload(&geometry.normals)?)?.with_colors(upload(&geometry.colors)?)?;
    let mut attributes = geometry.attributes.iter();
    attributes.try_fold(cloud, |cloud, attribute| cloud.with_attribute(upload_attribute(device, attribute)?))
}

/// Copies a cloud to the host.
pub fn download_cloud(cloud: &PointCloud) -> runtime::Result<Geometry> {
    let download = |vectors: Option<&Vectors>| vectors.map(|vectors| vectors.download()).transpose();
    let mut geometry = match cloud.points_f64() {
        Some(points) => Geometry::new(points.download()?),
        None => Geometry::new(cloud.offsets().download()?),
    };
    (geometry.normals, geometry.colors) = (download(cloud.normals())?, download(cloud.colors())?);
    geometry.attributes =
        cloud.attributes().iter().map(download_attribute).collect::<runtime::Result<_>>()?;
    Ok(geometry)
}

/// Reads the points of a cloud, or the vertices of a mesh or line set, onto a device.
pub fn read_cloud(device: &Device, path: impl AsRef<Path>) -> Result<PointCloud> {
    Ok(upload_cloud(device, &formats::read_geometry(path)?)?)
}

/// Writes a cloud in the format that the file's extension names.
pub fn write_cloud(path: impl AsRef<Path>, cloud: &PointCloud) -> Result<()> {
    Ok(formats::write_geometry(path, &download_cloud(cloud)?)?)
}

/// Copies the vertices and the faces to a device.
pub fn upload_mesh(device: &Device, geometry: &Geometry) -> runtime::Result<TriangleMesh> {
    TriangleMesh::new(upload_cloud(device, geometry)?, device.upload(&geometry.faces)?)
}

/// Copies a mesh to the host, without the normals of its faces.
pub fn download_mesh(mesh: &TriangleMesh) -> runtime::Result<Geometry> {
    let mut geometry = download_cloud(mesh.vertices())?;
    geometry.faces = mesh.faces().download()?;
    Ok(geometry)
}

/// Reads a mesh onto a device. That of a cloud's file has no faces.
pub fn read_mesh(device: &Device, path: impl AsRef<Path>) -> Result<TriangleMesh> {
    Ok(upload_mesh(device, &formats::read_geometry(path)?)?)
}

/// Writes a mesh in the format that the file's extension names.
///
/// ```
/// use any3d::{Device, geometry, mesh::shapes};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("brick.obj");
/// let device = Device::open_default()?;
/// geometry::write_mesh(&path, &shapes::cuboid(&device, [1.0, 2.0, 3.0])?)?;
/// assert_eq!(geometry::read_mesh(&device, &path)?.volume()?, 6.0);
/// # Ok::<(), any3d::Error>(())
/// ```
pub fn write_mesh(path: impl AsRef<Path>, mesh: &TriangleMesh) -> Result<()> {
    Ok(formats::write_geometry(path, &download_mesh(mesh)?)?)
}

/// Copies the vertices and the lines to a device.
pub fn upload_lines(device: &Device, geometry: &Geometry) -> runtime::Result<LineSet> {
    LineSet::new(upload_cloud(device, geometry)?, device.upload(&geometry.lines)?)
}

/// Copies a line set to the host, without the colours of its lines.
pub fn download_lines(lines: &LineSet) -> runtime::Result<Geometry> {
    let mut geometry = download_cloud(lines.points())?;
    geometry.lines = lines.lines().download()?;
    Ok(geometry)
}

/// Reads a line set onto a device.
pub fn read_lines(device: &Device, path: impl AsRef<Path>) -> Result<LineSet> {
    Ok(upload_lines(device, &formats::read_geometry(path)?)?)
}

/// Writes a line set in the format that the file's extension names.
///
/// ```
/// use any3d::{Device, geometry, mesh::LineSet};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("rod.ply");
/// let device = Device::open_default()?;
/// geometry::write_lines(&path, &LineSet::upload(&device, &[[0.0; 3], [1.0; 3]], &[[1, 0]])?)?;
/// assert_eq!(geometry::read_lines(&device, &path)?.ends(0)?, [[1.0; 3], [0.0; 3]]);
/// # Ok::<(), any3d::Error>(())
/// ```
pub fn write_lines(path: impl AsRef<Path>, lines: &LineSet) -> Result<()> {
    Ok(formats::write_geometry(path, &download_lines(lines)?)?)
}
