//! Groups, instances and worlds.

use std::array::from_fn;
use std::sync::Arc;

use any3d_cloud::Transform;
use any3d_render::{Attribute, Group, Instance, Light, NO_ID};
use any3d_runtime::Result;

use super::Stage;
use super::geometry::{Drawn, has_attribute};
use super::light::placed;
use super::material::fix;
use crate::schema::ATTRIBUTES;
use crate::store::View;
use crate::types::{INSTANCE, LIGHT, SURFACE, Type, VOLUME};

/// The surfaces, volumes and lights of a group, or those that lie in a world itself.
struct Contents {
    group: Arc<Group>,
    lights: Vec<Light>,
    has_glass: bool,
}

/// What an instance or a world comes to.
#[derive(Default)]
pub struct Layout {
    pub instances: Vec<Instance>,
    pub lights: Vec<Light>,
    /// Whether a surface is clear.
    pub has_glass: bool,
}

impl Layout {
    fn add(&mut self, contents: &Contents, group: Arc<Group>, transform: Transform, id: u32) {
        self.has_glass |= contents.has_glass;
        self.lights.extend(contents.lights.iter().filter_map(|light| placed(light, &transform)));
        if !(group.surfaces().is_empty() && group.volumes.is_empty() && group.isosurfaces.is_empty()) {
            let mut instance = Instance::new(group, transform);
            instance.id = id;
            self.instances.push(instance);
        }
    }

    /// Its lowest and its highest corner, which are infinitely far the wrong way round if it is empty.
    fn bounds(&self) -> [[f32; 3]; 2] {
        let corners = self.instances.iter().filter_map(|own| Some((own.group.bounds()?, own.transform)));
        let corners = corners.flat_map(|(ends, transform)| {
            (0..8).map(move |corner| transform.apply(from_fn(|axis| ends[corner >> axis & 1][axis].into())))
        });
        corners.fold([[f32::INFINITY; 3], [f32::NEG_INFINITY; 3]], |[low, high], own| {
            [
                from_fn(|axis| low[axis].min(own[axis] as f32)),
                from_fn(|axis| high[axis].max(own[axis] as f32)),
            ]
        })
    }
}

fn id(view: View) -> u32 {
    view.integer("id").map_or(NO_ID, |id| id as u32)
}

/// From four columns of three or four numbers.
fn transform(columns: &[f64]) -> Result<Transform> {
    let at = |row: usize, column: usize| columns[column * columns.len() / 4 + row];
    Transform::from_parts(from_fn(|row| from_fn(|column| at(row, column))), from_fn(|row| at(row, 3)))
}

/// The group, on the same tree, with these values of the attributes that its geometries lack.
fn with_attributes(group: &Group, values: &[(Attribute, [f32; 4])]) -> Result<Group> {
    let mut surfaces = group.surfaces().to_vec();
    let mut isosurfaces = group.isosurfaces.clone();
    for &(attribute, value) in values {
        let lacking = surfaces.iter_mut().filter(|own| !has_attribute(&own.geometry, attribute));
        let materials =
            lacking.map(|own| &mut own.material).chain(isosurfaces.iter_mut().map(|own| &mut own.material));
        materials.for_each(|material| fix(material, attribute, value));
    }
    let mut own = group.updated(surfaces)?;
    (own.volumes, own.isosurfaces) = (group.volumes.clone(), isosurfaces);
    Ok(own)
}

impl Stage {
    /// The objects in one of an object's lists.
    fn listed<'a>(&mut self, view: View<'a>, name: &'static str, kind: Type) -> Result<Vec<View<'a>>> {
        let mut found = Vec::new();
        let list = self.tolerate(view, view.array(name))?.flatten();
        for own in list.into_iter().flat_map(|list| list.objects(kind)) {
            found.extend(self.tolerate(view, own)?);
        }
        Ok(found)
    }

