//! Files and ROS messages of images and cameras.

use std::path::PathBuf;

use any3d::cloud::Transform;
use any3d::formats::{self, RosImage};
use any3d::image_files;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::raster::{Raster, Stored};
use super::{Camera, camera, intrinsics};
use crate::error::Result;
use crate::geometry::{Matrix, work};
use crate::queue::Queue;

/// A message's height, width, encoding, is_bigendian and step.
type Layout = (u32, u32, String, bool, u32);

#[pyfunction]
pub fn read_image(py: Python<'_>, path: PathBuf, to: &Queue) -> Result<Raster> {
    work(py, || Ok(Raster(image_files::read_image(&to.device, path)?)))
}

#[pyfunction]
pub fn read_depth(
    py: Python<'_>,
    path: PathBuf,
    encoding: Stored,
    max_depth: Option<f64>,
    to: &Queue,
) -> Result<Raster> {
    work(py, || Ok(Raster::of(image_files::read_depth(&to.device, path, encoding.encoding(max_depth)?)?)))
}

/// Only JPEG has a quality.
#[pyfunction]
pub fn write_image(py: Python<'_>, path: PathBuf, image: &Raster, quality: u8) -> Result<()> {
    let is_jpeg = |suffix: &std::ffi::OsStr| ["jpg", "jpeg"].iter().any(|it| suffix.eq_ignore_ascii_case(it));
    work(py, || match path.extension().is_some_and(is_jpeg) {
        true => Ok(formats::write_jpeg(&path, &image_files::download_image(&image.0)?, quality)?),
        false => Ok(image_files::write_image(&path, &image.0)?),
    })
}

#[pyfunction]
pub fn read_camera(py: Python<'_>, path: PathBuf) -> Result<(Camera, Option<Matrix>)> {
    let (found, pose) = work(py, || Ok(image_files::read_camera(path)?))?;
    Ok((camera(found), pose.map(|pose| pose.matrix())))
}

#[pyfunction]
pub fn write_camera(py: Python<'_>, path: PathBuf, camera: Camera, pose: Option<Matrix>) -> Result<()> {
    let pose = pose.map(Transform::from_matrix).transpose()?;
    work(py, || Ok(image_files::write_camera(path, &intrinsics(camera)?, pose.as_ref())?))
}

#[pyfunction]
pub fn image_from_message(py: Python<'_>, layout: Layout, data: &[u8], to: &Queue) -> Result<Raster> {
    let (height, width, encoding, is_bigendian, step) = layout;
    let message = RosImage { height, width, encoding, is_bigendian, step, data: data.into() };
    work(py, || Ok(Raster(image_files::upload_ros_image(&to.device, &message)?)))
}

#[pyfunction]
pub fn image_to_message<'py>(
    py: Python<'py>,
    image: &Raster,
    encoding: Option<&str>,
) -> Result<(Layout, Bound<'py, PyBytes>)> {
    let RosImage { height, width, encoding, is_bigendian, step, data } =
        work(py, || Ok(image_files::download_ros_image(&image.0, encoding)?))?;
    Ok(((height, width, encoding, is_bigendian, step), PyBytes::new(py, &data)))
}
