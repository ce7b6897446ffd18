//! Clouds, meshes, line sets and voxel grids as items.

use std::array::from_fn;
use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::Item;
use crate::formats::{self, Geometry, Positions, Voxels};
use crate::rendering::{cloud_outline, likely_up, mesh_outline, smooth_normals};
use crate::view::vector::{Vector, combination, difference, narrow};
use crate::view::{Coloring, Object, Vertices};
use crate::{Device, Result};

/// Past this, faces are about as small as pixels, and smoothing them would only take time.
const MAX_SMOOTHED_FACES: usize = 1 << 20;
/// An attribute with more components, such as a feature vector, is left out.
const MAX_COMPONENTS: usize = 4;

/// A mesh whose vertices are split along its creases.
pub(super) struct Smoothed {
    /// The vertex that each comes from.
    pub sources: Vec<u32>,
    pub normals: Vec<[f32; 3]>,
    pub faces: Vec<[u32; 3]>,
}

impl Smoothed {
    /// Of a valid mesh, unless it is too fine to need it.
    pub fn of(positions: &[[f32; 3]], faces: &[[u32; 3]]) -> Option<Self> {
        let by_corner =
            (1..=MAX_SMOOTHED_FACES).contains(&faces.len()).then(|| smooth_normals(positions, faces))?;
        let mut own = Self { sources: Vec::new(), normals: Vec::new(), faces: faces.to_vec() };
        let mut latest = vec![u32::MAX; positions.len()];
        for (index, normal) in own.faces.as_flattened_mut().iter_mut().zip(by_corner) {
            let copy = &mut latest[*index as usize];
            if own.normals.get(*copy as usize) != Some(&normal) {
                *copy = own.sources.len() as u32;
                own.sources.push(*index);
                own.normals.push(normal);
            }
            *index = *copy;
        }
        Some(own)
    }
}

/// The rows that `sources` names, or else all.
pub(super) fn picked<'a, T: Copy>(rows: &'a [T], sources: Option<&[u32]>) -> Cow<'a, [T]> {
    sources.map_or(rows.into(), |sources| sources.iter().map(|&source| rows[source as usize]).collect())
}

/// A point among the positions, and their offsets from it. Medians keep a survey's strays at zero from being it.
fn centred(positions: &Positions) -> (Vector, Cow<'_, [[f32; 3]]>) {
    let Positions::F64(points) = positions else { return ([0.0; 3], positions.to_f32()) };
    let origin = from_fn(|axis| {
        let sample = points.iter().step_by(points.len() / 1000 + 1).map(|point| point[axis]);
        let mut values = Vec::from_iter(sample.filter(|value| value.is_finite()));
        values.sort_by(f64::total_cmp);
        values.get(values.len() / 2).copied().unwrap_or(0.0)
    });
    (origin, Vec::from_par_iter(points.par_iter().map(|&point| narrow(difference(point, origin)))).into())
}

fn vertices(
    device: &Device,
    geometry: &Geometry,
    offsets: &[[f32; 3]],
    sources: Option<&[u32]>,
) -> Result<Vertices> {
    let upload = |rows: &[[f32; 3]]| device.upload(&picked(rows, sources)).map(Arc::new);
    let mut vertices = Vertices::new(upload(offsets)?);
    vertices.colors = geometry.colors.as_deref().map(upload).transpose()?;
    vertices.normals = geometry.normals.as_deref().map(upload).transpose()?;
    for attribute in geometry.attributes.iter().filter(|attribute| attribute.components <= MAX_COMPONENTS) {
        let (name, width) = (&attribute.name, attribute.components);
        for component in 0..width {
            let value = |vertex: usize| attribute.values.at(vertex * width + component) as f32;
            let values = Vec::from_par_iter((0..geometry.len()).into_par_iter().map(value));
            let name = if width == 1 { name.clone() } else { format!("{name}[{component}]") };
            vertices.attributes.push((name, device.upload(&picked(&values, sources))?.into()));
        }
    }
    Ok(vertices)
}

impl Item {
    pub(super) fn read_shapes(device: &Device, name: &str, path: &Path) -> Result<Self> {
        let is = |names: &[&str]| {
            path.extension().is_some_and(|own| names.iter().any(|name| own.eq_ignore_ascii_case(name)))
        };
        if is(&["gltf", "glb", "obj"]) {
            return Self::of_scene(device, name, &formats::read_scene(path)?);
        }
        if let Some(Ok(voxels)) = is(&["ply"]).then(|| formats::read_voxels(path)) {
            return Self::of_voxels(device, name, &voxels);
        }
        let up = is(&["stl", "las", "laz"]).then_some([0.0, 0.0, 1.0]);
        Self::of_upright_geometry(device, name, &formats::read_geometry(path)?, up)
    }

    /// Faces and lines, or points if there are neither. Double precision is kept.
    ///
    /// Faces without normals are smooth but for their creases, and a cloud without colours shows its height.
    pub fn of_geometry(device: &Device, name: impl Into<String>, geometry: &Geometry) -> Result<Self> {
        Self::of_upright_geometry(device, &name.into(), geometry, None)
    }

    fn of_upright_geometry(
        device: &Device,
        name: &str,
        geometry: &Geometry,
        up: Option<Vector>,
    ) -> Result<Self> {
        geometry.validate()?;
        let ((origin, offsets), mut parts) = (centred(&geometry.positions), Vec::new());
        let all = || vertices(device, geometry, &offsets, None);
        if let Some(smoothed) =
            geometry.normals.is_none().then(|| Smoothed::of(&offsets, &geometry.faces)).flatten()
        {
            let mut split = vertices(device, geometry, &offsets, Some(&smoothed.sources))?;
            split.normals = Some(device.upload(&smoothed.normals)?.into());
            parts.push(Object::mesh(split, device.upload(&smoothed.faces)?, None)?);
        } else if !geometry.faces.is_empty() {
            parts.push(Object::mesh(all()?, device.upload(&geometry.faces)?, None)?);
        }
        if !geometry.lines.is_empty() {
            parts.push(Object::lines(all()?, device.upload(&geometry.lines)?, None)?);
        }
        let is_cloud = parts.is_empty();
        if is_cloud {
            parts.push(Object::points(all()?)?);
        }
        let outline = if is_cloud { cloud_outline(&offsets) } else { mesh_outline(&offsets) };
        let outline = outline.into_iter().map(|point| combination([1.0; 2], [origin, point])).collect();
        let parts = parts.into_iter().map(|part| part.moved(origin)).collect();
        Ok(Self::of_parts(name, parts).outlined(outline, up, is_cloud))
    }

    /// Cubes, coloured by their height if they have no colours.
    pub fn of_voxels(device: &Device, name: impl Into<String>, voxels: &Voxels) -> Result<Self> {
        let colors = voxels.colors.as_ref().map(|colors| device.upload(colors).map(Arc::new)).transpose()?;
        let cells = device.upload(&voxels.cells)?;
        let item = Self::new(name, Object::voxels(cells, colors, voxels.origin, voxels.voxel_size)?);
        let outline = item.outline();
        Ok(item.outlined(outline, None, true))
    }

    /// Without `up`, the outline suggests one.
    pub(super) fn outlined(
        mut self,
        outline: Vec<Vector>,
        up: Option<Vector>,
        may_show_height: bool,
    ) -> Self {
        let up = up.unwrap_or_else(|| likely_up(&outline));
        if may_show_height && !self.has_colors() {
            self.style.coloring = Coloring::Height(up);
        }
        (self.up, self.subject.outline) = ((!outline.is_empty()).then_some(up), outline.into());
        self
    }
}
