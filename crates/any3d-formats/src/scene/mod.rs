//! Scenes: meshes with materials at places in the world, and cameras and lights.

mod from_geometry;
mod gltf;
mod material;
mod mtl;
mod obj;
mod textures;

use std::path::Path;

pub use material::{SceneAlpha, SceneInput, SceneMaterial, SceneTexture, SceneWrap};

use crate::io::has_suffix;
use crate::{Image, Result, read_geometry};

/// The rows of an affine map.
type Affine = [[f64; 4]; 3];

/// What a file gives to draw. From a reader, all lengths agree and all indices are in range.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Scene {
    /// The parts of each mesh.
    pub meshes: Vec<Vec<ScenePart>>,
    /// Where the meshes are. One may be in many places.
    pub nodes: Vec<SceneNode>,
    /// What parts refer to.
    pub materials: Vec<SceneMaterial>,
    /// What textures refer to.
    pub images: Vec<Image>,
    /// Its cameras.
    pub cameras: Vec<SceneCamera>,
    /// Its lights.
    pub lights: Vec<SceneLight>,
    /// Which way is up, if the format has a rule or a custom.
    pub up: Option<[f64; 3]>,
    /// Whether the format says that triangles without normals are flat.
    pub is_flat: bool,
    /// What was left out, and why.
    pub warnings: Vec<String>,
}

/// Shapes of one kind and one material. Each optional list has a row for each vertex.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ScenePart {
    /// The vertices.
    pub positions: Vec<[f32; 3]>,
    /// What joins them.
    pub shapes: SceneShapes,
    /// Shading normals.
    pub normals: Option<Vec<[f32; 3]>>,
    /// Tangents, each with the sign of its bitangent.
    pub tangents: Option<Vec<[f32; 4]>>,
    /// Colours in linear light, with opacities. They multiply the material's.
    pub colors: Option<Vec<[f32; 4]>>,
    /// Sets of texture coordinates, from an image's top left corner.
    pub uvs: Vec<Vec<[f32; 2]>>,
    /// An index into [`Scene::materials`].
    pub material: Option<usize>,
}

/// The shapes of a [`ScenePart`].
#[derive(Clone, Debug, Default, PartialEq)]
pub enum SceneShapes {
    /// Each vertex by itself.
    #[default]
    Points,
    /// The vertex indices of each segment.
    Lines(Vec<[u32; 2]>),
    /// The vertex indices of each triangle.
    Triangles(Vec<[u32; 3]>),
}

/// A mesh at a place.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SceneNode {
    /// An index into [`Scene::meshes`].
    pub mesh: usize,
    /// The rows of the map to the world, through all of the node's ancestors.
    pub to_world: Affine,
}

/// A camera, in the world's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SceneCamera {
    /// Where it is.
    pub position: [f64; 3],
    /// Where it looks.
    pub direction: [f64; 3],
    /// What is up in its picture.
    pub up: [f64; 3],
    /// From the bottom of its view to the top: an angle in radians, or a length if it is orthographic.
    pub height: f64,
    /// Whether its rays are parallel.
    pub is_orthographic: bool,
}

/// A light, in the world's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SceneLight {
    /// Where it is. A sun has no place.
    pub position: Option<[f64; 3]>,
    /// Where it shines.
    pub direction: [f64; 3],
    /// Its colour times its candelas, or for a sun its lux.
    pub strength: [f32; 3],
    /// For a spot, the angles from its axis at which it starts to fade and ends, in radians.
    pub cone: Option<[f32; 2]>,
}

/// Reads glTF or GLB, OBJ with its MTL, or whatever else [`read_geometry`] reads, as the file's extension says.
///
/// A missing material library or texture gives a [warning](Scene::warnings).
pub fn read_scene(path: impl AsRef<Path>) -> Result<Scene> {
    let path = path.as_ref();
    let named = |suffixes: &[&str]| suffixes.iter().any(|suffix| has_suffix(path, suffix));
    let scene = if named(&[".gltf", ".glb"]) {
        gltf::read(path)
    } else if named(&[".obj"]) {
        obj::read(path)
    } else {
        let up = named(&[".stl", ".las", ".laz"]).then_some([0.0, 0.0, 1.0]);
        read_geometry(path).and_then(Scene::try_from).map(|scene| Scene { up, ..scene })
    };
    scene.map_err(|error| error.in_file(path))
}

impl Scene {
    /// One mesh, moved to `origin`.
    fn of_parts(parts: Vec<ScenePart>, [x, y, z]: [f64; 3]) -> Self {
        let to_world = [[1.0, 0.0, 0.0, x], [0.0, 1.0, 0.0, y], [0.0, 0.0, 1.0, z]];
        Self { meshes: vec![parts], nodes: vec![SceneNode { mesh: 0, to_world }], ..Self::default() }
    }

    /// Each warning is given once, and only the first few of many.
    fn warn(&mut self, warning: String) {
        const MAX_WARNINGS: usize = 50;
        if self.warnings.len() < MAX_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// Gives the image's index, or else warns.
    fn add_image(&mut self, name: &str, image: Result<Image>) -> Option<usize> {
        let image =
            image.map_err(|cause| self.warn(format!("the texture {name} is left out: {cause}"))).ok()?;
        self.images.push(image);
        Some(self.images.len() - 1)
    }
}

impl ScenePart {
    /// The part with only these vertices.
    fn picked(self, indices: &[u32]) -> Self {
        Self {
            positions: pick(&self.positions, indices),
            normals: self.normals.map(|rows| pick(&rows, indices)),
            tangents: self.tangents.map(|rows| pick(&rows, indices)),
            colors: self.colors.map(|rows| pick(&rows, indices)),
            uvs: self.uvs.iter().map(|rows| pick(rows, indices)).collect(),
            ..self
        }
    }
}

fn pick<T: Copy>(rows: &[T], indices: &[u32]) -> Vec<T> {
    indices.iter().map(|&index| rows[index as usize]).collect()
}
