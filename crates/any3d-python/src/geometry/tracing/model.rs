//! Files, ready to be drawn.

use std::path::PathBuf;

use any3d::formats::read_hdr_image;
use any3d::rendering::{self, Lighting, Style};
use pyo3::prelude::*;

use super::Scene;
use super::camera::Camera;
use crate::array::Array;
use crate::dlpack::DataType;
use crate::error::Result;
use crate::geometry::{Vector, choose, work};
use crate::queue::Queue;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Options {
    color: Option<[f32; 3]>,
    radius: Option<f32>,
    flat: bool,
    level: Option<f64>,
    range: Option<[f64; 2]>,
    density: Option<f32>,
}

/// Some files on a device.
#[pyclass(frozen, module = "any3d._native")]
pub struct Model(pub rendering::Model);

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python<'_>, paths: Vec<PathBuf>, options: Options, to: &Queue) -> Result<Self> {
        let mut style = Style::default();
        (style.color, style.radius, style.is_flat) = (options.color, options.radius, options.flat);
        (style.level, style.range, style.density) = (options.level, options.range, options.density);
        work(py, || Ok(Self(rendering::Model::read(&to.device, &paths, &style)?)))
    }

    #[getter]
    fn warnings(&self) -> Vec<(usize, String)> {
        self.0.warnings.clone()
    }

    #[getter]
    fn origin(&self) -> Vector {
        self.0.origin
    }

    #[getter]
    fn up(&self) -> Vector {
        self.0.up
    }

    fn camera(&self, py: Python<'_>, size: [u32; 2]) -> Result<Camera> {
        work(py, || Ok(self.0.camera(&self.0.view(size)?)?.into()))
    }

    fn scene(&self, py: Python<'_>, camera: Camera, lights: &str) -> Result<Scene> {
        let kinds = [("auto", &Lighting::Automatic), ("studio", &Lighting::Studio), ("own", &Lighting::Own)];
        work(py, || Ok(Scene(self.0.scene(&camera.made()?, choose("lights", lights, &kinds)?)?)))
    }
}

/// An image as (H, W, 4) linear light on the host.
#[pyfunction]
pub fn read_radiance(py: Python<'_>, path: PathBuf) -> Result<Array> {
    let image = work(py, || Ok(read_hdr_image(path)?))?;
    let [width, height] = image.size.map(|side| side as usize);
    Ok(Array::on_host(image.pixels, vec![height, width, 4], DataType::F32))
}
