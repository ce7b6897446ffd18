//! Materials and their textures.

use super::Reader;
use super::document::Target;
use crate::error::quoted;
use crate::io::Fields;
use crate::scene::material::factor;
use crate::{Result, SceneAlpha, SceneInput, SceneMaterial, SceneTexture, SceneWrap};

const NEAREST: usize = 9728;
const CLAMP: usize = 33071;
const MIRROR: usize = 33648;

/// The rows of the map that scales, turns and then shifts. With v running down, it turns counter-clockwise.
fn uv_transform(own: Fields) -> Result<[[f32; 3]; 2]> {
    let ([x, y], [width, height]) = (own.array("offset", [0.0; 2])?, own.array("scale", [1.0; 2])?);
    let (sin, cos) = own.number("rotation")?.unwrap_or(0.0).sin_cos();
    let rows = [[cos * width, sin * height, x], [-sin * width, cos * height, y]];
    Ok(rows.map(|row| row.map(|part| part.clamp(-1e18, 1e18) as f32)))
}

impl Reader<'_> {
    /// Its index in the scene.
    pub(super) fn material(&mut self, index: usize) -> Result<usize> {
        if !self.materials.contains_key(&index) {
            let material = self.document.root().with_item("materials", index, |own| self.convert(own))?;
            self.materials.insert(index, self.scene.materials.len());
            self.scene.materials.push(material);
        }
        Ok(self.materials[&index])
    }

    fn convert(&mut self, own: Fields) -> Result<SceneMaterial> {
        let extension = |name: &str| own.child("extensions").child(&format!("KHR_materials_{name}"));
        let (base, specular, clear) =
            (own.child("pbrMetallicRoughness"), extension("specular"), extension("transmission"));
        let number =
            |owner: Fields, key, default| owner.number(key).map(|own| factor(own.unwrap_or(default)));
        let mut input = |factor, owner: Fields, key, channel| {
            self.texture(owner.child(key), channel).map(|texture| SceneInput { factor, texture })
        };
        let [red, green, blue, opacity] = base.array("baseColorFactor", [1.0; 4])?.map(factor);
        let strength = number(extension("emissive_strength"), "emissiveStrength", 1.0)?;
        let emission = own.array("emissiveFactor", [0.0; 3])?.map(|part| factor(part) * strength);
        let tint = specular.array("specularColorFactor", [1.0; 3])?.map(factor);
        Ok(SceneMaterial {
            name: own.text("name")?.unwrap_or_default().into(),
            opacity: opacity.into(),
            alpha: match own.text("alphaMode")? {
                Some("BLEND") => SceneAlpha::Blend,
                Some("MASK") => SceneAlpha::Mask(number(own, "alphaCutoff", 0.5)?),
                _ => SceneAlpha::Opaque,
            },
            metallic: input(number(base, "metallicFactor", 1.0)?, base, "metallicRoughnessTexture", 2)?,
            roughness: input(number(base, "roughnessFactor", 1.0)?, base, "metallicRoughnessTexture", 1)?,
            normal: input(number(own.child("normalTexture"), "scale", 1.0)?, own, "normalTexture", 0)?,
            transmission: input(number(clear, "transmissionFactor", 0.0)?, clear, "transmissionTexture", 0)?,
            specular: input(number(specular, "specularFactor", 1.0)?, specular, "specularTexture", 3)?,
            color: SceneInput {
                factor: [red, green, blue],
                texture: self.texture(base.child("baseColorTexture"), 0)?,
            },
            emission: SceneInput {
                factor: emission,
                texture: self.texture(own.child("emissiveTexture"), 0)?,
            },
            specular_color: SceneInput {
                factor: tint,
                texture: self.texture(specular.child("specularColorTexture"), 0)?,
            },
            // Zero stands for infinity.
            ior: Some(number(extension("ior"), "ior", 1.5)?).filter(|&ior| ior > 0.0).unwrap_or(f32::MAX),
            is_thin: number(extension("volume"), "thicknessFactor", 0.0)? == 0.0,
            is_unlit: own.child("extensions").has("KHR_materials_unlit"),
        })
    }

    fn texture(&mut self, usage: Fields, channel: usize) -> Result<Option<SceneTexture>> {
        let (root, moved) = (self.document.root(), usage.child("extensions").child("KHR_texture_transform"));
        let Some(index) = usage.index("index")? else { return Ok(None) };
        let (source, sampler) = root.with_item("textures", index, |own| {
            let webp = own.child("extensions").child("EXT_texture_webp").index("source")?;
            Ok((own.index("source")?.or(webp), own.index("sampler")?))
        })?;
        let setting =
            |key| sampler.map_or(Ok(None), |index| root.with_item("samplers", index, |own| own.index(key)));
        let wrap = [setting("wrapS")?, setting("wrapT")?].map(|code| match code {
            Some(CLAMP) => SceneWrap::Clamp,
            Some(MIRROR) => SceneWrap::Mirror,
            _ => SceneWrap::Repeat,
        });
        let uv_set = moved.index("texCoord")?.or(usage.index("texCoord")?).unwrap_or(0);
        let (transform, is_nearest) = (uv_transform(moved)?, setting("magFilter")? == Some(NEAREST));
        let image = source.map(|source| self.image(source)).transpose()?.flatten();
        Ok(image.map(|image| SceneTexture { image, channel, uv_set, transform, wrap, is_nearest }))
    }

    /// Its index in the scene, unless it cannot be read.
    fn image(&mut self, index: usize) -> Result<Option<usize>> {
        let document = self.document;
        if !self.images.contains_key(&index) {
            let added = document.root().with_item("images", index, |own| {
                let uri = own.text("uri")?;
                let image = match uri {
                    Some(uri) => document.resolve(uri).and_then(|target| match target {
                        Target::Data(bytes) => self.textures.decode(&bytes),
                        Target::File(path) => self.textures.read(&path),
                    }),
                    None => self.textures.decode(document.view(own.required_index("bufferView")?)?.0),
                };
                let name =
                    uri.filter(|uri| !uri.starts_with("data:")).map_or(format!("images[{index}]"), quoted);
                Ok(self.scene.add_image(&name, image))
            })?;
            self.images.insert(index, added);
        }
        Ok(self.images[&index])
    }
}
