//! PLY with vertices, faces, triangle strips and edges.

use std::io::{self, Write};
use std::path::Path;

use super::digits::narrow_declared;
use super::polygon::Triangulator;
use super::table::{Collector, Field, Table};
use super::{Geometry, GeometryEncoding};
use crate::error::{bail, error, quoted};
use crate::io::{try_with_capacity, write_records};
use crate::ply::{Element, List, Ply};
use crate::{Result, SampleType};

pub(crate) fn read(path: &Path) -> Result<Geometry> {
    let mut ply = Ply::open(path)?;
    let widened = ply.header.widen_text_floats("vertex", &["x", "y", "z"]);
    let vertex = ply.header.element("vertex").ok_or_else(|| error!(Invalid, "the file has no vertices"))?;
    let fields = vertex.scalar_properties().map(|(name, scalar)| Field {
        offset: scalar.offset,
        stride: vertex.row_bytes,
        ..Field::new(name, scalar.sample, 1)
    });
    let mut collector = Collector::new(fields.collect(), vertex.count)?;
    ply.read_blocks("vertex", |rows| {
        collector.append(&rows.scalars, 0..rows.len());
        Ok(())
    })?;
    let mut geometry = collector.finish();
    if widened == 3 {
        narrow_declared(&mut geometry.positions);
    }
    read_faces(&mut ply, &mut geometry)?;
    read_strips(&mut ply, &mut geometry)?;
    read_edges(&mut ply, &mut geometry)?;
    Ok(geometry)
}

fn filled<'a>(ply: &'a Ply, name: &str) -> Option<&'a Element> {
    ply.header.element(name).filter(|element| element.count > 0)
}

fn corner_list(element: &Element) -> Result<List> {
    let list = element.list("vertex_indices").or_else(|| element.list("vertex_index"));
    list.ok_or_else(|| error!(Invalid, "the element {} has no list `vertex_indices`", quoted(&element.name)))
}

fn vertex_index(number: f64, vertices: usize) -> Result<u32> {
    let index = number as u32;
    if f64::from(index) != number || index as usize >= vertices {
        bail!(Invalid, "it names vertex {number}, but there are {vertices}, counted from 0");
    }
    Ok(index)
}

fn read_faces(ply: &mut Ply, Geometry { positions, faces, .. }: &mut Geometry) -> Result<()> {
    let Some(element) = filled(ply, "face") else { return Ok(()) };
    let list = corner_list(element)?;
    *faces = try_with_capacity(element.count)?;
    let (mut triangulator, mut corners, mut done) = (Triangulator::default(), Vec::new(), 0);
    ply.read_blocks("face", |rows| {
        for row in 0..rows.len() {
            let at_face = |error: crate::Error| error.at(format_args!("face {}", done + row));
            corners.clear();
            for item in rows.items(row, list) {
                corners.push(vertex_index(item, positions.len()).map_err(at_face)?);
            }
            triangulator.append(&corners, positions, faces).map_err(at_face)?;
        }
        done += rows.len();
        Ok(())
    })
}

fn read_strips(ply: &mut Ply, Geometry { positions, faces, .. }: &mut Geometry) -> Result<()> {
    const RESTART: f64 = -1.0;
    let Some(element) = filled(ply, "tristrips") else { return Ok(()) };
    let list = corner_list(element)?;
    ply.read_blocks("tristrips", |rows| {
        let (mut len, mut a, mut b) = (0usize, 0, 0);
        for item in (0..rows.len()).flat_map(|row| rows.items(row, list).chain([RESTART])) {
            if item == RESTART {
                len = 0;
                continue;
            }
            let c = vertex_index(item, positions.len()).map_err(|error| error.at("a triangle strip"))?;
            // A repeated vertex only turns the strip or joins it to the next.
            if len >= 2 && a != b && b != c && a != c {
                faces.push(if len.is_multiple_of(2) { [a, b, c] } else { [b, a, c] });
            }
            (len, a, b) = (len + 1, b, c);
        }
        Ok(())
    })
}

