//! Meshes, lines and points as instances.

use std::sync::Arc;

use super::Style;
use super::materials::{Materials, is_lamp};
use super::model::{PLAIN, Piece};
use super::normals::smooth_normals;
use super::outline::{self, bounds};
use super::share::{Cut, Share, is_valid, shape_count};
use crate::Device;
use crate::cloud::{Index, PointCloud, Transform};
use crate::formats::{Scene, ScenePart, SceneShapes};
use crate::render::{Attribute, Geometry, Group, Instance, Material, Rate, Shape, Surface};
use crate::runtime::{Error, Result};
use crate::view::vector::{Vector, difference, dot, length};
use any3d_view::transfer::ramp;

/// Past this, faces are about as small as pixels, and smoothing them would only take time.
const MAX_SMOOTHED_FACES: usize = 1 << 21;
const OUTLINE_POINTS: usize = 100_000;
/// The colours of a cloud from its bottom to its top.
const HEIGHTS: [[f32; 3]; 4] = [[0.1, 0.22, 0.65], [0.08, 0.55, 0.55], [0.6, 0.72, 0.18], [0.9, 0.5, 0.15]];

/// The map with these rows.
pub(super) fn transform([x, y, z]: [[f64; 4]; 3]) -> Result<Transform> {
    Transform::from_matrix([x, y, z, [0.0, 0.0, 0.0, 1.0]])
}

pub(super) fn piece(
    device: &Device,
    scene: &Scene,
    style: &Style,
    share: &Share,
    objects: &mut u32,
) -> Result<Piece> {
    let outline_of = |part: &ScenePart| match part.shapes {
        SceneShapes::Points => outline::of_cloud(&part.positions),
        _ => outline::of_vertices(&part.positions),
    };
    let outlines: Vec<Vec<_>> =
        scene.meshes.iter().map(|parts| parts.iter().map(outline_of).collect()).collect();
    let lack = |what: &str| Error::argument("scene", format!("lacks a {what} that it uses"));
    let mut outline = Vec::new();
    for node in &scene.nodes {
        let (parts, map) = (outlines.get(node.mesh).ok_or_else(|| lack("mesh"))?, transform(node.to_world)?);
        let each = (OUTLINE_POINTS / scene.nodes.len() / parts.len().max(1)).max(6);
        outline
            .extend(parts.iter().flat_map(|points| points.iter().take(each)).map(|&point| map.apply(point)));
    }
    let up = scene.up.unwrap_or_else(|| likely_up(&outline));

    let (mut materials, mut groups) = (Materials::new(device, &scene.images), Vec::new());
    let (held, mut first) = (share.of(scene.meshes.iter().flatten().map(shape_count).sum()), 0);
    for (parts, outlines) in scene.meshes.iter().zip(&outlines) {
        let mut surfaces = Vec::new();
        for (part, outline) in parts.iter().zip(outlines) {
            let (id, count) = (*objects, shape_count(part));
            let [start, end] = [held.start, held.end].map(|shape| shape.saturating_sub(first).min(count));
            (*objects, first) = (id + 1, first + count);
            if start == end && count > 0 {
                continue;
            }
            let cut = Cut::new(part, start..end);
            let mut geometry = geometry(
                device,
                part,
                &cut,
                outline,
                &Style { is_flat: style.is_flat || scene.is_flat, ..*style },
            )?;
            let is_cloud = part.shapes == SceneShapes::Points;
            let shows_height =
                is_cloud && part.material.is_none() && part.colors.is_none() && style.color.is_none();
            if shows_height {
                let colors = device.upload(&height_colors(&cut.rows(&part.positions), outline, up))?;
                geometry = geometry.with_attribute(Attribute::Color, Rate::Vertex, colors);
            }
            let material = match part.material {
                Some(index) => {
                    materials.convert(scene.materials.get(index).ok_or_else(|| lack("material"))?, part)?
                }
                None if shows_height || part.colors.is_some() => {
                    let mut material = Material::matte([1.0; 3]);
                    material.color.attribute = Some(Attribute::Color);
                    material
                }
                None if is_cloud => Material::matte(style.color.unwrap_or(PLAIN)),
                None => plain(style),
            };
            let mut surface = Surface::new(geometry, material);
            surface.id = id;
            surfaces.push(surface);
        }
        groups.push(Arc::new(Group::new(device, surfaces)?));
    }
    let instances = scene
        .nodes
        .iter()
        .map(|node| Ok(Instance::new(groups[node.mesh].clone(), transform(node.to_world)?)));
    Ok(Piece {
        instances: instances.collect::<Result<_>>()?,
        outline,
        up: Some(up),
        cameras: scene.cameras.clone(),
        lights: scene.lights.clone(),
        has_lamps: scene.materials.iter().any(is_lamp),
        warnings: scene.warnings.clone(),
    })
}

