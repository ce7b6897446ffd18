//! Materials, in glTF's metallic-roughness model.

/// How a surface looks. Colours are linear, and the images of colours are sRGB.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SceneMaterial {
    /// Its name, which may be empty.
    pub name: String,
    /// The base colour. Its texture's alpha multiplies the opacity.
    pub color: SceneInput<[f32; 3]>,
    /// From none at zero to one.
    pub opacity: SceneInput<f32>,
    /// What the opacity means.
    pub alpha: SceneAlpha,
    /// The share of metal.
    pub metallic: SceneInput<f32>,
    /// From a mirror at zero to one.
    pub roughness: SceneInput<f32>,
    /// The radiance that it gives.
    pub emission: SceneInput<[f32; 3]>,
    /// A map of normals whose green points up in the image. The factor scales their slopes.
    pub normal: SceneInput<f32>,
    /// The share of what is not metal that is clear.
    pub transmission: SceneInput<f32>,
    /// The strength of the reflection of what is not metal.
    pub specular: SceneInput<f32>,
    /// Its tint.
    pub specular_color: SceneInput<[f32; 3]>,
    /// The index of refraction.
    pub ior: f32,
    /// Whether a clear surface is a sheet, and not the boundary of a solid.
    pub is_thin: bool,
    /// Whether it shows its base colour whatever the light.
    pub is_unlit: bool,
}

/// A factor, times a texture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SceneInput<T> {
    /// A number or a colour, which is finite and not negative.
    pub factor: T,
    /// A texture.
    pub texture: Option<SceneTexture>,
}

/// What a material's opacity means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SceneAlpha {
    /// Nothing.
    Opaque,
    /// The surface is there where its opacity is at least this.
    Mask(f32),
    /// The share of light that it stops.
    Blend,
}

/// One use of an image.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SceneTexture {
    /// An index into [`Scene::images`](super::Scene::images).
    pub image: usize,
    /// Which of red, green, blue and alpha an input of one number takes.
    pub channel: usize,
    /// An index into [`ScenePart::uvs`](super::ScenePart::uvs), which a part may lack.
    pub uv_set: usize,
    /// The rows of the map from (u, v, 1) to a place in the image.
    pub transform: [[f32; 3]; 2],
    /// Across and down.
    pub wrap: [SceneWrap; 2],
    /// Whether to take the nearest texel, and not to blend.
    pub is_nearest: bool,
}

/// What lies past an image's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SceneWrap {
    /// The image again.
    Repeat,
    /// Its mirror image.
    Mirror,
    /// Its last texel.
    Clamp,
}

impl<T> From<T> for SceneInput<T> {
    fn from(factor: T) -> Self {
        Self { factor, texture: None }
    }
}

/// White, rough and not metal.
impl Default for SceneMaterial {
    fn default() -> Self {
        Self {
            name: String::new(),
            color: [1.0; 3].into(),
            opacity: 1.0.into(),
            alpha: SceneAlpha::Opaque,
            metallic: 0.0.into(),
            roughness: 1.0.into(),
            emission: [0.0; 3].into(),
            normal: 1.0.into(),
            transmission: 0.0.into(),
            specular: 1.0.into(),
            specular_color: [1.0; 3].into(),
            ior: 1.5,
            is_thin: true,
            is_unlit: false,
        }
    }
}

/// A number from a file, as a factor.
pub(super) fn factor(number: f64) -> f32 {
    number.clamp(0.0, 1e18) as f32
}
