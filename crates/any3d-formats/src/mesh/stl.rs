//! Binary STL.

use std::array;
use std::io::{self, Write};

use super::records::push_floats;
use super::{Mesh, normalized};
use crate::Result;
use crate::error::bail;
use crate::io::write_records;

pub(super) fn check_size(mesh: &Mesh) -> Result<()> {
    if u32::try_from(mesh.faces.len()).is_err() {
        bail!(Limit, "{} faces are past STL's limit of {}; write PLY instead", mesh.faces.len(), u32::MAX);
    }
    Ok(())
}

pub(super) fn write(out: &mut dyn Write, mesh: &Mesh) -> io::Result<()> {
    // A header that started with "solid" would pass for the text format.
    write!(out, "{:80}", "binary STL from any3d")?;
    out.write_all(&(mesh.faces.len() as u32).to_le_bytes())?;
    write_records(out, mesh.faces.len(), |face, bytes| {
        let corners = mesh.faces[face].map(|index| mesh.vertices[index as usize]);
        push_floats(bytes, face_normal(corners.map(|corner| corner.map(f64::from))));
        corners.into_iter().for_each(|corner| push_floats(bytes, corner));
        bytes.extend_from_slice(&[0, 0]);
    })
}

/// Zero for a triangle with no area. In `f64` the products neither overflow nor vanish.
pub(crate) fn face_normal([a, b, c]: [[f64; 3]; 3]) -> [f32; 3] {
    let [u, v]: [[f64; 3]; 2] = [b, c].map(|to| array::from_fn(|i| to[i] - a[i]));
    let cross = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
    normalized(cross).unwrap_or_default()
}
