//! Binary glTF 2.0: a JSON chunk, then one buffer of positions, indices and normals.

use std::array;
use std::io::{self, Write};

use super::records::{push_floats, push_indices};
use super::{Mesh, normalized};
use crate::Result;
use crate::error::bail;
use crate::io::write_records;

/// More than the headers and the JSON ever take.
const MAX_OVERHEAD_BYTES: u64 = 2048;
const SCENE: &str = r#""asset":{"version":"2.0","generator":"any3d"},"scene":0,"scenes":[{"nodes":[0]}]"#;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

pub(super) fn check_size(mesh: &Mesh) -> Result<()> {
    let bytes = buffer_len(mesh);
    if bytes + MAX_OVERHEAD_BYTES > u32::MAX.into() {
        bail!(Limit, "the mesh takes {bytes} bytes, past GLB's limit of 4 GiB; write PLY instead");
    }
    Ok(())
}

pub(super) fn write(out: &mut dyn Write, mesh: &Mesh) -> io::Result<()> {
    if mesh.faces.is_empty() {
        // glTF forbids an empty accessor, so there is no mesh. VTK insists on a node and a buffer.
        write_start(
            out,
            &format!(r#"{{{SCENE},"nodes":[{{"name":"empty"}}],"buffers":[{{"byteLength":4}}]}}"#),
            4,
        )?;
        return out.write_all(&[0; 4]);
    }
    write_start(out, &json(mesh), buffer_len(mesh) as u32)?;
    write_records(out, mesh.vertices.len(), |vertex, bytes| push_floats(bytes, mesh.vertices[vertex]))?;
    write_records(out, mesh.faces.len(), |face, bytes| push_indices(bytes, mesh.faces[face]))?;
    let normals = mesh.normals.as_deref().unwrap_or_default();
    // glTF requires unit normals, even where the surface has no direction.
    write_records(out, normals.len(), |vertex, bytes| {
        push_floats(bytes, normalized(normals[vertex].map(f64::from)).unwrap_or([0.0, 0.0, 1.0]));
    })
}

fn buffer_len(mesh: &Mesh) -> u64 {
    12 * (mesh.vertices.len() + mesh.faces.len() + mesh.normals.as_ref().map_or(0, Vec::len)) as u64
}

/// Everything before the buffer's bytes.
fn write_start(out: &mut dyn Write, json: &str, buffer_len: u32) -> io::Result<()> {
    let padded = json.len().next_multiple_of(4);
    out.write_all(b"glTF")?;
    for word in [2, 28 + padded as u32 + buffer_len, padded as u32] {
        out.write_all(&word.to_le_bytes())?;
    }
    write!(out, "JSON{json:padded$}")?;
    out.write_all(&buffer_len.to_le_bytes())?;
    out.write_all(b"BIN\0")
}

fn json(mesh: &Mesh) -> String {
    let (mut views, mut accessors, mut offset) = (Vec::new(), Vec::new(), 0);
    let mut add = |triples: usize, target: u32, accessor: String| {
        let len = 12 * triples;
        accessors.push(format!(r#"{{"bufferView":{},{accessor}}}"#, views.len()));
        views.push(format!(r#"{{"buffer":0,"byteOffset":{offset},"byteLength":{len},"target":{target}}}"#));
        offset += len;
    };
    let (vertices, faces) = (mesh.vertices.len(), mesh.faces.len());
    let vectors = format!(r#""componentType":{FLOAT},"type":"VEC3","count":{vertices}"#);
    let indices = format!(r#""componentType":{UNSIGNED_INT},"type":"SCALAR","count":{}"#, 3 * faces);
    let (min, max) = bounds(&mesh.vertices);
    add(vertices, ARRAY_BUFFER, format!(r#"{vectors},"min":{min:?},"max":{max:?}"#));
    add(faces, ELEMENT_ARRAY_BUFFER, indices);
    let mut attributes = r#""POSITION":0"#.to_owned();
    if mesh.normals.is_some() {
        add(vertices, ARRAY_BUFFER, vectors);
        attributes += r#","NORMAL":2"#;
    }
    let members = [
        format!(r#"{SCENE},"nodes":[{{"mesh":0}}]"#),
        format!(r#""meshes":[{{"primitives":[{{"attributes":{{{attributes}}},"indices":1,"mode":4}}]}}]"#),
        format!(r#""accessors":[{}]"#, accessors.join(",")),
        format!(r#""bufferViews":[{}]"#, views.join(",")),
        format!(r#""buffers":[{{"byteLength":{offset}}}]"#),
    ];
    format!("{{{}}}", members.join(","))
}

/// In `f64`, so that a JSON parser gets exactly the coordinates in the buffer.
fn bounds(vertices: &[[f32; 3]]) -> ([f64; 3], [f64; 3]) {
    let (min, max) = vertices.iter().fold(([f32::MAX; 3], [f32::MIN; 3]), |(min, max), vertex| {
        // Unlike `f32::min`, a comparison picks between 0 and -0 alike on every machine.
        let min = array::from_fn(|i| if vertex[i] < min[i] { vertex[i] } else { min[i] });
        (min, array::from_fn(|i| if vertex[i] > max[i] { vertex[i] } else { max[i] }))
    });
    (min.map(f64::from), max.map(f64::from))
}
