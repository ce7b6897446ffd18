//! A scene, ready to render.

mod lighting;
mod part;
mod placed;
mod surfaces;
mod words;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Weak};

use any3d_cloud::Transform;
use any3d_device::Vec4;
use any3d_device::linear::Mat3;
use any3d_ray::{Bvh, Forest, Traversal, World};
use any3d_ray_kernels::aabb::{Aabb, is_in_range};
use any3d_render_kernels::light::Lights;
use any3d_render_kernels::scattering::Look;
use any3d_render_kernels::surface::attribute::Step;
use any3d_render_kernels::surface::texture::TextureRow;
use any3d_render_kernels::tables::{ISOSURFACE, InstanceRow, MEDIUM, MediumRow, SurfaceRow, Tables};
use any3d_runtime::{Buffer, Device, Result};
use lighting::{Emitters, Lighting};
pub(crate) use part::Part;
use part::{Own, Whole};
use placed::{Level, Medium, Placed, inverse, matrix, translation};
use surfaces::Rows;
pub(crate) use words::Words;

use crate::{Field, Instance, Light, check};

/// Instances and lights, in the tables that kernels read.
///
/// It holds a copy of the attributes and images, and with several instances one of each group's tree.
pub struct Scene {
    world: World,
    /// What the world was made from.
    placements: Vec<(Weak<Bvh>, Transform)>,
    pub(crate) traversal: Arc<dyn Traversal>,
    pub(crate) levels: Vec<Level>,
    pub(crate) media: Vec<Medium>,
    pub(crate) is_opaque: bool,
    pub(crate) part: Option<Part>,
    instances: Buffer<InstanceRow>,
    surfaces: Buffer<SurfaceRow>,
    looks: Buffer<Look>,
    steps: Buffer<Step>,
    textures: Buffer<TextureRow>,
    medium_rows: Buffer<MediumRow>,
    vectors: Buffer<Vec4<f32>>,
    words: Buffer<u32>,
    emitters: Emitters,
    lighting: Lighting,
    bounds: Aabb,
}

fn row_of(instance: &Instance, first_surface: u32, first_record: u32) -> InstanceRow {
    let (linear, inverse) = (matrix(&instance.transform), inverse(&instance.transform));
    let sums = [linear.x, linear.y, linear.z].map(|row| row.x.abs() + row.y.abs() + row.z.abs());
    InstanceRow {
        linear,
        translation: translation(&instance.transform),
        inverse: inverse.unwrap_or(Mat3::ZERO),
        stretch: sums.into_iter().fold(0.0, f32::max),
        growth: inverse.map_or(0.0, |_| instance.transform.determinant().abs() as f32),
        first_surface,
        chance: 0.0,
        records: [first_record, first_record + instance.group.bvh.len() as u32],
        id: instance.id,
    }
}

fn fields_of(instance: &Instance) -> impl Iterator<Item = &Field> {
    let volumes = instance.group.volumes.iter().map(|volume| &volume.field);
    volumes.chain(instance.group.isosurfaces.iter().map(|surface| &surface.field))
}

fn bounds_of(world: &World, instances: &[Instance]) -> Aabb {
    let corners = instances
        .iter()
        .flat_map(|own| fields_of(own).flat_map(|field| field.transformed(&own.transform).corners()));
    let corners = corners
        .chain(world.bounds().into_iter().flatten())
        .map(Into::into)
        .filter(|&corner| is_in_range(corner));
    corners.fold(Aabb::empty(), |bounds, corner| bounds.union(Aabb::new(corner, corner)))
}

fn world_of(device: &Device, instances: &[Instance]) -> Result<World> {
    World::new(device, &Vec::from_iter(instances.iter().map(|own| (&*own.group.bvh, own.transform))))
}

impl Scene {
    /// Builds the tree over the instances, and the tables.
    pub fn new(device: &Device, instances: &[Instance], lights: &[Light]) -> Result<Self> {
        Self::in_world(device, world_of(device, instances)?, instances, lights, |_| Ok(None))
    }

    /// Another scene on its device. It shares this one's trees if the same ones lie in the same places.
    ///
    /// From a [part](Self::part) it makes a part, and all ranks call it together.
    pub fn updated(&self, instances: &[Instance], lights: &[Light]) -> Result<Self> {
        let (device, old) =
            (self.device(), self.placements.iter().map(|(tree, place)| (tree.as_ptr(), place)));
        let is_same = old.eq(instances.iter().map(|own| (Arc::as_ptr(&own.group.bvh), &own.transform)));
        let world = if is_same { Ok(self.world.clone()) } else { world_of(device, instances) };
        match &self.part {
            Some(part) => Self::part_in_world(&part.ranks, device, world, instances, lights),
            None => Self::in_world(device, world?, instances, lights, |_| Ok(None)),
        }
    }