/// The material of a surface that has none.
pub(super) fn plain(style: &Style) -> Material {
    Material::plastic(style.color.unwrap_or(PLAIN), 0.4)
}

/// Surveys lie far out and scans of the ground are low, and both have z up. Objects mostly have y.
pub(crate) fn likely_up(outline: &[Vector]) -> Vector {
    let [low, high] = bounds(outline);
    let sides @ [x, y, z] = difference(high, low);
    if z < 0.4 * x.min(y) || low[0].hypot(low[1]) > 50.0 * length(sides) {
        [0.0, 0.0, 1.0]
    } else {
        [0.0, 1.0, 0.0]
    }
}

fn height_colors(points: &[[f32; 3]], outline: &[Vector], up: Vector) -> Vec<[f32; 3]> {
    let [low, high] = bounds(outline).map(|corner| dot(corner, up));
    let share = |point: &[f32; 3]| (dot(point.map(f64::from), up) - low) / (high - low).max(1e-30);
    points.iter().map(|point| ramp(&HEIGHTS, share(point) as f32)).collect()
}

/// Spheres of about the distance between neighbours close a surface. Each is at least about a pixel wide.
fn point_radius(device: &Device, points: &[[f32; 3]], extent: f64) -> Result<f32> {
    let spacing = Index::new(&PointCloud::upload(device, points)?)?.resolution()?;
    Ok(spacing.clamp(extent / 900.0, extent / 50.0) as f32)
}

/// What is fitted goes by the whole part, so that the cuts of all ranks match.
fn geometry(
    device: &Device,
    part: &ScenePart,
    cut: &Cut,
    outline: &[Vector],
    style: &Style,
) -> Result<Geometry> {
    let ([low, high], vertices) = (bounds(outline), device.upload(&cut.rows(&part.positions))?);
    let extent = Some(length(difference(high, low))).filter(|&extent| extent > 0.0).unwrap_or(1.0);
    let mut geometry = match &part.shapes {
        SceneShapes::Points => {
            // A cloud that is cut may not fit a GPU whole.
            let measurer = if cut.is_whole() { device.clone() } else { Device::open("cpu")? };
            let radius = style.radius.map_or_else(|| point_radius(&measurer, &part.positions, extent), Ok)?;
            Geometry::new(Shape::Sphere, vertices).with_radius(radius)
        }
        SceneShapes::Lines(lines) => {
            let fitted = extent * (0.02 / (lines.len() as f64).sqrt()).clamp(0.0008, 0.004);
            let lines = device.upload(cut.indices.as_chunks::<2>().0)?;
            Geometry::new(Shape::Capsule, vertices)
                .with_indices(lines)
                .with_radius(style.radius.unwrap_or(fitted as f32))
        }
        SceneShapes::Triangles(faces) => {
            let mut mesh = Geometry::mesh(vertices, device.upload(cut.indices.as_chunks::<3>().0)?);
            if let Some(tangents) = &part.tangents {
                mesh = mesh.with_attribute(
                    Attribute::Tangent,
                    Rate::Vertex,
                    device.upload(&cut.rows(tangents))?,
                );
            }
            match &part.normals {
                Some(normals) => {
                    mesh.with_attribute(Attribute::Normal, Rate::Vertex, device.upload(&cut.rows(normals))?)
                }
                // The tree's builder reports a bad index.
                None if style.is_flat || faces.len() > MAX_SMOOTHED_FACES || !is_valid(part) => mesh,
                None => {
                    let normals =
                        &smooth_normals(&part.positions, faces)[3 * cut.shapes.start..3 * cut.shapes.end];
                    mesh.with_attribute(Attribute::Normal, Rate::Corner, device.upload(normals)?)
                }
            }
        }
    };
    if let Some(colors) = &part.colors {
        geometry = geometry.with_attribute(Attribute::Color, Rate::Vertex, device.upload(&cut.rows(colors))?);
    }
    for (set, uvs) in (0..=u8::MAX).zip(&part.uvs) {
        geometry =
            geometry.with_attribute(Attribute::Custom(set), Rate::Vertex, device.upload(&cut.rows(uvs))?);
    }
    if cut.shapes.start > 0 {
        let ids = Vec::from_iter(cut.shapes.clone().map(|shape| shape as u32));
        geometry.primitive_ids = Some(device.upload(&ids)?.into());
    }
    Ok(geometry)
}
