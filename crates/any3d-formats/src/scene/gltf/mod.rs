//! glTF 2.0 and GLB.

mod accessor;
mod document;
mod extent;
mod material;
mod mesh;
mod nodes;

use std::collections::HashMap;
use std::path::Path;

use document::Document;

use super::Scene;
use super::textures::Textures;
use crate::Result;
use crate::error::{bail, quoted};

const EXTENSIONS: [&str; 11] = [
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

/// Reads only what the scene uses, and each thing once. Its maps go from the file's indices to the scene's.
struct Reader<'a> {
    document: &'a Document,
    scene: Scene,
    meshes: HashMap<usize, usize>,
    materials: HashMap<usize, usize>,
    images: HashMap<usize, Option<usize>>,
    textures: Textures,
}

pub(super) fn read(path: &Path) -> Result<Scene> {
    let mut document = Document::open(path)?;
    let root = document.root();
    match root.child("asset").text("version")? {
        Some(version) if version.starts_with("2") => {}
        Some(version) => bail!(Unsupported, "this is glTF {}, and only 2.0 is read", quoted(version)),
        None => bail!(Mislabelled, "this is not glTF: it has no `asset.version`"),
    }
    let unknown =
        |key| root.texts(key).map(|names| names.into_iter().filter(|name| !EXTENSIONS.contains(name)));
    if let Some(name) = unknown("extensionsRequired")?.next() {
        bail!(
            Unsupported,
            "the file requires the extension {}, which is not read; export it without that",
            quoted(name)
        );
    }
    let mut scene = Scene { up: Some([0.0, 1.0, 0.0]), is_flat: true, ..Scene::default() };
    unknown("extensionsUsed")?
        .for_each(|name| scene.warn(format!("the extension {} is left out", quoted(name))));
    document.load_buffers()?;
    extent::check(&document)?;
    let textures = Textures::within(document.stored_bytes);
    let (meshes, materials, images) = Default::default();
    let mut reader = Reader { document: &document, scene, meshes, materials, images, textures };
    reader.add_nodes()?;
    Ok(reader.scene)
}
