//! A scene as an item: each copy of a mesh at its place, joined into one object for each kind of shape and texture.

use std::array::from_fn;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::Item;
use super::shapes::{Smoothed, picked};
use crate::cloud::Transform;
use crate::color::{byte, linear_to_srgb};
use crate::formats::{Image, Scene, SceneMaterial, ScenePart, SceneShapes, SceneTexture, srgb_to_linear};
use crate::rendering::{self, Model, PALETTE, Source, cloud_outline, mesh_outline};
use crate::runtime::Error;
use crate::view::vector::{Vector, combination, cross, difference, length, narrow, unit};
use crate::view::{Object, Texture, Vertices};
use crate::{Device, Result};

/// Copies of a mesh share nothing here, so a small file can hold more than any memory.
const MAX_CORNERS: usize = 1 << 29;
/// Up to so many, the path tracer looks for the open side of a room.
const MAX_ROOM_CORNERS: usize = 100_000;

/// What parts must share to be joined.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    /// 0 for triangles, 1 for lines and 2 for points.
    rank: u8,
    has_normals: bool,
    /// The image, and the bits of the colour that multiplies it.
    texture: Option<(usize, [u32; 3])>,
}

#[derive(Default)]
struct Batch {
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    colors: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    indices: Vec<u32>,
}

fn lack(what: &str) -> Error {
    Error::argument("scene", format!("lacks {what} that it uses"))
}

fn indices_of(part: &ScenePart) -> (u8, &[u32]) {
    match &part.shapes {
        SceneShapes::Triangles(faces) => (0, faces.as_flattened()),
        SceneShapes::Lines(lines) => (1, lines.as_flattened()),
        SceneShapes::Points => (2, &[]),
    }
}

/// A part in its mesh's coordinates.
fn prepared(scene: &Scene, part: &ScenePart) -> Result<(Key, Batch)> {
    let ((rank, indices), count) = (indices_of(part), part.positions.len());
    let lengths =
        [part.normals.as_ref().map(Vec::len), part.colors.as_ref().map(Vec::len)].into_iter().flatten();
    if lengths.chain(part.uvs.iter().map(Vec::len)).any(|own| own != count)
        || indices.iter().any(|&index| index as usize >= count)
    {
        return Err(lack("a vertex").into());
    }
    let material = part.material.map(|index| scene.materials.get(index).ok_or_else(|| lack("a material")));
    let material = material.transpose()?;
    let own_color = |own: &SceneMaterial| {
        let glow = if own.emission.texture.is_none() { own.emission.factor } else { [0.0; 3] };
        from_fn(|channel| own.color.factor[channel] + glow[channel])
    };
    let factor = material.map_or(if part.colors.is_some() { [1.0; 3] } else { PALETTE[0] }, own_color);
    let texture =
        material.and_then(|own| own.color.texture).filter(|own| rank == 0 && own.uv_set < part.uvs.len());

    let smoothed = match &part.shapes {
        SceneShapes::Triangles(faces) if part.normals.is_none() && !scene.is_flat => {
            Smoothed::of(&part.positions, faces)
        }
        _ => None,
    };
    let sources = smoothed.as_ref().map(|own| &own.sources[..]);
    let mut batch = Batch { positions: picked(&part.positions, sources).into(), ..Batch::default() };
    if let Some(SceneTexture { uv_set, transform, .. }) = texture {
        let mapped = |&[u, v]: &[f32; 2]| transform.map(|[a, b, c]| a * u + b * v + c);
        batch.uvs = picked(&part.uvs[uv_set], sources).iter().map(mapped).collect();
    } else if let Some(colors) = &part.colors {
        let tinted = |color: &[f32; 4]| from_fn(|channel| linear_to_srgb(color[channel] * factor[channel]));
        batch.colors = picked(colors, sources).iter().map(tinted).collect();
    } else {
        batch.colors = vec![factor.map(linear_to_srgb); batch.positions.len()];
    }
    (batch.normals, batch.indices) = match smoothed {
        Some(own) => (own.normals, own.faces.into_flattened()),
        None => (part.normals.clone().unwrap_or_default(), indices.to_vec()),
    };
    let texture = texture.map(|own| (own.image, factor.map(f32::to_bits)));
    Ok((Key { rank, has_normals: !batch.normals.is_empty(), texture }, batch))
}

impl Batch {
    fn append(&mut self, other: &Self, map: &Transform, origin: Vector) {
        let start = self.positions.len() as u32;
        let placed = |point: &[f32; 3]| narrow(difference(map.apply(point.map(f64::from)), origin));
        let [x, y, z] = from_fn(|column| map.linear().map(|row| row[column]));
        let (cofactors, side) = ([cross(y, z), cross(z, x), cross(x, y)], map.determinant().signum());
        let turned = |normal: &[f32; 3]| {
            narrow(
                unit(combination(normal.map(|part| side * f64::from(part)), cofactors)).unwrap_or_default(),
            )
        };
        self.positions.extend(other.positions.iter().map(placed));
        self.normals.extend(other.normals.iter().map(turned));
        self.colors.extend(&other.colors);
        self.uvs.extend(&other.uvs);
        self.indices.extend(other.indices.iter().map(|index| start + index));
    }