    fn contents(&mut self, view: View) -> Result<Arc<Contents>> {
        self.cached(view, [0; 2], |stage, earlier: Option<Arc<Contents>>| {
            let (mut surfaces, mut isosurfaces, mut volumes, mut lights) = (vec![], vec![], vec![], vec![]);
            let is_visible = |own: &View| own.flag("visible");
            for own in stage.listed(view, "surface", SURFACE)?.into_iter().filter(is_visible) {
                match stage.surface(own)? {
                    Some(Drawn::Shapes(mut surface)) => {
                        surface.id = id(own);
                        surfaces.push(*surface);
                    }
                    Some(Drawn::Levels(mut levels)) => {
                        levels.iter_mut().for_each(|level| level.id = id(own));
                        isosurfaces.extend(levels);
                    }
                    None => {}
                }
            }
            for own in stage.listed(view, "volume", VOLUME)?.into_iter().filter(is_visible) {
                if let Some(mut volume) = stage.volume(own)? {
                    volume.id = id(own);
                    volumes.push(volume);
                }
            }
            for own in stage.listed(view, "light", LIGHT)? {
                lights.extend(stage.light(own)?);
            }
            let materials =
                surfaces.iter().map(|own| &own.material).chain(isosurfaces.iter().map(|own| &own.material));
            let has_glass = { materials }.any(|material| material.transmission.factor > 0.0);
            let mut group = match earlier {
                Some(earlier) => earlier.group.updated(surfaces)?,
                None => Group::new(&stage.device, surfaces)?,
            };
            (group.volumes, group.isosurfaces) = (volumes, isosurfaces);
            Ok(Arc::new(Contents { group: group.into(), lights, has_glass }))
        })
    }

    fn copies(&mut self, view: View) -> Result<Layout> {
        let contents = self.contents(view.required("group")?)?;
        let transforms = match view.array("transform")? {
            Some(all) => {
                let numbers = all.element.decode(all.bytes(), |number| number);
                numbers.chunks(all.width()).map(transform).collect::<Result<_>>()?
            }
            None => Vec::from_iter(view.numbers("transform").map(transform).transpose()?),
        };
        let each = |name| view.array(name)?.map(|own| own.part(0, transforms.len())).transpose();
        let ids = each("id")?.map(|ids| ids.indices());
        let mut attributes = Vec::new();
        for (attribute, [name, ..]) in ATTRIBUTES.into_iter().filter(|(_, names)| view.has(names[0])) {
            let values =
                each(name)?.map_or_else(|| vec![view.floats(name); transforms.len()], |own| own.colors());
            attributes.push((attribute, values));
        }
        let mut layout = Layout::default();
        for (place, &transform) in transforms.iter().enumerate() {
            let group =
                match &Vec::from_iter(attributes.iter().map(|(name, values)| (*name, values[place])))[..] {
                    [] => contents.group.clone(),
                    values => with_attributes(&contents.group, values)?.into(),
                };
            layout.add(&contents, group, transform, ids.as_ref().map_or(id(view), |ids| ids[place]));
        }
        Ok(layout)
    }

    /// That of a group, an instance or a world.
    pub(super) fn layout(&mut self, view: View) -> Result<Arc<Layout>> {
        if view.kind() == INSTANCE {
            return Ok(self.valid(view, |stage| stage.copies(view).map(Arc::new))?.unwrap_or_default());
        }
        self.cached(view, [0; 2], |stage, _| {
            let mut layout = Layout::default();
            for own in stage.listed(view, "instance", INSTANCE)? {
                let own = stage.layout(own)?;
                layout.has_glass |= own.has_glass;
                layout.lights.extend_from_slice(&own.lights);
                layout.instances.extend_from_slice(&own.instances);
            }
            let contents = stage.contents(view)?;
            layout.add(&contents, contents.group.clone(), Transform::IDENTITY, NO_ID);
            Ok(Arc::new(layout))
        })
    }

    pub fn bounds(&mut self, view: View) -> Result<[[f32; 3]; 2]> {
        Ok(self.layout(view)?.bounds())
    }
}
