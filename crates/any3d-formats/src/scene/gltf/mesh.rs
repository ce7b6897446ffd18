//! Meshes and their primitives.

use super::{Document, Reader};
use crate::error::bail;
use crate::io::Fields;
use crate::{Result, ScenePart, SceneShapes};

const MAX_UV_SETS: usize = 8;

fn attribute<const N: usize>(
    document: &Document,
    attributes: Fields,
    name: &str,
    count: usize,
) -> Result<Option<Vec<[f32; N]>>> {
    match attributes.index(name)?.map(|accessor| document.floats(accessor)).transpose()? {
        Some(rows) if rows.len() != count => {
            bail!(Invalid, "`{name}` has {} rows for {count} vertices", rows.len())
        }
        rows => Ok(rows),
    }
}

fn shapes(mode: usize, indices: &[u32]) -> Result<SceneShapes> {
    let (pairs, triples) = (indices.array_windows::<2>().copied(), indices.array_windows::<3>());
    let closing = indices.last().zip(indices.first()).map(|(&last, &first)| [last, first]);
    Ok(match mode {
        0 => SceneShapes::Points,
        1 => SceneShapes::Lines(indices.as_chunks().0.to_vec()),
        2 => SceneShapes::Lines(pairs.chain(closing).collect()),
        3 => SceneShapes::Lines(pairs.collect()),
        4 => SceneShapes::Triangles(indices.as_chunks().0.to_vec()),
        5 => SceneShapes::Triangles(
            triples
                .enumerate()
                .map(|(at, &[a, b, c])| if at % 2 == 0 { [a, b, c] } else { [a, c, b] })
                .collect(),
        ),
        6 => SceneShapes::Triangles(triples.map(|&[_, b, c]| [b, c, indices[0]]).collect()),
        _ => bail!(Invalid, "there is no `mode` {mode}"),
    })
}

impl Reader<'_> {
    /// Its index in the scene.
    pub(super) fn mesh(&mut self, index: usize) -> Result<usize> {
        if !self.meshes.contains_key(&index) {
            let parts = self.document.root().with_item("meshes", index, |mesh| {
                mesh.list("primitives")?.filter_map(|primitive| self.part(primitive).transpose()).collect()
            })?;
            self.meshes.insert(index, self.scene.meshes.len());
            self.scene.meshes.push(parts);
        }
        Ok(self.meshes[&index])
    }

    fn part(&mut self, primitive: Fields) -> Result<Option<ScenePart>> {
        let (document, attributes) = (self.document, primitive.child("attributes"));
        let Some(positions) = attributes.index("POSITION")? else { return Ok(None) };
        if primitive.has("targets") || attributes.has("JOINTS_0") {
            self.scene.warn("skins and morph targets are left out: meshes have their rest pose".into());
        }
        let positions = document.floats(positions)?;
        let count = positions.len();
        let indices = match primitive.index("indices")? {
            Some(accessor) => document.indices(accessor)?,
            None => (0..count as u32).collect(),
        };
        if let Some(index) = indices.iter().find(|&&index| index as usize >= count) {
            bail!(Invalid, "the index {index} is not among the {count} vertices");
        }
        let uvs = (0..MAX_UV_SETS)
            .map_while(|set| attribute(document, attributes, &format!("TEXCOORD_{set}"), count).transpose());
        let mut part = ScenePart {
            positions,
            shapes: shapes(primitive.index("mode")?.unwrap_or(4), &indices)?,
            normals: attribute(document, attributes, "NORMAL", count)?,
            tangents: attribute(document, attributes, "TANGENT", count)?,
            colors: attribute(document, attributes, "COLOR_0", count)?,
            uvs: uvs.collect::<Result<_>>()?,
            material: primitive.index("material")?.map(|index| self.material(index)).transpose()?,
        };
        if part.shapes == SceneShapes::Points {
            part = part.picked(&indices);
        }
        Ok(Some(part))
    }
}
