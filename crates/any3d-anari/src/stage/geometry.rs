//! Geometries and surfaces.

use any3d_render::{Array, Attribute, Geometry, Isosurface, Rate, Shape, Surface};
use any3d_runtime::{Error, Result};

use super::material::{Finish, fix};
use super::{Stage, needed};
use crate::schema::{ATTRIBUTES, VARYING};
use crate::store::{Elements, View};
use crate::types::FLOAT32;

/// What a surface adds to its group.
#[derive(Clone)]
pub enum Drawn {
    Shapes(Box<Surface>),
    Levels(Vec<Isosurface>),
}

/// Indices on the device, and the number of vertices that they need.
#[derive(Clone)]
struct Indices(Array<u32>, usize);

/// The same for the two ends of each segment of a curve.
#[derive(Clone)]
struct Segments(Indices);

fn upload_indices(device: &any3d_runtime::Device, indices: &[u32]) -> Result<Indices> {
    let needs = indices.iter().copied().max().map_or(0, |last| last as usize + 1);
    Ok(Indices(device.upload(indices)?.into(), needs))
}

/// The number of shapes of a geometry that was made here.
fn count(geometry: &Geometry) -> usize {
    let vertices = geometry.vertices.view().len() / 3;
    geometry.indices.as_ref().map_or(vertices, |indices| indices.view().len()) / geometry.shape.corners()
}

/// The length of the shortest array with an element for each vertex. It must have as many as the indices need.
fn usable_vertices(view: View, needs: usize) -> Result<usize> {
    let attributes = ATTRIBUTES.iter().chain(&VARYING).map(|(_, names)| names[2]);
    let mut least = usize::MAX;
    for name in ["vertex.position", "vertex.radius", "vertex.cap"].into_iter().chain(attributes) {
        least = least.min(view.array(name)?.map_or(usize::MAX, |elements| elements.len()));
        if least < needs {
            return Err(Error::argument(
                name,
                format!("has {least} elements, but vertex {} is used", needs - 1),
            ));
        }
    }
    Ok(least)
}

impl Stage {
    fn indices(&mut self, elements: &Elements) -> Result<Indices> {
        self.shared(elements, |device| upload_indices(device, &elements.indices()))
    }

    /// A segment runs from each start to the next vertex.
    fn segments(&mut self, starts: Option<&Elements>, positions: &Elements) -> Result<Indices> {
        let made = self.shared(starts.unwrap_or(positions), |device| {
            let all = || Vec::from_iter(0..positions.len().saturating_sub(1) as u32).into();
            let pairs = Vec::from_iter(
                starts
                    .map_or_else(all, Elements::indices)
                    .iter()
                    .flat_map(|&own| [own, own.saturating_add(1)]),
            );
            upload_indices(device, &pairs).map(Segments)
        });
        Ok(made?.0)
    }

    fn shapes(&mut self, view: View) -> Result<Geometry> {
        let shape = match view.subtype()? {
            "triangle" => Shape::Triangle,
            "quad" => Shape::Quad,
            "sphere" => Shape::Sphere,
            "cylinder" => Shape::Cylinder,
            "cone" => Shape::Cone,
            _ => Shape::Capsule,
        };
        let (positions, index) = (view.required_array("vertex.position")?, view.array("primitive.index")?);
        let indices = match shape {
            Shape::Capsule => Some(self.segments(index.as_ref(), &positions)?),
            _ => index.map(|index| self.indices(&index)).transpose()?,
        };
        let whole = positions.len() - positions.len() % shape.corners();
        let vertices = match &indices {
            Some(Indices(_, needs)) => usable_vertices(view, *needs)?,
            None => usable_vertices(view, whole).map(|_| whole)?,
        };
        let mut geometry = Geometry::new(shape, self.floats(&positions.part(0, vertices)?)?);
        (geometry.indices, geometry.radius) = (indices.map(|own| own.0), view.float("radius"));
        geometry.caps = ["first", "second"].map(|end| [end, "both"].contains(&view.text("caps")));

        let shapes = count(&geometry);
        let first = |name, len| view.array(name)?.map(|own| own.part(0, len)).transpose();
        if let Some(radii) = first("vertex.radius", vertices)?.or(first("primitive.radius", shapes)?) {
            geometry.radii = Some(self.floats(&radii)?);
        }
        if let Some(caps) = first("vertex.cap", vertices)? {
            geometry.vertex_caps =
                Some(self.shared(&caps, |device| Ok(device.upload(caps.bytes())?.into()))?);
        }
        if let Some(ids) = first("primitive.id", shapes)? {
            geometry.primitive_ids = Some(self.indices(&ids)?.0);
        }
        let rates = [
            (3, Rate::Corner, shapes * shape.corners()),
            (2, Rate::Vertex, vertices),
            (1, Rate::Shape, shapes),
        ];
        for (attribute, names) in ATTRIBUTES.into_iter().chain(VARYING) {
            if let Some(&(place, rate, len)) = rates.iter().find(|(place, ..)| view.has(names[*place])) {
                let values = view.required_array(names[place])?.part(0, len)?;
                geometry.attributes.push((attribute, rate, self.floats(&values)?));
            }
        }
        Ok(geometry)
    }