    /// `meet` gives what all ranks hold, if there are others.
    fn in_world(
        device: &Device,
        world: World,
        instances: &[Instance],
        lights: &[Light],
        meet: impl FnOnce(Own) -> Result<Option<Whole>>,
    ) -> Result<Self> {
        let (mut rows, mut first_surfaces) = (Rows::new(Words::new(device)), HashMap::new());
        let (mut instance_rows, mut levels, mut medium_rows, mut media) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for ((number, instance), &first_record) in (0..).zip(instances).zip(world.first_records()) {
            let Instance { group, transform, .. } = instance;
            fields_of(instance)
                .try_for_each(|field| device.check_owns("field", &field.stored.ranges.view()))?;
            let first_surface = match first_surfaces.entry(Arc::as_ptr(group)) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => *new.insert(rows.add_group(group)?),
            };
            instance_rows.push(row_of(instance, first_surface, first_record));
            for (surface, own) in (first_surface + group.surfaces().len() as u32..).zip(&group.isosurfaces) {
                let level = check::within("level", own.level, f32::MIN..=f32::MAX)?;
                levels.extend(
                    Placed::new(&own.field, transform, number, ISOSURFACE + surface)
                        .map(|placed| Level { placed, level }),
                );
            }
            for volume in &group.volumes {
                let row = volume.row(&mut rows.vectors)?;
                let placed = Placed::new(&volume.field, transform, number, MEDIUM + medium_rows.len() as u32);
                media.extend(placed.map(|placed| (placed, row.transfer())));
                medium_rows.push(row);
            }
        }
        let (looks, vectors) = (device.upload(&rows.looks)?, device.upload(&rows.vectors)?);
        let emits = |at: usize| {
            instances[at].group.surfaces().iter().any(|own| own.material.emission.factor != [0.0; 3])
        };
        let emitters = Emitters::new(device, world.forest().records(), looks.view(), &instance_rows, emits)?;
        let (records, bounds) = (world.forest().records(), bounds_of(&world, instances));
        let mut whole = meet(Own { records, instances: &instance_rows, emitters: &emitters, bounds })?;
        let (all_emitters, their_rows, bounds) = match &mut whole {
            Some(whole) => (&whole.emitters, &mut whole.instances, whole.bounds),
            None => (&emitters, &mut instance_rows, bounds),
        };
        let radius = bounds.sides().to_array().into_iter().map(f64::from).fold(1e-30, f64::hypot) / 2.0;
        let lighting = Lighting::new(device, lights, all_emitters, their_rows, &mut rows.words, radius)?;
        let part = whole.map(|whole| whole.into_part(&mut instance_rows)).transpose()?;
        Ok(Self {
            world: world.clone(),
            placements: instances.iter().map(|own| (Arc::downgrade(&own.group.bvh), own.transform)).collect(),
            traversal: world.forest().clone(),
            levels,
            media: media
                .into_iter()
                .map(|(placed, transfer)| Medium::new(placed, transfer, vectors.view()))
                .collect::<Result<_>>()?,
            is_opaque: rows.is_opaque,
            part,
            instances: device.upload(&instance_rows)?,
            surfaces: device.upload(&rows.surfaces)?,
            looks,
            steps: device.upload(&rows.steps)?,
            textures: device.upload(&rows.textures)?,
            medium_rows: device.upload(&medium_rows)?,
            vectors,
            words: rows.words.join()?,
            emitters,
            lighting,
            bounds,
        })
    }

    /// The same scene, with something else to find the hits on its shapes. That is given the scene's own trees.
    pub fn with_traversal(self, replace: impl FnOnce(Arc<Forest>) -> Arc<dyn Traversal>) -> Self {
        Self { traversal: replace(self.world.forest().clone()), ..self }
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.words.device()
    }

    /// The lowest and the highest corner of a box around its shapes and fields, if it has any. For a
    /// [part](Self::part), it is around those of all ranks.
    pub fn bounds(&self) -> Option<[[f32; 3]; 2]> {
        (!self.bounds.is_empty()).then(|| [self.bounds.low().to_array(), self.bounds.high().to_array()])
    }

    pub(crate) fn has_emitters(&self) -> bool {
        self.part.as_ref().map_or(!self.emitters.is_empty(), |part| !part.instances.is_empty())
    }

    pub(crate) fn lights(&self) -> Lights<'_> {
        self.lighting.view()
    }

    pub(crate) fn tables(&self) -> Tables<'_> {
        Tables {
            records: self.world.forest().records(),
            instances: self.instances.view(),
            surfaces: self.surfaces.view(),
            looks: self.looks.view(),
            steps: self.steps.view(),
            textures: self.textures.view(),
            media: self.medium_rows.view(),
            vectors: self.vectors.view(),
            words: self.words.view(),
            weight_sums: self.emitters.weight_sums.view(),
        }
    }
}
