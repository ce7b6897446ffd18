//! Triangle meshes.

mod glb;
mod obj;
mod ply;
mod records;
mod stl;
mod write;

use rayon::prelude::*;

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
const ITEMS_PER_TASK: usize = 1 << 16;

impl Mesh {
    /// A mesh with no normals.
    pub fn new(vertices: Vec<[f32; 3]>, faces: Vec<[u32; 3]>) -> Self {
        Self { vertices, faces, normals: None }
    }

    fn validate(&self) -> Result<()> {
        let count = self.vertices.len();
        if let Some(normals) = self.normals.as_ref().filter(|normals| normals.len() != count) {
            bail!(Invalid, "the mesh has {} normals for {count} vertices", normals.len());
        }
        if let Some(at) = first_with(&self.faces, |index| index as usize >= count) {
            bail!(Invalid, "face {at} is {:?}, but the mesh has {count} vertices", self.faces[at]);
        }
        if let Some(at) = first_with(&self.vertices, |coordinate| !coordinate.is_finite()) {
            bail!(Invalid, "vertex {at} is {:?}, which is not finite", self.vertices[at]);
        }
        Ok(())
    }
}

fn first_with<T: Copy + Sync>(items: &[[T; 3]], is_bad: impl Fn(T) -> bool + Sync) -> Option<usize> {
    items.par_iter().with_min_len(ITEMS_PER_TASK).position_first(|item| item.iter().any(|&part| is_bad(part)))
}

/// `None` if the vector is zero or not finite.
fn normalized(vector: [f64; 3]) -> Option<[f32; 3]> {
    let length = vector.iter().map(|v| v * v).sum::<f64>().sqrt();
    length.is_normal().then(|| vector.map(|v| (v / length) as f32))
}
