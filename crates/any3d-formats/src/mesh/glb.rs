//! Binary glTF 2.0: a JSON chunk, then one buffer of positions, indices, normals, colours and lines.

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

/// What a file may have beside a [`Mesh`].
#[derive(Default)]
pub(crate) struct Extras<'a> {
    /// Linear light for each vertex, or none.
    pub colors: Vec<[f32; 3]>,
    pub lines: &'a [[u32; 2]],
    /// Whether the vertices are drawn as points.
    pub is_cloud: bool,
    /// The translation of the node.
    pub origin: [f64; 3],
}

pub(crate) fn check_size(mesh: &Mesh, extras: &Extras) -> Result<()> {
    let bytes = buffer_len(mesh, extras);
    if bytes + MAX_OVERHEAD_BYTES > u32::MAX.into() {
        bail!(Limit, "the mesh takes {bytes} bytes, past GLB's limit of 4 GiB; write PLY instead");
    }
    Ok(())
}

pub(crate) fn write(out: &mut dyn Write, mesh: &Mesh, extras: &Extras) -> io::Result<()> {
    if mesh.vertices.is_empty() || mesh.faces.is_empty() && extras.lines.is_empty() && !extras.is_cloud {
        // glTF forbids an empty accessor, so there is no mesh. VTK insists on a node and a buffer.
        write_start(
            out,
            &format!(r#"{{{SCENE},"nodes":[{{"name":"empty"}}],"buffers":[{{"byteLength":4}}]}}"#),
            4,
        )?;
        return out.write_all(&[0; 4]);
    }
    write_start(out, &json(mesh, extras), buffer_len(mesh, extras) as u32)?;
    write_records(out, mesh.vertices.len(), |vertex, bytes| push_floats(bytes, mesh.vertices[vertex]))?;
    write_records(out, mesh.faces.len(), |face, bytes| push_indices(bytes, mesh.faces[face]))?;
    let normals = mesh.normals.as_deref().unwrap_or_default();
    // glTF requires unit normals, even where the surface has no direction.
    write_records(out, normals.len(), |vertex, bytes| {
        push_floats(bytes, normalized(normals[vertex].map(f64::from)).unwrap_or([0.0, 0.0, 1.0]));
    })?;
    out.write_all(bytemuck::cast_slice(&extras.colors))?;
    out.write_all(bytemuck::cast_slice(extras.lines))
}

fn buffer_len(mesh: &Mesh, extras: &Extras) -> u64 {
    let triples = mesh.vertices.len() + mesh.faces.len() + mesh.normals.as_ref().map_or(0, Vec::len);
    (12 * (triples + extras.colors.len()) + 8 * extras.lines.len()) as u64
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

fn json(mesh: &Mesh, extras: &Extras) -> String {
    let (mut views, mut accessors, mut offset) = (Vec::new(), Vec::new(), 0);
    let mut add = |words: usize, target: u32, accessor: &str| {
        let len = 4 * words;
        accessors.push(format!(r#"{{"bufferView":{},{accessor}}}"#, views.len()));
        views.push(format!(r#"{{"buffer":0,"byteOffset":{offset},"byteLength":{len},"target":{target}}}"#));
        offset += len;
        views.len() - 1
    };
    let vertices = mesh.vertices.len();
    let vectors = format!(r#""componentType":{FLOAT},"type":"VEC3","count":{vertices}"#);
    let indices = |count: usize| format!(r#""componentType":{UNSIGNED_INT},"type":"SCALAR","count":{count}"#);
    let (min, max) = bounds(&mesh.vertices);
    add(3 * vertices, ARRAY_BUFFER, &format!(r#"{vectors},"min":{min:?},"max":{max:?}"#));
    let mut shapes = Vec::from_iter(extras.is_cloud.then(|| r#""mode":0"#.to_owned()));
    if let count @ 1.. = 3 * mesh.faces.len() {
        shapes.push(format!(r#""indices":{},"mode":4"#, add(count, ELEMENT_ARRAY_BUFFER, &indices(count))));
    }
    let mut attributes = r#""POSITION":0"#.to_owned();
    for (name, is_there) in [("NORMAL", mesh.normals.is_some()), ("COLOR_0", !extras.colors.is_empty())] {
        if is_there {
            attributes += &format!(r#","{name}":{}"#, add(3 * vertices, ARRAY_BUFFER, &vectors));
        }
    }
    if let count @ 1.. = 2 * extras.lines.len() {
        shapes.push(format!(r#""indices":{},"mode":1"#, add(count, ELEMENT_ARRAY_BUFFER, &indices(count))));
    }
    let primitives = shapes.iter().map(|shape| format!(r#"{{"attributes":{{{attributes}}},{shape}}}"#));
    let translation = (extras.origin != [0.0; 3]).then(|| format!(r#","translation":{:?}"#, extras.origin));
    let members = [
        format!(r#"{SCENE},"nodes":[{{"mesh":0{}}}]"#, translation.unwrap_or_default()),
        format!(r#""meshes":[{{"primitives":[{}]}}]"#, Vec::from_iter(primitives).join(",")),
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