    fn upload(&self, device: &Device, key: Key, images: &[Image], has_colors: bool) -> Result<Object> {
        let rows =
            |rows: &[[f32; 3]]| (!rows.is_empty()).then(|| device.upload(rows).map(Arc::new)).transpose();
        let mut vertices = Vertices::new(device.upload(&self.positions)?);
        (vertices.normals, vertices.colors) =
            (rows(&self.normals)?, rows(if has_colors { &self.colors } else { &[] })?);
        let texture = |(image, factor): (usize, [u32; 3])| -> Result<Texture> {
            let image = images.get(image).ok_or_else(|| lack("an image"))?;
            let table = |factor: u32| -> [u8; 256] {
                let light = |level: usize| srgb_to_linear(level as f32 / 255.0) * f32::from_bits(factor);
                from_fn(|level| byte(linear_to_srgb(light(level))))
            };
            let (tables, mut pixels) = (factor.map(table), image.to_rgba8());
            for pixel in &mut pixels {
                pixel.iter_mut().zip(&tables).for_each(|(level, table)| *level = table[usize::from(*level)]);
            }
            Ok(Texture::new(image.size, device.upload(&pixels)?, device.upload(&self.uvs)?))
        };
        Ok(match key.rank {
            0 => Object::mesh(
                vertices,
                device.upload(self.indices.as_chunks().0)?,
                key.texture.map(texture).transpose()?,
            )?,
            1 => Object::lines(vertices, device.upload(self.indices.as_chunks().0)?, None)?,
            _ => Object::points(vertices)?,
        })
    }
}

impl Item {
    /// The shapes of a scene in their base colours and textures. Its cameras and lights are not used.
    pub fn of_scene(device: &Device, name: impl Into<String>, scene: &Scene) -> Result<Self> {
        let parts_of = |mesh: usize| scene.meshes.get(mesh).map_or(&[][..], Vec::as_slice);
        let all = || scene.nodes.iter().flat_map(|node| parts_of(node.mesh));
        let corners: usize = all().map(|part| part.positions.len().max(indices_of(part).1.len())).sum();
        if corners > MAX_CORNERS {
            return Err(Error::argument(
                "scene",
                format!("has {corners} corners, and the viewer takes 2^29"),
            )
            .into());
        }
        let prepare = |parts: &Vec<ScenePart>| parts.iter().map(|part| prepared(scene, part)).collect();
        let meshes: Vec<Vec<_>> = scene.meshes.iter().map(prepare).collect::<Result<_>>()?;

        let (mut batches, mut origin) = (BTreeMap::<Key, Batch>::new(), None);
        for node in &scene.nodes {
            let ([x, y, z], parts) = (node.to_world, meshes.get(node.mesh).ok_or_else(|| lack("a mesh"))?);
            let map = Transform::from_matrix([x, y, z, [0.0, 0.0, 0.0, 1.0]])?;
            for (key, part) in parts {
                // Only a place that is far out for the part's size is worth taking off.
                let origin = *origin.get_or_insert_with(|| {
                    let reach = |point: Vector| length(difference(map.apply(point), map.translation()));
                    let size = mesh_outline(&part.positions).into_iter().map(reach).fold(0.0, f64::max);
                    if length(map.translation()) > 8.0 * size { map.translation() } else { [0.0; 3] }
                });
                batches.entry(*key).or_default().append(part, &map, origin);
            }
        }
        let (origin, has_colors) =
            (origin.unwrap_or_default(), all().any(|part| part.material.is_some() || part.colors.is_some()));
        let (mut parts, mut outline) = (Vec::new(), Vec::new());
        for (&key, batch) in &batches {
            parts.push(batch.upload(device, key, &scene.images, has_colors)?.moved(origin));
            let own =
                if key.rank == 2 { cloud_outline(&batch.positions) } else { mesh_outline(&batch.positions) };
            outline.extend(own.into_iter().map(|point| combination([1.0; 2], [origin, point])));
        }
        let is_cloud = batches.keys().all(|key| key.rank == 2);
        let mut item = Self::of_parts(name, parts).outlined(outline, scene.up, is_cloud);
        item.warnings = scene.warnings.clone();
        if corners <= MAX_ROOM_CORNERS && scene.images.is_empty() && !is_cloud {
            let model = Model::new(device, &[Source::Scene(scene.clone())], &rendering::Style::default());
            item.subject.angles =
                model.ok().and_then(|model| model.open_side()).map(|azimuth| [azimuth, 0.0]);
        }
        Ok(item)
    }
}
