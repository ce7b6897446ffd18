//! Groups, lights and scenes.

use std::sync::Arc;

use any3d::cloud::Transform;
use any3d::render::{self, Array, Geometry, Instance, Rate, Shape};
use pyo3::prelude::*;

use super::material::{AttributeName, Material};
use super::{Bounds, Field, Model, on_host};
use crate::dlpack::DataType;
use crate::error::Result;
use crate::geometry::{Matrix, Table, choose, work};
use crate::queue::Queue;

/// Rows of one to four.
fn rows(name: &'static str, table: &Table) -> Result<Array<f32>> {
    table.check_type(name, DataType::F32)?;
    Ok(match table.shape[..] {
        [_] | [.., 1] => table.buffer::<f32>()?.into(),
        [.., 2] => table.buffer::<[f32; 2]>()?.into(),
        [.., 3] => table.buffer::<[f32; 3]>()?.into(),
        [.., 4] => table.buffer::<[f32; 4]>()?.into(),
        _ => return Err(table.wrong_shape(name, "(N, 1 to 4)").into()),
    })
}

fn indices(table: &Table) -> Result<Array<u32>> {
    table.check_type("indices", DataType::I32)?;
    Ok(match table.shape[..] {
        [_, 2] => table.buffer::<[u32; 2]>()?.into(),
        [_, 3] => table.buffer::<[u32; 3]>()?.into(),
        _ => table.buffer::<u32>()?.into(),
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Surface {
    shape: String,
    vertices: Table,
    indices: Option<Table>,
    radius: f32,
    radii: Option<Table>,
    caps: [bool; 2],
    attributes: Vec<(AttributeName, String, Table)>,
    material: Material,
    id: u32,
}

impl Surface {
    fn made(&self) -> Result<render::Surface> {
        let shapes = [
            ("triangles", Shape::Triangle),
            ("quads", Shape::Quad),
            ("spheres", Shape::Sphere),
            ("cylinders", Shape::Cylinder),
            ("cones", Shape::Cone),
            ("capsules", Shape::Capsule),
        ];
        let rates = [("vertex", Rate::Vertex), ("shape", Rate::Shape), ("corner", Rate::Corner)];
        let mut made =
            Geometry::new(choose("shape", &self.shape, &shapes)?, rows("vertices", &self.vertices)?);
        made.indices = self.indices.as_ref().map(indices).transpose()?;
        made.radii = self.radii.as_ref().map(|radii| rows("radius", radii)).transpose()?;
        (made.radius, made.caps) = (self.radius, self.caps);
        for (name, rate, values) in &self.attributes {
            made =
                made.with_attribute(name.attribute()?, choose("per", rate, &rates)?, rows("values", values)?);
        }
        let mut surface = render::Surface::new(made, self.material.made()?);
        surface.id = self.id;
        Ok(surface)
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Volume {
    field: Py<Field>,
    range: [f32; 2],
    colors: Vec<[f32; 3]>,
    extinctions: Vec<f32>,
    albedo: f32,
    emission: f32,
    anisotropy: f32,
    id: u32,
}

impl Volume {
    fn made(self) -> render::Volume {
        let mut made =
            render::Volume::new(self.field.get().0.clone(), self.range, self.colors, self.extinctions);
        (made.albedo, made.emission) = (self.albedo, self.emission);
        (made.anisotropy, made.id) = (self.anisotropy, self.id);
        made
    }
}

/// The field, the level, the material and the id.
type Isosurface = (Py<Field>, f32, Material, u32);

/// What moves as one.
#[pyclass(frozen, module = "any3d._native")]
pub struct Group(pub Arc<render::Group>);

#[pymethods]
impl Group {
    /// With `before`, it takes the structure of that group's tree.
    #[new]
    fn new(
        py: Python<'_>,
        surfaces: Vec<Surface>,
        volumes: Vec<Volume>,
        isosurfaces: Vec<Isosurface>,
        before: Option<&Self>,
        to: &Queue,
    ) -> Result<Self> {
        work(py, || {
            let surfaces = surfaces.iter().map(Surface::made).collect::<Result<_>>()?;
            let mut group = match before {
                Some(before) => {
                    let mut group = render::Group::clone(&before.0);
                    group.refit(surfaces).map(|()| group)
                }
                None => render::Group::new(&to.device, surfaces),
            }?;
            group.volumes = volumes.into_iter().map(Volume::made).collect();
            let isosurfaces = isosurfaces.iter().map(|(field, level, material, id)| {
                let mut made = render::Isosurface::new(field.get().0.clone(), *level, material.made()?);
                made.id = *id;
                Ok(made)
            });
            group.isosurfaces = isosurfaces.collect::<Result<_>>()?;
            Ok(Self(group.into()))
        })
    }
}

/// An image of the whole sky on a device.
#[pyclass(frozen, module = "any3d._native")]
pub struct Sky(render::Sky);

#[pymethods]
impl Sky {
    #[new]
    fn new(py: Python<'_>, image: &Table, to: &Queue) -> Result<Self> {
        let [height, width, 3] = image.shape[..] else {
            return Err(image.wrong_shape("image", "(H, W, 3)").into());
        };
        work(py, || {
            Ok(Self(render::Sky::new(&to.device, [width, height], &on_host("image", image, DataType::F32)?)?))
        })
    }
}

type Triple = [f32; 3];

/// The first variant whose keys are all there.
#[derive(FromPyObject)]
enum Light {
    #[pyo3(from_item_all)]
    Quad { corner: Triple, edges: [Triple; 2], radiance: Triple, sides: [bool; 2], is_visible: bool },
    #[pyo3(from_item_all)]
    Ambient { radiance: Triple },
    #[pyo3(from_item_all)]
    Spot { position: Triple, direction: Triple, intensity: Triple, opening: f32, falloff: f32 },
    #[pyo3(from_item_all)]
    Point { position: Triple, intensity: Triple },
    #[pyo3(from_item_all)]
    Directional { direction: Triple, irradiance: Triple, angular_diameter: f32 },
    #[pyo3(from_item_all)]
    Sky { image: Py<Sky>, scale: Triple, up: Triple, direction: Triple, is_visible: bool },
}

impl Light {
    fn made(self) -> render::Light {
        use render::Light::{Ambient, Directional, Point, Quad, Sky, Spot};
        match self {
            Self::Quad { corner, edges, radiance, sides, is_visible } => {
                Quad { corner, edges, radiance, sides, is_visible }
            }
            Self::Ambient { radiance } => Ambient { radiance },
            Self::Spot { position, direction, intensity, opening, falloff } => {
                Spot { position, direction, intensity, opening, falloff }
            }
            Self::Point { position, intensity } => Point { position, intensity },
            Self::Directional { direction, irradiance, angular_diameter } => {
                Directional { direction, irradiance, angular_diameter }
            }
            Self::Sky { image, scale, up, direction, is_visible } => {
                Sky { image: image.get().0.clone(), scale, up, direction, is_visible }
            }
        }
    }
}

/// Instances and lights, ready to be rendered.
#[pyclass(frozen, module = "any3d._native")]
pub struct Scene(pub render::Scene);

#[pymethods]
impl Scene {
    #[new]
    fn new(
        py: Python<'_>,
        instances: Vec<(Py<Group>, Matrix, u32)>,
        models: Vec<Py<Model>>,
        lights: Vec<Light>,
        to: &Queue,
    ) -> Result<Self> {
        work(py, || {
            let instances = instances.iter().map(|(group, rows, id)| {
                let mut made = Instance::new(group.get().0.clone(), Transform::from_matrix(*rows)?);
                made.id = *id;
                Ok(made)
            });
            let instances =
                instances.chain(models.iter().flat_map(|model| model.get().0.instances.clone()).map(Ok));
            let lights = Vec::from_iter(lights.into_iter().map(Light::made));
            Ok(Self(render::Scene::new(&to.device, &instances.collect::<Result<Vec<_>>>()?, &lights)?))
        })
    }

    #[getter]
    fn bounds(&self) -> Bounds {
        self.0.bounds()
    }
}
