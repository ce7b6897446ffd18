//! Depth with its colour.

use any3d::cloud::Transform;
use any3d::image::{AnyImage, Color, Projection, Rgbd};
use pyo3::prelude::*;

use super::{Camera, Raster, Smoothing, bilateral, intrinsics};
use crate::error::Result;
use crate::geometry::{Cloud, Matrix, count, work};

/// An RGB-D frame.
#[pyclass(frozen, module = "any3d._native")]
pub struct Frame(pub Rgbd);

#[pymethods]
impl Frame {
    /// One channel of floats is an intensity, and any other colour becomes 8-bit RGB.
    #[new]
    fn new(py: Python<'_>, depth: &Raster, color: Option<&Raster>) -> Result<Self> {
        work(py, || {
            let color = color.map(|color| match &color.0 {
                AnyImage::F32(image) if image.channels() == 1 => Ok(Color::Intensity(image.clone())),
                other => other.to_color(),
            });
            Ok(Self(Rgbd::new(depth.depths()?.clone(), color.transpose()?)?))
        })
    }

    #[getter]
    fn depth(&self) -> Raster {
        Raster::of(self.0.depth().clone())
    }

    #[getter]
    fn color(&self) -> Option<Raster> {
        self.0.color().map(|color| match color {
            Color::Rgb(image) => Raster::of(image.clone()),
            Color::Intensity(image) => Raster::of(image.clone()),
        })
    }

    fn smoothed(&self, py: Python<'_>, filter: Smoothing) -> Result<Self> {
        work(py, || Ok(Self(self.0.smoothed(bilateral(filter)?)?)))
    }

    fn pyramid(&self, py: Python<'_>, levels: i64, max_jump: f64) -> Result<Vec<Self>> {
        work(py, || Ok(self.0.pyramid(count("levels", levels)?, max_jump)?.into_iter().map(Self).collect()))
    }

    #[allow(clippy::too_many_arguments)]
    fn to_cloud(
        &self,
        py: Python<'_>,
        camera: Camera,
        pose: Matrix,
        stride: i64,
        max_depth: f64,
        keeps_holes: bool,
        with_normals: bool,
    ) -> Result<Cloud> {
        let (pose, stride) = (Transform::from_matrix(pose)?, count("stride", stride)?);
        let projection = Projection { pose, stride, max_depth, keeps_holes, with_normals };
        work(py, || Ok(Cloud(self.0.to_cloud(&intrinsics(camera)?, projection)?)))
    }
}
