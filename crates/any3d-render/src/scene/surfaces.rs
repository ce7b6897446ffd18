//! From surfaces and materials to the rows of their tables.

use any3d_device::Vec4;
use any3d_render_kernels::scattering::Look;
use any3d_render_kernels::surface::attribute::{Step, source};
use any3d_render_kernels::surface::texture::TextureRow;
use any3d_render_kernels::tables::SurfaceRow;
use any3d_runtime::Result;
use bytemuck::Zeroable;

use super::Words;
use crate::material::Source;
use crate::{Attribute, Geometry, Group, Material, Rate, Texture, check};

/// An isosurface's rays start this share of its field's finest detail away from it.
const ISOSURFACE_LIFT: f32 = 0.05;

pub(super) struct Rows<'a> {
    pub words: Words<'a>,
    pub surfaces: Vec<SurfaceRow>,
    pub looks: Vec<Look>,
    pub steps: Vec<Step>,
    pub textures: Vec<TextureRow>,
    pub vectors: Vec<Vec4<f32>>,
    pub is_opaque: bool,
}

impl<'a> Rows<'a> {
    pub fn new(words: Words<'a>) -> Self {
        let (surfaces, looks, steps, textures, vectors) = Default::default();
        Self { words, surfaces, looks, steps, textures, vectors, is_opaque: true }
    }

    /// Adds a group's surfaces and then its isosurfaces, and gives the number of the first.
    pub fn add_group(&mut self, group: &'a Group) -> Result<u32> {
        let (first, mut first_rank) = (self.surfaces.len() as u32, 0);
        for surface in group.surfaces() {
            let ids = surface.geometry.primitive_ids.as_ref();
            let row = SurfaceRow {
                shape: surface.geometry.shape as u32,
                first_rank,
                id: surface.id,
                primitive_ids: ids.map_or(Ok(0), |ids| self.words.add("primitive_ids", ids.view()))?,
                ..SurfaceRow::zeroed()
            };
            self.add_surface(row, Some(&surface.geometry), &surface.material)?;
            first_rank += surface.geometry.shapes()?.primitives() as u32;
        }
        for surface in &group.isosurfaces {
            let (stored, transform) = (&surface.field.stored, &surface.field.transform);
            let detail = stored.detail.max(stored.grid.diagonal() / 256.0)
                * transform.determinant().abs().cbrt() as f32;
            let row = SurfaceRow {
                first_rank: surface.primitive_id,
                id: surface.id,
                lift: ISOSURFACE_LIFT * detail,
                ..SurfaceRow::zeroed()
            };
            self.add_surface(row, None, &surface.material)?;
        }
        Ok(first)
    }

    fn add_surface(
        &mut self,
        mut row: SurfaceRow,
        geometry: Option<&'a Geometry>,
        material: &'a Material,
    ) -> Result<()> {
        let first = self.steps.len();
        for (target, source) in material.sources() {
            let step = match source {
                Source::Attribute(name) => self.reading(geometry, name)?,
                Source::Texture(texture) => {
                    let reading = self.reading(geometry, texture.coordinates)?.unwrap_or(Step::zeroed());
                    Some(Step { texture: self.add_texture(texture)?, ..reading })
                }
            };
            self.steps.extend(step.map(|step| Step { target, ..step }));
        }
        let reads_vertices = self.steps[first..].iter().any(|step| step.source == source::VERTEX);
        if let Some(indices) =
            geometry.and_then(|geometry| geometry.indices.as_ref()).filter(|_| reads_vertices)
        {
            row.indices = self.words.add("indices", indices.view())?;
        }
        row.steps = [first as u32, self.steps.len() as u32];
        row.cutoff =
            material.cutoff.map_or(Ok(f32::NAN), |cutoff| check::within("cutoff", cutoff, 0.0..=f32::MAX))?;
        let look = material.look()?;
        self.looks.push(if first == self.steps.len() { look.within_range(row.cutoff) } else { look });
        self.surfaces.push(row);
        self.is_opaque &= material.is_opaque();
        Ok(())
    }

    /// A step that reads an attribute, if there is one of that name.
    fn reading(&mut self, geometry: Option<&'a Geometry>, name: Attribute) -> Result<Option<Step>> {
        let plain = |source| Step { source, texture: Step::PLAIN, ..Step::zeroed() };
        match name {
            Attribute::WorldPosition => return Ok(Some(plain(source::WORLD_POSITION))),
            Attribute::WorldNormal => return Ok(Some(plain(source::WORLD_NORMAL))),
            Attribute::ObjectPosition => return Ok(Some(plain(source::OBJECT_POSITION))),
            Attribute::ObjectNormal => return Ok(Some(plain(source::OBJECT_NORMAL))),
            _ => {}
        }
        let mut attributes = geometry.into_iter().flat_map(|geometry| &geometry.attributes);
        let Some((_, rate, values)) = attributes.find(|(other, ..)| *other == name) else { return Ok(None) };
        let source = match rate {
            Rate::Constant => source::CONSTANT,
            Rate::Shape => source::SHAPE,
            Rate::Vertex => source::VERTEX,
            Rate::Corner => source::CORNER,
        };
        let first = self.words.add("attributes", values.view().cast())?;
        Ok(Some(Step { first, components: values.width() as u32, ..plain(source) }))
    }

    fn add_texture(&mut self, texture: &'a Texture) -> Result<u32> {
        let wraps = (0..3).map(|axis| (texture.wrap[axis] as u32) << (2 * axis)).sum::<u32>();
        let modes = wraps | if texture.is_nearest { TextureRow::NEAREST } else { 0 };
        let mut row = TextureRow { modes, vectors: self.vectors.len() as u32, ..TextureRow::zeroed() };
        if let Some(image) = &texture.image {
            row.size = std::array::from_fn(|axis| *image.size.get(axis).unwrap_or(&1) as u32);
            (row.dimensions, row.format) = (image.size.len() as u32, image.format);
            row.first = self.words.add("image", image.words.view())?;
        }
        self.vectors
            .extend(texture.before.0.into_iter().chain(texture.after.0).chain([texture.border]).map(Vec4));
        self.textures.push(row);
        Ok(self.textures.len() as u32 - 1)
    }
}
