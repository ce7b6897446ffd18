//! What moves as one, and its instances.

use std::array::from_fn;
use std::sync::Arc;

use any3d_cloud::Transform;
use any3d_ray::{Bvh, Shapes};
use any3d_runtime::{Device, Result};

use crate::{Field, Geometry, Isosurface, Material, Volume};

/// Shapes with a material.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Surface {
    /// The shapes.
    pub geometry: Geometry,
    /// Their material.
    pub material: Material,
    /// For [`Channel::ObjectId`](crate::Channel::ObjectId).
    pub id: u32,
}

impl Surface {
    /// One with the id zero.
    pub fn new(geometry: Geometry, material: Material) -> Self {
        Self { geometry, material, id: 0 }
    }
}

/// Surfaces under one tree, with volumes and isosurfaces. Cloning shares all arrays.
#[derive(Clone, Debug)]
pub struct Group {
    pub(crate) bvh: Arc<Bvh>,
    surfaces: Vec<Surface>,
    /// Its volumes.
    pub volumes: Vec<Volume>,
    /// Its isosurfaces.
    pub isosurfaces: Vec<Isosurface>,
}

fn shapes(surfaces: &[Surface]) -> Result<Vec<Shapes<'_>>> {
    surfaces.iter().map(|surface| surface.geometry.shapes()).collect()
}

impl Group {
    /// Builds the tree over some surfaces.
    pub fn new(device: &Device, surfaces: Vec<Surface>) -> Result<Self> {
        let bvh = Bvh::of_shapes(device, &shapes(&surfaces)?)?.into();
        Ok(Self { bvh, surfaces, volumes: Vec::new(), isosurfaces: Vec::new() })
    }

    /// Replaces the surfaces by others with as many primitives, and refits the tree, which is quicker than a new one.
    pub fn refit(&mut self, surfaces: Vec<Surface>) -> Result<()> {
        self.bvh = self.bvh.refitted(&shapes(&surfaces)?)?.into();
        self.surfaces = surfaces;
        Ok(())
    }

    /// A group of other surfaces alone. It shares this one's tree if their shapes come from the very same arrays.
    pub fn updated(&self, surfaces: Vec<Surface>) -> Result<Self> {
        let is_same = |(old, new): (&Surface, &Surface)| old.geometry.has_shapes_of(&new.geometry);
        if surfaces.len() != self.surfaces.len() || !self.surfaces.iter().zip(&surfaces).all(is_same) {
            return Self::new(self.bvh.device(), surfaces);
        }
        shapes(&surfaces)?;
        Ok(Self { bvh: self.bvh.clone(), surfaces, volumes: Vec::new(), isosurfaces: Vec::new() })
    }

    /// The lowest and the highest corner of a box around its shapes and fields, if it has any.
    pub fn bounds(&self) -> Option<[[f32; 3]; 2]> {
        let fields =
            self.volumes.iter().map(|own| &own.field).chain(self.isosurfaces.iter().map(|own| &own.field));
        let corners = fields.flat_map(Field::corners).chain(self.bvh.bounds().into_iter().flatten());
        corners.map(|corner| [corner; 2]).reduce(|[low, high], [corner, _]| {
            [from_fn(|axis| low[axis].min(corner[axis])), from_fn(|axis| high[axis].max(corner[axis]))]
        })
    }

    /// Its surfaces.
    pub fn surfaces(&self) -> &[Surface] {
        &self.surfaces
    }

    /// The material of each surface, which can change with no work on the tree.
    pub fn materials_mut(&mut self) -> impl Iterator<Item = &mut Material> {
        self.surfaces.iter_mut().map(|surface| &mut surface.material)
    }
}

/// A group at a place in the world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Instance {
    /// The group.
    pub group: Arc<Group>,
    /// From the group to the world. Without an inverse, the instance does not show.
    pub transform: Transform,
    /// For [`Channel::InstanceId`](crate::Channel::InstanceId).
    pub id: u32,
}

impl Instance {
    /// One with the id zero.
    pub fn new(group: impl Into<Arc<Group>>, transform: Transform) -> Self {
        Self { group: group.into(), transform, id: 0 }
    }
}

impl From<Group> for Instance {
    fn from(group: Group) -> Self {
        Self::new(group, Transform::IDENTITY)
    }
}