fn read_edges(ply: &mut Ply, Geometry { positions, lines, .. }: &mut Geometry) -> Result<()> {
    let Some(element) = filled(ply, "edge") else { return Ok(()) };
    let ends = element.scalars(["vertex1", "vertex2"]);
    let ends = ends.or_else(|error| element.scalars(["v1", "v2"]).map_err(|_| error))?;
    ply.read_blocks("edge", |rows| {
        for row in 0..rows.len() {
            let [a, b] = ends.map(|end| vertex_index(rows.get(row, end), positions.len()));
            let at_edge = |error: crate::Error| error.at(format_args!("edge {}", lines.len()));
            lines.push([a.map_err(at_edge)?, b.map_err(at_edge)?]);
        }
        Ok(())
    })
}

/// With no `faces`, not even an empty list of them, other programs take the file for a point cloud.
pub(crate) fn write(
    out: &mut dyn Write,
    vertices: Table,
    faces: Option<&[[u32; 3]]>,
    lines: &[[u32; 2]],
    encoding: GeometryEncoding,
) -> io::Result<()> {
    let vertices = vertices.without_long_integers();
    let format = match encoding {
        GeometryEncoding::Ascii => "ascii",
        GeometryEncoding::BigEndian => "binary_big_endian",
        _ => "binary_little_endian",
    };
    writeln!(out, "ply\nformat {format} 1.0\nelement vertex {}", vertices.rows)?;
    for field in vertices.fields() {
        writeln!(out, "property {} {}", type_name(field.sample), field.name)?;
    }
    // More readers know `int`, and the bytes are the same while indices fit.
    let index = if i32::try_from(vertices.rows).is_ok() { "int" } else { "uint" };
    if let Some(faces) = faces {
        writeln!(out, "element face {}\nproperty list uchar {index} vertex_indices", faces.len())?;
    }
    if !lines.is_empty() {
        writeln!(out, "element edge {}\nproperty {index} vertex1\nproperty {index} vertex2", lines.len())?;
    }
    writeln!(out, "end_header")?;

    match encoding {
        GeometryEncoding::Ascii => vertices.write_text(out, b' ')?,
        _ => vertices.write_binary(out, encoding == GeometryEncoding::BigEndian)?,
    }
    write_indices(out, faces.unwrap_or_default(), (b"3 ", &[3]), encoding)?;
    write_indices(out, lines, (b"", &[]), encoding)
}

/// Each row opens with the first of `start` in text, and the second in binary.
fn write_indices<const N: usize>(
    out: &mut dyn Write,
    rows: &[[u32; N]],
    start: (&[u8], &[u8]),
    encoding: GeometryEncoding,
) -> io::Result<()> {
    write_records(out, rows.len(), |row, bytes| {
        if encoding == GeometryEncoding::Ascii {
            bytes.extend_from_slice(start.0);
            for (corner, index) in rows[row].into_iter().enumerate() {
                bytes.extend_from_slice(itoa::Buffer::new().format(index).as_bytes());
                bytes.push(if corner + 1 < N { b' ' } else { b'\n' });
            }
        } else {
            let is_swapped = encoding == GeometryEncoding::BigEndian;
            let words =
                rows[row].map(|index| if is_swapped { index.to_be_bytes() } else { index.to_le_bytes() });
            start.1.iter().for_each(|&byte| bytes.push(byte));
            bytes.extend_from_slice(words.as_flattened());
        }
    })
}

fn type_name(sample: SampleType) -> &'static str {
    match sample {
        SampleType::Bool | SampleType::U8 => "uchar",
        SampleType::I8 => "char",
        SampleType::U16 => "ushort",
        SampleType::I16 => "short",
        SampleType::U32 => "uint",
        SampleType::I32 => "int",
        SampleType::F32 => "float",
        SampleType::F64 => "double",
        SampleType::U64 | SampleType::I64 | SampleType::F16 => unreachable!("no column is of this type"),
    }
}
