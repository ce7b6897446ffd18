//! Wavefront OBJ.

use std::io::{self, Write};

use super::Mesh;
use crate::io::write_records;

pub(super) fn write(out: &mut dyn Write, mesh: &Mesh) -> io::Result<()> {
    // Some readers refuse a file of no bytes, which an empty mesh would otherwise be.
    writeln!(out, "# {} vertices, {} faces", mesh.vertices.len(), mesh.faces.len())?;
    write_vectors(out, b"v", &mesh.vertices)?;
    if let Some(normals) = &mesh.normals {
        write_vectors(out, b"vn", normals)?;
    }
    write_records(out, mesh.faces.len(), |face, bytes| {
        let mut digits = itoa::Buffer::new();
        bytes.push(b'f');
        for index in mesh.faces[face] {
            let number = digits.format(u64::from(index) + 1).as_bytes();
            bytes.push(b' ');
            bytes.extend_from_slice(number);
            if mesh.normals.is_some() {
                bytes.extend_from_slice(b"//");
                bytes.extend_from_slice(number);
            }
        }
        bytes.push(b'\n');
    })
}

/// Each number has the fewest digits that read back as the same `f32`.
fn write_vectors(out: &mut dyn Write, keyword: &[u8], vectors: &[[f32; 3]]) -> io::Result<()> {
    write_records(out, vectors.len(), |index, bytes| {
        let mut digits = zmij::Buffer::new();
        bytes.extend_from_slice(keyword);
        for component in vectors[index] {
            bytes.push(b' ');
            bytes.extend_from_slice(digits.format(component).as_bytes());
        }
        bytes.push(b'\n');
    })
}
