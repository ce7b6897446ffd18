//! Triangle meshes.

pub(crate) mod glb;
mod records;
mod stl;
mod write;

use rayon::prelude::*;

pub(crate) use stl::face_normal;
pub use write::{MeshFormat, write_mesh};

use crate::Result;
use crate::error::bail;

/// An indexed triangle mesh.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// The position of each vertex.
    pub vertices: Vec<[f32; 3]>,
    /// The vertex indices of each triangle, counter-clockwise as seen from outside.
    pub faces: Vec<[u32; 3]>,
    /// One normal for each vertex.
    pub normals: Option<Vec<[f32; 3]>>,
}

/// Keeps the checks of a small mesh on one thread.
pub(crate) const ITEMS_PER_TASK: usize = 1 << 16;

impl Mesh {
    /// A mesh with no normals.
    pub fn new(vertices: Vec<[f32; 3]>, faces: Vec<[u32; 3]>) -> Self {
        Self { vertices, faces, normals: None }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let count = self.vertices.len();
        if let Some(normals) = self.normals.as_ref().filter(|normals| normals.len() != count) {
            bail!(Invalid, "the mesh has {} normals for {count} vertices", normals.len());
        }
        check_indices("face", &self.faces, count)?;
        if let Some(at) = first_with(&self.vertices, |coordinate| !coordinate.is_finite()) {
            bail!(Invalid, "vertex {at} is {:?}, which is not finite", self.vertices[at]);
        }
        Ok(())
    }
}

pub(crate) fn check_indices<const N: usize>(what: &str, items: &[[u32; N]], count: usize) -> Result<()> {
    if let Some(at) = first_with(items, |index| index as usize >= count) {
        bail!(Invalid, "{what} {at} is {:?}, but the mesh has {count} vertices", items[at]);
    }
    Ok(())
}

fn first_with<T: Copy + Sync, const N: usize>(
    items: &[[T; N]],
    is_bad: impl Fn(T) -> bool + Sync,
) -> Option<usize> {
    items.par_iter().with_min_len(ITEMS_PER_TASK).position_first(|item| item.iter().any(|&part| is_bad(part)))
}

/// `None` if the vector is zero or not finite.
fn normalized(vector: [f64; 3]) -> Option<[f32; 3]> {
    let length = vector.iter().map(|v| v * v).sum::<f64>().sqrt();
    length.is_normal().then(|| vector.map(|v| (v / length) as f32))
}
