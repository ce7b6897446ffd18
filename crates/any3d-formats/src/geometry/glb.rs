//! Prepares a geometry for the GLB writer.

use std::array;
use std::path::Path;

use super::digits::rounding_error;
use super::{Geometry, Positions};
use crate::io::write_unsynced;
use crate::mesh::glb::{self, Extras};
use crate::{Mesh, Result, srgb_to_linear};

/// What is taken from the positions and given to their node, so that `f32` holds what is left.
pub(super) fn origin(positions: &Positions) -> [f64; 3] {
    match (positions, positions.bounds()) {
        (Positions::F64(_), Some([low, high])) => array::from_fn(|axis| {
            let centre = (low[axis] / 2.0 + high[axis] / 2.0).round();
            if centre.abs() > high[axis] - low[axis] { centre } else { 0.0 }
        }),
        _ => [0.0; 3],
    }
}

/// The farthest that rounding to `f32` moves a coordinate, if that is more than a millionth of the extent.
pub(super) fn visible_rounding(positions: &Positions, origin: [f64; 3]) -> Option<f64> {
    let [low, high] = positions.bounds()?;
    let extent = (0..3).map(|axis| high[axis] - low[axis]).fold(0.0, f64::max);
    let errors =
        positions.iter().flat_map(|point| [0, 1, 2].map(|axis| rounding_error(point[axis] - origin[axis])));
    Some(errors.fold(0.0, f64::max)).filter(|&error| error > 1e-6 * extent)
}

pub(super) fn write(path: &Path, geometry: &Geometry) -> Result<()> {
    let origin = origin(&geometry.positions);
    let is_cloud = geometry.faces.is_empty() && geometry.lines.is_empty();
    let kept = if is_cloud { geometry.positions.finite_indices() } else { (0..geometry.len()).collect() };
    let position = |&vertex: &usize| {
        let point = geometry.positions.at(vertex);
        array::from_fn(|axis| (point[axis] - origin[axis]) as f32)
    };
    let mesh = Mesh {
        vertices: kept.iter().map(position).collect(),
        faces: geometry.faces.clone(),
        normals: geometry
            .normals
            .as_ref()
            .map(|normals| kept.iter().map(|&vertex| normals[vertex]).collect()),
    };
    let colors = geometry
        .colors
        .iter()
        .flat_map(|colors| kept.iter().map(|&vertex| colors[vertex].map(srgb_to_linear)));
    let extras = Extras { colors: colors.collect(), lines: &geometry.lines, is_cloud, origin };
    glb::check_size(&mesh, &extras)?;
    mesh.validate()?;
    write_unsynced(path, |out| glb::write(out, &mesh, &extras))
}
