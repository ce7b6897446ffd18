//! What a viewer shows. An item shares the memory of what it is made from.

use std::path::PathBuf;

use any3d::cloud::PointCloud;
use any3d::geometry::download_cloud;
use any3d::view::{Coloring, Field, Object, Texture, Vertices};
use any3d::{f16, viewer};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::style::Changes;
use crate::dlpack::DataType;
use crate::error::Result;
use crate::geometry::robotics::Voxels;
use crate::geometry::{Cloud, Lines, Table, Triangles, work};
use crate::queue::Queue;
use crate::splat_cloud::{self, SplatFields};
use crate::surface::{Placement, reverse_axes};

/// The number of points that say which way is up.
const SAMPLE: usize = 4096;

/// Named values in float32, one for each point.
type Attributes = Vec<(String, Table)>;

#[pyclass(frozen, from_py_object, module = "any3d._native")]
#[derive(Clone)]
pub struct Item(pub viewer::Item);

fn vertices(cloud: &PointCloud, attributes: Attributes) -> Result<Vertices> {
    let mut vertices = Vertices::new(cloud.offsets().clone());
    (vertices.normals, vertices.colors) = (cloud.normals().cloned(), cloud.colors().cloned());
    for (name, values) in attributes {
        vertices.attributes.push((name, values.rows("attributes")?));
    }
    Ok(vertices)
}

impl Item {
    fn of(object: Object) -> Self {
        Self(viewer::Item::new("", object))
    }
}

#[pymethods]
impl Item {
    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf, to: &Queue) -> Result<Self> {
        work(py, || Ok(Self(viewer::Item::read(&to.device, path)?)))
    }

    /// It is upright and coloured as a file of the cloud would be.
    #[staticmethod]
    fn points(py: Python<'_>, cloud: &Cloud, attributes: Attributes) -> Result<Self> {
        work(py, || {
            let Cloud(cloud) = cloud;
            let mut item = Self::of(Object::points(vertices(cloud, attributes)?)?.moved(cloud.origin()));
            let bare = cloud.bare().with_colors(cloud.colors().cloned())?;
            let sample = download_cloud(&bare.select(&cloud.every(cloud.len() / SAMPLE + 1)?)?)?;
            let model = viewer::Item::of_geometry(cloud.device(), "", &sample)?;
            if !cloud.is_empty() {
                (item.0.up, item.0.style.coloring) = (model.up, model.style.coloring);
            }
            Ok(item)
        })
    }

    #[staticmethod]
    fn mesh(py: Python<'_>, mesh: &Triangles, attributes: Attributes) -> Result<Self> {
        let (cloud, faces) = (mesh.0.vertices(), mesh.0.faces().clone());
        work(py, || {
            Ok(Self::of(Object::mesh(vertices(cloud, attributes)?, faces, None)?.moved(cloud.origin())))
        })
    }

    #[staticmethod]
    fn lines(py: Python<'_>, lines: &Lines, attributes: Attributes) -> Result<Self> {
        let (cloud, pairs, colors) = (lines.0.points(), lines.0.lines().clone(), lines.0.colors().cloned());
        work(py, || {
            Ok(Self::of(Object::lines(vertices(cloud, attributes)?, pairs, colors)?.moved(cloud.origin())))
        })
    }

    #[staticmethod]
    fn voxels(py: Python<'_>, voxels: &Voxels) -> Result<Self> {
        let (lattice, cells, colors) =
            (voxels.0.lattice(), voxels.0.cells().clone(), voxels.0.colors().cloned());
        work(py, || Ok(Self::of(Object::voxels(cells, colors, lattice.origin, lattice.voxel_size)?)))
    }

    #[staticmethod]
    fn volume(py: Python<'_>, values: &Table, placement: Placement) -> Result<Self> {
        let [depth, height, width] = values.shape[..] else {
            return Err(values.wrong_shape("volume", "(D, H, W)").into());
        };
        work(py, || {
            let (size, (affine, slope, intercept)) = ([width, height, depth], placement);
            let mut field = match values.data_type {
                DataType::U8 => Field::new::<u8>(values.buffer()?, size),
                DataType::I16 => Field::new::<i16>(values.buffer()?, size),
                DataType::U16 => Field::new::<u16>(values.buffer()?, size),
                DataType::F16 => Field::new::<f16>(values.buffer()?, size),
                _ => {
                    values.check_type("volume", DataType::F32)?;
                    Field::new::<f32>(values.buffer()?, size)
                }
            };
            (field.index_to_world, field.slope, field.intercept) = (reverse_axes(affine), slope, intercept);
            Ok(Self::of(Object::volume(field)?))
        })
    }

    #[staticmethod]
    fn splats(py: Python<'_>, fields: SplatFields<Bound<'_, PyCapsule>>, to: &Queue) -> Result<Self> {
        let cloud = splat_cloud::from_python(fields)?;
        work(py, || Ok(Self(viewer::Item::of_splats(&to.device, "", &cloud)?)))
    }

    /// RGBA bytes on a rectangle from the origin along x and y, with a unit for each pixel.
    #[staticmethod]
    fn picture(py: Python<'_>, pixels: &Table) -> Result<Self> {
        pixels.check_type("pixels", DataType::U8)?;
        let [height, width, 4] = pixels.shape[..] else {
            return Err(pixels.wrong_shape("pixels", "(H, W, 4)").into());
        };
        work(py, || {
            let (device, uvs) = (pixels.device(), [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]]);
            let corners = uvs.map(|[u, v]: [f32; 2]| [u * width as f32, (1.0 - v) * height as f32, 0.0]);
            let size = [width, height].map(|side| side as u32);
            let texture = Texture::new(size, pixels.buffer::<[u8; 4]>()?, device.upload(&uvs)?);
            let (corners, faces) = (device.upload(&corners)?, device.upload(&[[0, 1, 2], [0, 2, 3]])?);
            Ok(Self::of(Object::mesh(Vertices::new(corners), faces, Some(texture))?))
        })
    }

    /// The same items, with a colour each if several have none.
    #[staticmethod]
    fn told_apart(items: Vec<Item>) -> Vec<Self> {
        let mut items = Vec::from_iter(items.into_iter().map(|item| item.0));
        viewer::tell_apart(&mut items);
        items.into_iter().map(Self).collect()
    }

    fn with_up(&self, up: [f64; 3]) -> Self {
        let mut item = self.0.clone();
        item.up = Some(up);
        if let Coloring::Height(own) = &mut item.style.coloring {
            *own = up;
        }
        Self(item)
    }

    fn styled(&self, changes: Changes) -> Result<Self> {
        let mut item = self.0.clone();
        item.style = changes.applied(&item)?;
        Ok(Self(item))
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.0.warnings.clone()
    }
}