    fn shaped(&mut self, view: View, geometry: View, finish: Finish) -> Result<Surface> {
        let mut shapes = needed("geometry", self.valid(geometry, |stage| stage.shapes(geometry))?)?;
        let (mut material, len) = (finish.material, count(&shapes));
        for (attribute, sampler) in finish.lists {
            let values = primitive_values(view, sampler, len)?;
            shapes.attributes.push((attribute, Rate::Shape, self.floats(&values)?));
        }
        for (attribute, [name, ..]) in ATTRIBUTES {
            if geometry.has(name) && !has_attribute(&shapes, attribute) {
                fix(&mut material, attribute, geometry.floats(name));
            }
        }
        Ok(Surface::new(shapes, material))
    }

    fn levels(&mut self, view: View, geometry: View, finish: Finish) -> Result<Vec<Isosurface>> {
        let field = needed("field", self.field(geometry.required("field")?)?)?;
        let levels = match geometry.array("isovalue")?.filter(|own| own.element == FLOAT32) {
            Some(levels) => levels.floats().into_owned(),
            None => {
                vec![geometry.given("isovalue").ok_or_else(|| Error::argument("isovalue", "is not set"))?]
            }
        };
        if levels.iter().any(|level| !(level * field.scale).is_finite()) {
            return Err(Error::argument("isovalue", "is not finite"));
        }
        let mut attributes = Vec::new();
        for (attribute, sampler) in finish.lists {
            attributes.push((attribute, primitive_values(view, sampler, levels.len())?.colors()));
        }
        for (attribute, [whole, each, ..]) in ATTRIBUTES {
            if let Some(values) = geometry.array(each)? {
                attributes.push((attribute, values.part(0, levels.len())?.colors()));
            } else if geometry.has(whole) {
                attributes.push((attribute, vec![geometry.floats(whole); levels.len()]));
            }
        }
        let ids = geometry.array("primitive.id")?.map(|ids| ids.part(0, levels.len())).transpose()?;
        let ids = ids.map(|ids| ids.indices());
        let level = |(place, level): (usize, &f32)| {
            let mut own = Isosurface::new(field.field.clone(), level * field.scale, finish.material.clone());
            attributes
                .iter()
                .for_each(|(attribute, values)| fix(&mut own.material, *attribute, values[place]));
            own.primitive_id = ids.as_ref().map_or(place as u32, |ids| ids[place]);
            own
        };
        Ok(levels.iter().enumerate().map(level).collect())
    }

    pub(super) fn surface(&mut self, view: View) -> Result<Option<Drawn>> {
        self.valid(view, |stage| {
            let geometry = view.required("geometry")?;
            let finish = needed("material", stage.material(view.required("material")?)?)?;
            match geometry.subtype() {
                Ok("isosurface") => stage.levels(view, geometry, finish).map(Drawn::Levels),
                _ => stage.shaped(view, geometry, finish).map(|surface| Drawn::Shapes(surface.into())),
            }
        })
    }
}

pub fn has_attribute(geometry: &Geometry, attribute: Attribute) -> bool {
    geometry.attributes.iter().any(|(own, ..)| *own == attribute)
}

/// What a primitive sampler gives for so many primitives.
fn primitive_values<'a>(surface: View<'a>, sampler: usize, len: usize) -> Result<Elements<'a>> {
    let sampler = needed("material", surface.store.view(sampler).ok())?;
    sampler.required_array("array")?.part(sampler.integer("inOffset").unwrap_or(0) as usize, len)
}
