//! Clouds, meshes and line sets as scenes.

use std::array::from_fn;

use super::{Scene, ScenePart, SceneShapes};
use crate::image::srgb_to_linear;
use crate::{Error, Geometry, Positions, Result};

/// The middle of positions that lie far out, and else zero. It goes by medians, as a survey may have strays at zero.
fn origin(positions: &Positions) -> [f64; 3] {
    let sample = (0..positions.len()).step_by(positions.len() / 1000 + 1).map(|index| positions.at(index));
    let sample = Vec::from_iter(sample.filter(|point| point.iter().all(|part| part.is_finite())));
    let median = |value: &dyn Fn(&[f64; 3]) -> f64| {
        let mut values = Vec::from_iter(sample.iter().map(value));
        values.sort_by(f64::total_cmp);
        values.get(values.len() / 2).copied().unwrap_or(0.0)
    };
    let middle = from_fn(|axis| median(&|point| point[axis]));
    let distance =
        |point: &[f64; 3]| (0..3).map(|axis| (point[axis] - middle[axis]).abs()).fold(0.0, f64::max);
    if distance(&[0.0; 3]) > 100.0 * median(&distance) { middle } else { [0.0; 3] }
}

/// The origin of the vertices, and a part of their positions from there and their colours.
pub(super) fn vertices(geometry: &Geometry) -> ([f64; 3], ScenePart) {
    let origin = origin(&geometry.positions);
    let offset = |point: [f64; 3]| from_fn(|axis| (point[axis] - origin[axis]) as f32);
    let linear = |color: &[f32; 3]| {
        let [red, green, blue] = color.map(srgb_to_linear);
        [red, green, blue, 1.0]
    };
    let colors = geometry.colors.as_ref().map(|colors| colors.iter().map(linear).collect());
    (
        origin,
        ScenePart {
            positions: geometry.positions.iter().map(offset).collect(),
            colors,
            ..ScenePart::default()
        },
    )
}

/// One mesh with no material. Positions far from the origin give their offset to its node, and so keep their precision.
impl TryFrom<Geometry> for Scene {
    type Error = Error;

    fn try_from(geometry: Geometry) -> Result<Self> {
        geometry.validate()?;
        let (origin, mut part) = vertices(&geometry);
        let Geometry { normals, faces, lines, .. } = geometry;
        let has_lines = !lines.is_empty();
        let lines = has_lines.then(|| ScenePart { shapes: SceneShapes::Lines(lines), ..part.clone() });
        let has_faces = !faces.is_empty();
        if has_faces {
            (part.shapes, part.normals) = (SceneShapes::Triangles(faces), normals);
        }
        let parts = (has_faces || !has_lines).then_some(part).into_iter().chain(lines);
        Ok(Self::of_parts(parts.collect(), origin))
    }
}
