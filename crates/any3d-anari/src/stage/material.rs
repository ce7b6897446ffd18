//! Materials and samplers.

use std::array::from_fn;

use any3d_render::{Affine, Attribute, Image, Input, Material, Texture, Wrap};
use any3d_runtime::{Device, Result};

use super::{Stage, needed};
use crate::schema::ATTRIBUTES;
use crate::store::{Elements, Handle, View};
use crate::types::{UFIXED8, UFIXED8_RA_SRGB};

/// No geometry has it, so it reads as 0, 0, 0, 1.
const NOTHING: Attribute = Attribute::Custom(u8::MAX);

/// A material, all of whose attributes are read through textures.
#[derive(Clone)]
pub struct Finish {
    pub material: Material,
    /// Its primitive samplers, each with the attribute that a geometry must hold its values in.
    pub lists: Vec<(Attribute, Handle)>,
}

fn attribute(name: &str) -> Attribute {
    match name {
        "worldPosition" => Attribute::WorldPosition,
        "worldNormal" => Attribute::WorldNormal,
        "objectPosition" => Attribute::ObjectPosition,
        "objectNormal" => Attribute::ObjectNormal,
        _ => ATTRIBUTES.iter().find(|(_, names)| names[0] == name).map_or(NOTHING, |(own, _)| *own),
    }
}

fn affine(view: View, matrix: &str, offset: &str) -> Affine {
    let (matrix, offset): ([f32; 16], _) = (view.floats(matrix), view.floats(offset));
    Affine(from_fn(|column| matrix.as_chunks().0.get(column).copied().unwrap_or(offset)))
}

/// Gives an attribute one value wherever the material reads it.
pub fn fix(material: &mut Material, attribute: Attribute, value: [f32; 4]) {
    let Material {
        color,
        opacity,
        emission,
        metallic,
        roughness,
        transmission,
        specular,
        specular_color,
        ..
    } = material;
    let colors = [color, emission, specular_color].map(|input| &mut input.texture);
    let shares = [opacity, metallic, roughness, transmission, specular].map(|input| &mut input.texture);
    let textures = colors.into_iter().chain(shares).chain([&mut material.normal_map]).flatten();
    for texture in textures.filter(|texture| texture.coordinates == attribute) {
        let [columns @ .., offset] = texture.before.0;
        let mapped = from_fn(|part| (0..4).fold(offset[part], |sum, at| sum + columns[at][part] * value[at]));
        (texture.coordinates, texture.before) = (NOTHING, Affine::scaled([0.0; 4], mapped));
    }
}

fn image(device: &Device, texels: &Elements) -> Result<Image> {
    let size = if texels.size.len() == 1 { &[texels.len()] } else { texels.size };
    match texels.scalar() {
        _ if texels.element == UFIXED8_RA_SRGB => {
            Image::from_floats(device, size, 4, texels.colors().as_flattened())
        }
        UFIXED8 => Image::from_bytes(device, size, texels.width(), texels.bytes(), texels.element.is_srgb()),
        _ => Image::from_floats(device, size, texels.width(), &texels.floats()),
    }
}

impl Stage {
    fn texture(&mut self, view: View) -> Result<Texture> {
        let mut texture = Texture::new(None, attribute(view.text("inAttribute")));
        texture.after =
            affine(view, if view.has("transform") { "transform" } else { "outTransform" }, "outOffset");
        if view.subtype()?.starts_with("image") {
            let texels = view.required_array("image")?;
            texture.image = Some(self.shared(&texels, |device| image(device, &texels))?);
            texture.before = affine(view, "inTransform", "inOffset");
            let first = if view.has("wrapMode") { "wrapMode" } else { "wrapMode1" };
            texture.wrap = [first, "wrapMode2", "wrapMode3"].map(|name| match view.text(name) {
                "repeat" => Wrap::Repeat,
                "mirrorRepeat" => Wrap::Mirror,
                "clampToBorder" => Wrap::Border,
                _ => Wrap::Clamp,
            });
            (texture.border, texture.is_nearest) =
                (view.floats("borderColor"), view.text("filter") == "nearest");
        }
        Ok(texture)
    }

    /// What a parameter reads, unless it is a constant.
    fn source(&mut self, view: View, name: &'static str, finish: &mut Finish) -> Result<Option<Texture>> {
        let Some(sampler) = view.child(name) else {
            return Ok((!view.text(name).is_empty()).then(|| Texture::new(None, attribute(view.text(name)))));
        };
        let mut texture = needed(name, self.valid(sampler, |stage| stage.texture(sampler))?)?;
        if sampler.subtype()? == "primitive" {
            texture.coordinates = Attribute::Custom((ATTRIBUTES.len() + finish.lists.len()) as u8);
            finish.lists.push((texture.coordinates, sampler.handle));
        }
        Ok(Some(texture))
    }

    fn finish(&mut self, view: View) -> Result<Finish> {
        let mut finish = Finish { material: Material::matte([0.0; 3]), lists: Vec::new() };
        let mut material = finish.material.clone();
        let mut input = |name| {
            let texture = self.source(view, name, &mut finish)?;
            let factor = if texture.is_some() { [1.0; 4] } else { view.floats(name) };
            Ok::<_, any3d_runtime::Error>(Input { factor, attribute: None, texture })
        };
        let color = |Input::<[f32; 4]> { factor: [red, green, blue, _], attribute, texture }| Input {
            factor: [red, green, blue],
            attribute,
            texture,
        };
        let share = |Input::<[f32; 4]> { factor, attribute, texture }| Input {
            factor: factor[0],
            attribute,
            texture,
        };

        let is_matte = view.subtype()? == "matte";
        let base = input(if is_matte { "color" } else { "baseColor" })?;
        if view.text("alphaMode") != "opaque" {
            material.opacity = share(input("opacity")?);
            material.opacity.factor = (material.opacity.factor * base.factor[3]).min(f32::MAX);
            material.color_has_opacity = true;
            material.cutoff = (view.text("alphaMode") == "mask").then(|| view.float("alphaCutoff"));
        }
        material.color = color(base);
        if !is_matte {
            (material.emission, material.specular_color) =
                (color(input("emissive")?), color(input("specularColor")?));
            (material.metallic, material.roughness) = (share(input("metallic")?), share(input("roughness")?));
            (material.specular, material.transmission) =
                (share(input("specular")?), share(input("transmission")?));
            material.normal_map = input("normal")?.texture;
            (material.ior, material.is_thin) = (view.float("ior"), view.given("thickness") == Some(0.0));
        }
        Ok(Finish { material, ..finish })
    }

    pub(super) fn material(&mut self, view: View) -> Result<Option<Finish>> {
        self.valid(view, |stage| stage.finish(view))
    }
}
