//! Binary little-endian PLY.

use std::io::{self, Write};

use super::Mesh;
use super::records::{push_floats, push_indices};
use crate::io::write_records;

pub(super) fn write(out: &mut dyn Write, mesh: &Mesh) -> io::Result<()> {
    writeln!(out, "ply\nformat binary_little_endian 1.0\nelement vertex {}", mesh.vertices.len())?;
    writeln!(out, "property float x\nproperty float y\nproperty float z")?;
    if mesh.normals.is_some() {
        writeln!(out, "property float nx\nproperty float ny\nproperty float nz")?;
    }
    // More readers know `int`, and the bytes are the same while indices fit.
    let index = if i32::try_from(mesh.vertices.len()).is_ok() { "int" } else { "uint" };
    writeln!(
        out,
        "element face {}\nproperty list uchar {index} vertex_indices\nend_header",
        mesh.faces.len()
    )?;

    write_records(out, mesh.vertices.len(), |vertex, bytes| {
        push_floats(bytes, mesh.vertices[vertex]);
        if let Some(normals) = &mesh.normals {
            push_floats(bytes, normals[vertex]);
        }
    })?;
    write_records(out, mesh.faces.len(), |face, bytes| {
        bytes.push(3);
        push_indices(bytes, mesh.faces[face]);
    })
}
