//! Materials.

use any3d_render_kernels::scattering::{Look, flag};
use any3d_render_kernels::surface::attribute::target;
use any3d_runtime::Result;

use crate::{Attribute, Texture, check};

/// A part of a material: a factor, times an attribute, times a texture.
#[derive(Clone, Debug)]
pub struct Input<T> {
    /// A number or a colour.
    pub factor: T,
    /// It is left out where a geometry lacks it.
    pub attribute: Option<Attribute>,
    /// A texture.
    pub texture: Option<Texture>,
}

impl<T> From<T> for Input<T> {
    fn from(factor: T) -> Self {
        Self { factor, attribute: None, texture: None }
    }
}

/// What a step of a material reads.
pub(crate) enum Source<'a> {
    Attribute(Attribute),
    Texture(&'a Texture),
}

impl<T> Input<T> {
    fn sources(&self, target: u32) -> [Option<(u32, Source<'_>)>; 2] {
        [self.attribute.map(Source::Attribute), self.texture.as_ref().map(Source::Texture)]
            .map(|source| Some((target, source?)))
    }

    fn varies(&self) -> bool {
        self.attribute.is_some() || self.texture.is_some()
    }
}

/// How a surface scatters and emits light. Colours are linear, and shares are cut to lie from zero to one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Material {
    /// The albedo, the colour of a metal, or the tint of each passage through a clear surface.
    pub color: Input<[f32; 3]>,
    /// The share of the rays that do not pass as if it were not there.
    pub opacity: Input<f32>,
    /// Whether the fourth component of the colour's attribute and texture multiplies the opacity.
    pub color_has_opacity: bool,
    /// An opacity from here on counts as one, and any less as zero.
    pub cutoff: Option<f32>,
    /// The radiance that it gives.
    pub emission: Input<[f32; 3]>,
    /// Whether only the front gives it.
    pub is_one_sided: bool,
    /// A normal along the tangent, the bitangent and the normal, each from -1 to 1.
    pub normal_map: Option<Texture>,
    /// The share of metal.
    pub metallic: Input<f32>,
    /// From a mirror at zero to one. Its square is the width of the facets' slopes.
    pub roughness: Input<f32>,
    /// The share of what is not metal that is clear.
    pub transmission: Input<f32>,
    /// The strength of the reflection of what is not metal.
    pub specular: Input<f32>,
    /// Its tint.
    pub specular_color: Input<[f32; 3]>,
    /// The index of refraction behind the surface's front.
    pub ior: f32,
    /// Whether a clear surface is a sheet, which does not bend light.
    pub is_thin: bool,
}

impl Material {
    /// A Lambertian surface.
    pub fn matte(color: [f32; 3]) -> Self {
        Self { specular: 0.0.into(), ..Self::plastic(color, 1.0) }
    }

    /// A dielectric over a diffuse base.
    pub fn plastic(color: [f32; 3], roughness: f32) -> Self {
        Self {
            color: color.into(),
            opacity: 1.0.into(),
            color_has_opacity: false,
            cutoff: None,
            emission: [0.0; 3].into(),
            is_one_sided: false,
            normal_map: None,
            metallic: 0.0.into(),
            roughness: roughness.into(),
            transmission: 0.0.into(),
            specular: 1.0.into(),
            specular_color: [1.0; 3].into(),
            ior: 1.5,
            is_thin: false,
        }
    }

    /// A metal.
    pub fn metal(color: [f32; 3], roughness: f32) -> Self {
        Self { metallic: 1.0.into(), ..Self::plastic(color, roughness) }
    }

    /// A clear solid.
    pub fn glass(ior: f32, roughness: f32) -> Self {
        Self { transmission: 1.0.into(), ior, ..Self::plastic([1.0; 3], roughness) }
    }

    /// A black surface that gives light from both sides.
    pub fn emitter(radiance: [f32; 3]) -> Self {
        Self { emission: radiance.into(), ..Self::matte([0.0; 3]) }
    }

    pub(crate) fn is_opaque(&self) -> bool {
        let least = self.cutoff.unwrap_or(1.0);
        !(self.opacity.factor < least
            || self.opacity.varies()
            || self.color_has_opacity && self.color.varies())
    }

    /// Its factors.
    pub(crate) fn look(&self) -> Result<Look> {
        let number = |name, input: &Input<f32>| check::within(name, input.factor, 0.0..=f32::MAX);
        let is_glossy = self.specular.factor + self.metallic.factor + self.transmission.factor > 0.0;
        let flags =
            [(is_glossy, flag::GLOSSY), (self.is_thin, flag::THIN), (self.is_one_sided, flag::ONE_SIDED)];
        let ior = check::within("ior", self.ior, 0.1..=100.0)?;
        Ok(Look {
            color: check::color("color", self.color.factor)?,
            flags: flags.iter().map(|&(is_set, flag)| if is_set { flag } else { 0 }).sum(),
            emission: check::color("emission", self.emission.factor)?,
            opacity: number("opacity", &self.opacity)?,
            specular_color: check::color("specular_color", self.specular_color.factor)?,
            specular: number("specular", &self.specular)?,
            metallic: number("metallic", &self.metallic)?,
            roughness: number("roughness", &self.roughness)?,
            transmission: number("transmission", &self.transmission)?,
            // Light that does not bend at all would leave no facet to work out from its two directions.
            ior: if (ior - 1.0).abs() < 0.002 { 1.002 } else { ior },
        })
    }

    /// What multiplies the factors and bends the normal, in order, each with its target.
    pub(crate) fn sources(&self) -> impl Iterator<Item = (u32, Source<'_>)> {
        let (normal, map) = (Source::Attribute(Attribute::Normal), self.normal_map.as_ref());
        let sources = [
            self.color.sources(if self.color_has_opacity {
                target::COLOR_AND_OPACITY
            } else {
                target::COLOR
            }),
            self.opacity.sources(target::OPACITY),
            self.emission.sources(target::EMISSION),
            self.metallic.sources(target::METALLIC),
            self.roughness.sources(target::ROUGHNESS),
            self.transmission.sources(target::TRANSMISSION),
            self.specular.sources(target::SPECULAR),
            self.specular_color.sources(target::SPECULAR_COLOR),
            [
                Some((target::NORMAL, normal)),
                map.map(|_| (target::TANGENT, Source::Attribute(Attribute::Tangent))),
            ],
            [map.map(|map| (target::NORMAL_MAP, Source::Texture(map))), None],
        ];
        sources.into_iter().flatten().flatten()
    }
}
