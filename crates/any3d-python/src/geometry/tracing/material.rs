//! Images, textures and materials.

use any3d::render::{self, Affine, Attribute, Image, Input, Wrap};
use pyo3::prelude::*;

use super::on_host;
use crate::dlpack::DataType;
use crate::error::Result;
use crate::geometry::{Table, choose, work};
use crate::queue::Queue;

/// Texels on a device.
#[pyclass(frozen, module = "any3d._native")]
pub struct Bitmap(Image);

#[pymethods]
impl Bitmap {
    /// `size` starts with the fastest axis.
    #[new]
    fn new(
        py: Python<'_>,
        texels: &Table,
        size: Vec<usize>,
        channels: usize,
        is_srgb: bool,
        to: &Queue,
    ) -> Result<Self> {
        let device = &to.device;
        work(py, || {
            Ok(Self(match texels.data_type {
                DataType::U8 => Image::from_bytes(
                    device,
                    &size,
                    channels,
                    &on_host("image", texels, DataType::U8)?,
                    is_srgb,
                ),
                _ => Image::from_floats(device, &size, channels, &on_host("image", texels, DataType::F32)?),
            }?))
        })
    }
}

#[derive(FromPyObject)]
pub enum AttributeName {
    Custom(u8),
    Known(String),
}

impl AttributeName {
    pub fn attribute(&self) -> Result<Attribute> {
        let known = [
            ("color", Attribute::Color),
            ("normal", Attribute::Normal),
            ("tangent", Attribute::Tangent),
            ("uv", Attribute::Custom(0)),
            ("world_position", Attribute::WorldPosition),
            ("world_normal", Attribute::WorldNormal),
            ("object_position", Attribute::ObjectPosition),
            ("object_normal", Attribute::ObjectNormal),
        ];
        match self {
            Self::Custom(number) => Ok(Attribute::Custom(*number)),
            Self::Known(name) => choose("attribute", name, &known),
        }
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Texture {
    image: Option<Py<Bitmap>>,
    coordinates: AttributeName,
    before: [[f32; 4]; 5],
    after: [[f32; 4]; 5],
    wrap: [String; 3],
    border: [f32; 4],
    nearest: bool,
}

impl Texture {
    fn made(&self) -> Result<render::Texture> {
        let wraps = [
            ("repeat", Wrap::Repeat),
            ("mirror", Wrap::Mirror),
            ("clamp", Wrap::Clamp),
            ("border", Wrap::Border),
        ];
        let image = self.image.as_ref().map(|image| image.get().0.clone());
        let mut made = render::Texture::new(image, self.coordinates.attribute()?);
        (made.before, made.after) = (Affine(self.before), Affine(self.after));
        (made.border, made.is_nearest) = (self.border, self.nearest);
        for (wrap, name) in made.wrap.iter_mut().zip(&self.wrap) {
            *wrap = choose("wrap", name, &wraps)?;
        }
        Ok(made)
    }
}

/// A factor, and a texture that multiplies it.
type Part<T> = (T, Option<Texture>);

fn input<T: Copy>((factor, texture): &Part<T>) -> Result<Input<T>> {
    Ok(Input { factor: *factor, attribute: None, texture: texture.as_ref().map(Texture::made).transpose()? })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Material {
    color: Part<[f32; 3]>,
    emission: Part<[f32; 3]>,
    specular_color: Part<[f32; 3]>,
    opacity: Part<f32>,
    metallic: Part<f32>,
    roughness: Part<f32>,
    transmission: Part<f32>,
    specular: Part<f32>,
    normal_map: Option<Texture>,
    color_has_opacity: bool,
    cutoff: Option<f32>,
    ior: f32,
    one_sided: bool,
    thin: bool,
}

impl Material {
    pub fn made(&self) -> Result<render::Material> {
        let mut made = render::Material::matte([1.0; 3]);
        made.color = Input { attribute: Some(Attribute::Color), ..input(&self.color)? };
        (made.emission, made.specular_color) = (input(&self.emission)?, input(&self.specular_color)?);
        (made.opacity, made.metallic) = (input(&self.opacity)?, input(&self.metallic)?);
        (made.roughness, made.specular) = (input(&self.roughness)?, input(&self.specular)?);
        made.transmission = input(&self.transmission)?;
        made.normal_map = self.normal_map.as_ref().map(Texture::made).transpose()?;
        (made.color_has_opacity, made.cutoff) = (self.color_has_opacity, self.cutoff);
        (made.ior, made.is_one_sided, made.is_thin) = (self.ior, self.one_sided, self.thin);
        Ok(made)
    }
}
