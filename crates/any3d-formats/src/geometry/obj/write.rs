//! Writes each number with the fewest digits that read back the same.

use std::io::{self, Write};

use crate::geometry::table::{Column, Style};
use crate::io::write_records;
use crate::{Attribute, Geometry, Mesh};

/// What OBJ holds of a mesh or a geometry.
pub(crate) struct Obj<'a> {
    vertices: usize,
    positions: Column<'a>,
    colors: Option<Column<'a>>,
    uvs: Option<Column<'a>>,
    normals: Option<Column<'a>>,
    faces: &'a [[u32; 3]],
    lines: &'a [[u32; 2]],
}

pub(in crate::geometry) fn uv_of(geometry: &Geometry) -> Option<&Attribute> {
    geometry.attribute("uv").filter(|uv| uv.components == 2)
}

fn floats(vectors: &[[f32; 3]]) -> Column<'_> {
    Column::floats([""; 3], vectors)
}

impl<'a> Obj<'a> {
    pub fn of_mesh(mesh: &'a Mesh) -> Self {
        Self {
            vertices: mesh.vertices.len(),
            positions: floats(&mesh.vertices),
            colors: None,
            uvs: None,
            normals: mesh.normals.as_deref().map(floats),
            faces: &mesh.faces,
            lines: &[],
        }
    }

    pub fn of_geometry(geometry: &'a Geometry) -> Self {
        Self {
            vertices: geometry.len(),
            positions: Column::positions(&geometry.positions),
            colors: geometry.colors.as_deref().map(floats),
            uvs: uv_of(geometry).map(|uv| Column::attribute(uv, Style::Ply)),
            normals: geometry.normals.as_deref().map(floats),
            faces: &geometry.faces,
            lines: &geometry.lines,
        }
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        // Some readers refuse a file of no bytes, which an empty mesh would otherwise be.
        writeln!(out, "# {} vertices, {} faces", self.vertices, self.faces.len())?;
        self.write_list(out, b"v ", &self.positions, self.colors.as_ref())?;
        self.uvs.iter().try_for_each(|uvs| self.write_list(out, b"vt ", uvs, None))?;
        self.normals.iter().try_for_each(|normals| self.write_list(out, b"vn ", normals, None))?;
        let separators: &[&[u8]] = match (&self.uvs, &self.normals) {
            (None, None) => &[b" "],
            (Some(_), None) => &[b" ", b"/"],
            (None, Some(_)) => &[b" ", b"//"],
            (Some(_), Some(_)) => &[b" ", b"/", b"/"],
        };
        write_elements(out, b'f', self.faces, separators)?;
        write_elements(out, b'l', self.lines, &[b" "])
    }

    fn write_list(
        &self,
        out: &mut dyn Write,
        start: &[u8],
        first: &Column,
        second: Option<&Column>,
    ) -> io::Result<()> {
        write_records(out, self.vertices, |vertex, bytes| {
            bytes.extend_from_slice(start);
            [first].into_iter().chain(second).for_each(|column| column.append_text(vertex, b' ', bytes));
            bytes.pop();
            bytes.push(b'\n');
        })
    }
}

/// A corner's number follows each of the `separators`.
fn write_elements<const N: usize>(
    out: &mut dyn Write,
    keyword: u8,
    elements: &[[u32; N]],
    separators: &[&[u8]],
) -> io::Result<()> {
    write_records(out, elements.len(), |element, bytes| {
        let mut digits = itoa::Buffer::new();
        bytes.push(keyword);
        for index in elements[element] {
            let number = digits.format(u64::from(index) + 1).as_bytes();
            for separator in separators {
                bytes.extend_from_slice(separator);
                bytes.extend_from_slice(number);
            }
        }
        bytes.push(b'\n');
    })
}
