//! A file's materials, for the path tracer.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use crate::Device;
use crate::formats::{self, SceneAlpha, SceneInput, SceneMaterial, ScenePart, SceneTexture, SceneWrap};
use crate::render::{Affine, Attribute, Image, Input, Material, Texture, Wrap};
use crate::runtime::{Error, Result};

/// Uploads each image once for colours, and once for numbers.
pub(super) struct Materials<'a> {
    device: &'a Device,
    images: &'a [formats::Image],
    uploaded: HashMap<(usize, bool), Image>,
}

impl<'a> Materials<'a> {
    pub fn new(device: &'a Device, images: &'a [formats::Image]) -> Self {
        Self { device, images, uploaded: HashMap::new() }
    }

    pub fn convert(&mut self, own: &SceneMaterial, part: &ScenePart) -> Result<Material> {
        let mut material = Material::matte([0.0; 3]);
        material.color = self.color(own.color, part)?;
        material.color.attribute = part.colors.as_ref().map(|_| Attribute::Color);
        if own.alpha != SceneAlpha::Opaque {
            (material.opacity, material.color_has_opacity) = (self.number(own.opacity, part)?, true);
        }
        if let SceneAlpha::Mask(cutoff) = own.alpha {
            material.cutoff = Some(cutoff);
        }
        if own.is_unlit {
            material.emission = material.color.clone();
            material.color.factor = [0.0; 3];
            return Ok(material);
        }
        material.emission = self.color(own.emission, part)?;
        material.metallic = self.number(own.metallic, part)?;
        material.roughness = self.number(own.roughness, part)?;
        material.transmission = self.number(own.transmission, part)?;
        material.specular = self.number(own.specular, part)?;
        material.specular_color = self.color(own.specular_color, part)?;
        (material.ior, material.is_thin) = (own.ior.clamp(1.0, 100.0), own.is_thin);
        material.normal_map = self.texture(own.normal.texture, part, false)?.map(|mut map| {
            // Without tangents the bitangent follows v, which runs down the image.
            let (x, y) = (
                own.normal.factor,
                if part.tangents.is_some() { own.normal.factor } else { -own.normal.factor },
            );
            map.after = Affine::scaled([2.0 * x, 2.0 * y, 2.0, 1.0], [-x, -y, -1.0, 0.0]);
            map
        });
        Ok(material)
    }

    fn color(&mut self, own: SceneInput<[f32; 3]>, part: &ScenePart) -> Result<Input<[f32; 3]>> {
        Ok(Input { texture: self.texture(own.texture, part, true)?, ..own.factor.into() })
    }

    fn number(&mut self, own: SceneInput<f32>, part: &ScenePart) -> Result<Input<f32>> {
        Ok(Input { texture: self.texture(own.texture, part, false)?, ..own.factor.into() })
    }

    /// None if the part lacks its coordinates.
    fn texture(
        &mut self,
        own: Option<SceneTexture>,
        part: &ScenePart,
        is_color: bool,
    ) -> Result<Option<Texture>> {
        let Some(own) = own.filter(|own| own.uv_set < part.uvs.len()) else { return Ok(None) };
        let image = match self.uploaded.entry((own.image, is_color)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let image = self
                    .images
                    .get(own.image)
                    .ok_or_else(|| Error::argument("scene", "lacks an image that it uses"))?;
                let (size, texels) = (image.size.map(|side| side as usize), image.to_rgba8());
                new.insert(Image::from_bytes(self.device, &size, 4, texels.as_flattened(), is_color)?)
            }
        };
        let mut texture = Texture::new(image.clone(), Attribute::Custom(own.uv_set as u8));
        let [u, v, offset] = [0, 1, 2].map(|at| [own.transform[0][at], own.transform[1][at], 0.0, 0.0]);
        texture.before = Affine([u, v, [0.0; 4], [0.0; 4], offset]);
        texture.after = if is_color { Affine::IDENTITY } else { Affine::spread(own.channel) };
        let [across, down] = own.wrap.map(|wrap| match wrap {
            SceneWrap::Repeat => Wrap::Repeat,
            SceneWrap::Mirror => Wrap::Mirror,
            SceneWrap::Clamp => Wrap::Clamp,
        });
        (texture.wrap, texture.is_nearest) = ([across, down, Wrap::Clamp], own.is_nearest);
        Ok(Some(texture))
    }
}

/// Whether it is there to light the scene, and not to glow.
pub(super) fn is_lamp(material: &SceneMaterial) -> bool {
    material.emission.texture.is_none() && material.emission.factor.iter().any(|&part| part > 2.0)
}
