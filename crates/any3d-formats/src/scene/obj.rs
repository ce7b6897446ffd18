//! OBJ, in a part for each material.

use std::collections::BTreeMap;
use std::path::Path;

use super::from_geometry::vertices;
use super::mtl::Libraries;
use super::{Scene, ScenePart, SceneShapes, pick};
use crate::Result;
use crate::error::quoted;
use crate::geometry::obj::{Details, read_with_details};
use crate::io::Input;

pub(super) fn read(path: &Path) -> Result<Scene> {
    let (geometry, details) = read_with_details(Input::open(path)?)?;
    let up = Some([0.0, 1.0, 0.0]);
    if geometry.faces.is_empty() && geometry.lines.is_empty() {
        return Scene::try_from(geometry);
    }
    let (origin, all) = vertices(&geometry);
    let mut scene = Scene { up: up.filter(|_| origin == [0.0; 3]), ..Scene::of_parts(Vec::new(), origin) };
    let mut libraries = Libraries::read(path, &details.libraries, &mut scene);

    let mut shapes = BTreeMap::<Option<usize>, [Vec<usize>; 2]>::new();
    let (mut start, mut material) = ([0; 2], None);
    let last = (String::new(), [geometry.faces.len(), geometry.lines.len()]);
    for (name, end) in details.materials.iter().chain([&last]) {
        let own = shapes.entry(material).or_default();
        (0..2).for_each(|kind| own[kind].extend(start[kind]..end[kind]));
        (start, material) = (*end, libraries.material(name, &mut scene));
        if material.is_none() && !name.is_empty() && libraries.are_whole() {
            scene.warn(format!("there is no material {}", quoted(name)));
        }
    }

    let mut splitter =
        Splitter { all: &all, details: &details, copies: vec![None; geometry.len()], parts: 0 };
    for (material, [faces, lines]) in shapes {
        let corners = |&face: &usize| {
            [0, 1, 2].map(|corner| (geometry.faces[face][corner], details.corners[face][corner]))
        };
        let ends = |&line: &usize| geometry.lines[line].map(|vertex| (vertex, [Details::NONE; 2]));
        let triangles = splitter.part(faces.iter().map(corners), SceneShapes::Triangles);
        let parts = triangles.into_iter().chain(splitter.part(lines.iter().map(ends), SceneShapes::Lines));
        scene.meshes[0].extend(parts.map(|part| ScenePart { material, ..part }));
    }
    Ok(scene)
}

/// A vertex, and the numbers of its texture coordinates and its normal.
type Corner = (u32, [u32; 2]);

/// Gives each part vertices of its own, and a vertex on a seam more than one.
struct Splitter<'a> {
    all: &'a ScenePart,
    details: &'a Details,
    /// Of each vertex, the latest: its part, its two numbers and its index.
    copies: Vec<Option<(u32, [u32; 2], u32)>>,
    parts: u32,
}

impl Splitter<'_> {
    fn part<const N: usize>(
        &mut self,
        shapes: impl Iterator<Item = [Corner; N]>,
        kind: fn(Vec<[u32; N]>) -> SceneShapes,
    ) -> Option<ScenePart> {
        self.parts += 1;
        let mut kept = Vec::new();
        let mut index = |corner @ (vertex, numbers): Corner| match &mut self.copies[vertex as usize] {
            Some((part, own, index)) if (*part, *own) == (self.parts, numbers) => *index,
            copy => {
                kept.push(corner);
                copy.insert((self.parts, numbers, kept.len() as u32 - 1)).2
            }
        };
        let shapes: Vec<_> = shapes.map(|shape| shape.map(&mut index)).collect();
        let (vertices, numbers): (Vec<u32>, Vec<[u32; 2]>) = kept.into_iter().unzip();
        let has = |which: usize| numbers.iter().any(|own| own[which] != Details::NONE);
        let uv =
            |own: &[u32; 2]| self.details.uvs.get(own[0] as usize).map_or([0.0; 2], |&[u, v]| [u, 1.0 - v]);
        let normal = |own: &[u32; 2]| self.details.normals.get(own[1] as usize).copied().unwrap_or_default();
        (!shapes.is_empty()).then(|| ScenePart {
            positions: pick(&self.all.positions, &vertices),
            shapes: kind(shapes),
            normals: has(1).then(|| numbers.iter().map(normal).collect()),
            colors: self.all.colors.as_ref().map(|colors| pick(colors, &vertices)),
            uvs: Vec::from_iter(has(0).then(|| numbers.iter().map(uv).collect())),
            ..ScenePart::default()
        })
    }
}
