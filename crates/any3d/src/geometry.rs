//! Moves clouds between files and devices.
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
