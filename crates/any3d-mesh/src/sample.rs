//! Clouds drawn from a mesh's surface.

use any3d_cloud::{MAX_POINTS, PointCloud};
use any3d_device::Random;
use any3d_mesh_kernels::sample::{DrawPoints, ShareArea};
use any3d_primitives::exclusive_scan;
use any3d_runtime::{Error, In, Result};

use crate::{KERNELS, TriangleMesh};

/// How to draw points from a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Sampling {
    count: usize,
    seed: u64,
    takes_face_normals: bool,
}

impl Sampling {
    /// So many points, evenly by area: each face gets its share to within two.
    pub fn uniform(count: usize) -> Self {
        Self { count, seed: 0, takes_face_normals: false }
    }

    /// The seed of the draws, which is otherwise zero.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Whether a point takes the normal of its face's plane, in place of a blend of any vertex normals.
    pub fn face_normals(self, takes_face_normals: bool) -> Self {
        Self { takes_face_normals, ..self }
    }
}

impl TriangleMesh {
    /// Random points on the faces, in their order and in the mesh's precision, with blended colours and unit normals.
    ///
    /// A mesh with no faces gives no points, and one whose faces have no area is an error.
    pub fn sample(&self, sampling: Sampling) -> Result<PointCloud> {
        if sampling.count > MAX_POINTS {
            return Err(Error::argument(
                "count",
                format!("is {}, and the limit is {MAX_POINTS}", sampling.count),
            ));
        }
        let (device, triangles, vertices) = (self.device(), self.triangles(), &self.vertices);
        let (count, area) = (if self.faces.is_empty() { 0 } else { sampling.count }, self.area()? as f32);
        if count > 0 && !area.is_normal() {
            return Err(Error::argument(
                "mesh",
                format!("has an area of {area:?}, so no points can be drawn from it"),
            ));
        }
        let mut shares = device.allocate(if count > 0 { self.faces.len() } else { 0 })?;
        device.map(&KERNELS, shares.len(), ShareArea { triangles, area, shares: shares.out() })?;
        let (offsets, whole) = exclusive_scan(device, shares.view())?;

        let is_precise = vertices.points_f64().is_some();
        let has_normals = sampling.takes_face_normals || vertices.normals().is_some();
        let has_colors = vertices.colors().is_some();
        let room = |is_wanted: bool| device.allocate::<[f32; 3]>(if is_wanted { count } else { 0 });
        let (mut single, mut normals, mut colors) =
            (room(!is_precise)?, room(has_normals)?, room(has_colors)?);
        let mut double = device.allocate(count - single.len())?;
        let vertex_normals = vertices.normals().filter(|_| !sampling.takes_face_normals);
        let kernel = DrawPoints {
            triangles,
            offsets: offsets.view(),
            part: whole.wait()? / count.max(1) as u64,
            random: Random::new(sampling.seed),
            vertex_normals: vertex_normals.map_or(In::EMPTY, |normals| normals.view().cast()),
            vertex_colors: vertices.colors().map_or(In::EMPTY, |colors| colors.view().cast()),
            single: single.out().cast(),
            double: double.out(),
            normals: normals.out().cast(),
            colors: colors.out().cast(),
        };
        device.map(&KERNELS, count, kernel)?;
        let cloud = if is_precise { PointCloud::new_f64(double)? } else { PointCloud::new(single)? };
        cloud
            .with_normals(has_normals.then(|| normals.into()))?
            .with_colors(has_colors.then(|| colors.into()))
    }
}
