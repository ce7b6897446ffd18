//! A shape on the host, and the checks of its arguments.

use any3d_cloud::check;
use any3d_runtime::{Device, Error, Result};

use crate::TriangleMesh;

/// The most vertices that a shape can have.
pub const MAX_VERTICES: usize = 1 << 25;

#[derive(Default)]
pub(super) struct Draft {
    pub vertices: Vec<[f64; 3]>,
    pub faces: Vec<[u32; 3]>,
}

impl Draft {
    /// Adds two faces, which meet between the first corner and the third.
    pub fn add_quad(&mut self, corners: [usize; 4]) {
        let [a, b, c, d] = corners.map(|corner| corner as u32);
        self.faces.extend([[a, b, c], [a, c, d]]);
    }

    pub fn upload(&self, device: &Device) -> Result<TriangleMesh> {
        let vertices: Vec<_> = self.vertices.iter().map(|vertex| vertex.map(|value| value as f32)).collect();
        if !vertices.as_flattened().iter().all(|value| value.is_finite()) {
            return Err(Error::argument("size", "puts the shape beyond the range of float32"));
        }
        TriangleMesh::upload(device, &vertices, &self.faces)
    }
}

/// Fails unless each is positive and finite.
pub(super) fn check_sizes(sizes: &[(&'static str, f64)]) -> Result<()> {
    sizes.iter().try_for_each(|&(name, size)| check::positive(name, size).map(drop))
}

/// Fails if a number of segments is below its least, or alone too many. Sums of those that pass cannot overflow.
pub(super) fn check_segments(name: &'static str, count: usize, least: usize) -> Result<()> {
    match (least..=MAX_VERTICES).contains(&count) {
        true => Ok(()),
        false => Err(Error::argument(name, format!("must be from {least} to {MAX_VERTICES}, not {count}"))),
    }
}

pub(super) fn check_vertices(name: &'static str, count: usize) -> Result<()> {
    match count <= MAX_VERTICES {
        true => Ok(()),
        false => {
            Err(Error::argument(name, format!("makes {count} vertices, and the limit is {MAX_VERTICES}")))
        }
    }
}
