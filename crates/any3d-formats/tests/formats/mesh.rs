//! Written meshes, decoded again by each format's own rules.

use std::fs;

use any3d_formats::ErrorKind::*;
use any3d_formats::{Mesh, MeshFormat, write_mesh};
use serde_json::{Value, json};

use crate::support::*;

fn written(name: &str, mesh: &Mesh) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    write_mesh(folder.path().join(name), mesh).unwrap();
    fs::read(folder.path().join(name)).unwrap()
}

/// Empty, with normals, and large enough for several batches of records.
fn meshes() -> [Mesh; 3] {
    let strip = |count: u32| {
        let vertices =
            (0..count).map(|n| [n as f32 / 3.0, -1e-9 * n as f32, 1e20 * (n % 7) as f32]).collect();
        Mesh::new(vertices, (2..count).map(|n| [n - 2, n, n - 1]).collect())
    };
    let mut shaded = strip(4);
    shaded.normals = Some(vec![[0.6, 0.0, 0.8], [1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [0.0, 0.0, -1.0]]);
    [Mesh::default(), shaded, strip(140_001)]
}

fn triples(bytes: &[u8]) -> Vec<[u32; 3]> {
    let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    words.as_chunks().0.to_vec()
}

fn vectors(bytes: &[u8]) -> Vec<[f32; 3]> {
    triples(bytes).into_iter().map(|triple| triple.map(f32::from_bits)).collect()
}

#[test]
fn ply_holds_the_mesh() {
    for mesh in meshes() {
        let names = ["x", "y", "z", "nx", "ny", "nz"];
        let names = &names[..if mesh.normals.is_some() { 6 } else { 3 }];
        let header = format!(
            "ply\nformat binary_little_endian 1.0\nelement vertex {}\n{}element face {}\n\
             property list uchar int vertex_indices\nend_header\n",
            mesh.vertices.len(),
            names.iter().map(|name| format!("property float {name}\n")).collect::<String>(),
            mesh.faces.len()
        );
        let bytes = written("a.ply", &mesh);
        let body = bytes.strip_prefix(header.as_bytes()).unwrap();
        let (vertices, faces) = body.split_at(4 * names.len() * mesh.vertices.len());
        let column = |at| vertices.chunks(4 * names.len()).map(|record| vectors(record)[at]).collect();
        assert!(faces.chunks(13).all(|face| face[0] == 3));
        let mut read = Mesh::new(column(0), faces.chunks(13).map(|face| triples(&face[1..])[0]).collect());
        read.normals = (names.len() == 6).then(|| column(1));
        assert!(read == mesh);
    }
}

#[test]
fn obj_holds_the_mesh_exactly() {
    for mesh in meshes() {
        let mut read = Mesh::default();
        for line in String::from_utf8(written("a.OBJ", &mesh)).unwrap().lines() {
            match line.split(' ').collect::<Vec<_>>()[..] {
                ["#", ..] => {}
                ["v", x, y, z] => read.vertices.push([x, y, z].map(|n| n.parse().unwrap())),
                ["vn", x, y, z] => {
                    read.normals.get_or_insert_default().push([x, y, z].map(|n| n.parse().unwrap()))
                }
                ["f", a, b, c] => read.faces.push([a, b, c].map(|corner| {
                    let (vertex, normal) = corner.split_once("//").unwrap_or((corner, ""));
                    assert_eq!(normal, if mesh.normals.is_some() { vertex } else { "" });
                    vertex.parse::<u32>().unwrap() - 1
                })),
                _ => panic!("unexpected line: {line}"),
            }
        }
        assert!(read == mesh);
    }
}

#[test]
fn stl_holds_each_triangle() {
    for mesh in meshes() {
        let bytes = written("a.stl", &mesh);
        assert!(!bytes.starts_with(b"solid"));
        assert_eq!(bytes[80..84], (mesh.faces.len() as u32).to_le_bytes());
        assert_eq!(bytes.len(), 84 + 50 * mesh.faces.len());
        for (record, face) in bytes[84..].chunks(50).zip(&mesh.faces) {
            assert_eq!(vectors(record)[1..], face.map(|index| mesh.vertices[index as usize]));
        }
    }
}

#[test]
fn stl_normals_follow_the_winding() {
    let vertices = vec![[0.0; 3], [1e-30, 0.0, 0.0], [0.0, 4e-30, 3e-30]];
    let bytes = written("a.stl", &Mesh::new(vertices, vec![[0, 1, 2], [0, 2, 1], [0, 1, 1]]));
    let normals: Vec<_> =
        bytes[84..].chunks(50).map(|record| vectors(record)[0].map(|n| (n * 1e4).round())).collect();
    assert_eq!(normals, [[0.0, -6e3, 8e3], [0.0, 6e3, -8e3], [0.0; 3]]);
}

fn read_glb(bytes: &[u8]) -> (Value, Mesh) {
    let word = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
    assert_eq!((&bytes[..4], word(4), word(8), &bytes[16..20]), (&b"glTF"[..], 2, bytes.len(), &b"JSON"[..]));
    let end = 20 + word(12);
    let json: Value = serde_json::from_slice(&bytes[20..end]).unwrap();
    let buffer = &bytes[end + 8..];
    assert_eq!((end % 4, word(end), &bytes[end + 4..end + 8]), (0, buffer.len(), &b"BIN\0"[..]));
    assert_eq!(json["buffers"][0]["byteLength"], buffer.len());

    let number = |value: &Value| value.as_u64().unwrap() as usize;
    let data = |index: &Value, component: u32, item_bytes: usize| {
        let accessor = &json["accessors"][index.as_u64()? as usize];
        let view = &json["bufferViews"][number(&accessor["bufferView"])];
        assert_eq!(accessor["componentType"], component);
        assert_eq!(view["byteLength"], item_bytes * number(&accessor["count"]));
        Some(&buffer[number(&view["byteOffset"])..][..number(&view["byteLength"])])
    };
    let primitive = &json["meshes"][0]["primitives"][0];
    let attribute = |name| data(&primitive["attributes"][name], 5126, 12).map(vectors);
    let faces = data(&primitive["indices"], 5125, 4).map(triples);
    let mut mesh = Mesh::new(attribute("POSITION").unwrap_or_default(), faces.unwrap_or_default());
    mesh.normals = attribute("NORMAL");
    (json, mesh)
}

#[test]
fn glb_holds_the_mesh() {
    for mesh in meshes() {
        let (json, read) = read_glb(&written("a.glb", &mesh));
        assert!(read == mesh);
        assert_eq!(json.get("accessors").is_none(), mesh.faces.is_empty());
    }
}

#[test]
fn glb_has_bounds_and_unit_normals() {
    let mut mesh = Mesh::new(vec![[1.0, -2.0, 3.0], [0.5, 4.0, 3.0], [2.0, 0.0, 3.0]], vec![[0, 1, 2]]);
    mesh.normals = Some(vec![[0.0, 5.0, 0.0], [0.0; 3], [f32::NAN; 3]]);
    let (json, read) = read_glb(&written("a.glb", &mesh));
    assert_eq!(json["accessors"][0]["min"], json!([0.5, -2.0, 3.0]));
    assert_eq!(json["accessors"][0]["max"], json!([2.0, 4.0, 3.0]));
    assert_eq!(read.normals.unwrap(), [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0, 0.0, 1.0]]);
}

#[test]
fn bad_meshes_are_refused_and_nothing_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, mesh: &Mesh| write_mesh(folder.path().join(name), mesh);
    for name in ["a.ply", "a.obj", "a.stl", "a.glb"] {
        let mut mesh = Mesh::new(vec![[0.0; 3], [f32::NAN; 3]], vec![[0, 1, 1], [0, 1, 2]]);
        assert_error(write(name, &mesh), Invalid, "face 1 is [0, 1, 2], but the mesh has 2 vertices");
        mesh.faces.pop();
        assert_error(write(name, &mesh), Invalid, "vertex 1");
        mesh.normals = Some(vec![]);
        assert_error(write(name, &mesh), Invalid, "0 normals for 2 vertices");
    }
    // Zeroed pages that are never touched cost no memory.
    assert_error(write("a.glb", &Mesh::new(vec![[0.0; 3]], vec![[0; 3]; 358_000_000])), Limit, "4 GiB");
    assert_error(MeshFormat::from_path("a.gltf"), UnknownFormat, "a.gltf");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}
