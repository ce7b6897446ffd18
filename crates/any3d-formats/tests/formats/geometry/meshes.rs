//! OBJ, STL, PLY's faces and GLB, from files written by hand.

use std::f64::consts::TAU;

use any3d_formats::ErrorKind::*;
use any3d_formats::Geometry;
use serde_json::{Value, json};

use super::support::*;
use crate::support::assert_error;

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

#[test]
fn obj_has_relative_indices_continued_lines_and_colours() {
    let text = "# C:\\models\\\r\nf 1 2 3\nv 0 0 0 255 0 51\nv 1 0 \\\r\n 0 1\nv 1 1 0 # corner\nf -1 -2 \\\n-3\n\
                v 9 9 9\nv 9 9 9\nl 1 2 -1\np 4\nusemtl red\ncstype bezier\n";
    let mesh = read("a.obj", text).unwrap();
    assert_eq!(points(&mesh), [[0.0; 3], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [9.0; 3], [9.0; 3]]);
    assert_eq!((mesh.faces, mesh.lines), (vec![[0, 1, 2], [2, 1, 0]], vec![[0, 1], [1, 4]]));
    assert_eq!(mesh.colors.unwrap()[..2], [[1.0, 0.0, 0.2], [1.0; 3]]);
    assert_error(
        read("a.obj", format!("{text}f 1 2 6")),
        Invalid,
        "line 15: there is no vertex 6: there are 5",
    );
    for bad in ["f 0 1 2", "f -5 1 2", "f 1 2", "f 1 2 x", "v 1 2", "v 1,5 2 3", "vn 1 2", "1 2 3"] {
        assert_error(read("a.obj", format!("{SQUARE}{bad}")), Invalid, "line 5");
    }
}

#[test]
fn obj_vertices_get_what_all_their_corners_agree_on() {
    let text = format!("{SQUARE}vn 0 0 1\nvt 0 0\nvt 0.5 1\nf 1/1/1 2/2/1 3/1/1\n");
    let mesh = read("a.obj", &text).unwrap();
    assert_eq!(values(&mesh, "uv"), [0.0, 0.0, 0.5, 1.0, 0.0, 0.0, 0.0, 0.0]);
    let with_seam = read("a.obj", text + "f 1/2/1 3/1/1 4/1/1").unwrap();
    assert_eq!((names(&with_seam).len(), with_seam.normals), (0, Some(vec![[0.0, 0.0, 1.0]; 4])));
}

#[test]
fn concave_polygons_are_covered_once_and_keep_their_side() {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..200 {
        let (corners, axis, side) = (random.usize(4..120), round % 3, if random.bool() { 1.0 } else { -1.0 });
        let radii = Vec::from_iter((0..corners).map(|_| 0.1 + random.f64()));
        let step = side * TAU / corners as f64;
        let mut text = String::new();
        for (corner, radius) in radii.iter().enumerate() {
            let (sin, cos) = (corner as f64 * step).sin_cos();
            let mut point = [5e6, 5e6 + radius * cos, radius * sin];
            point.rotate_right(axis);
            text += &format!("v {} {} {}\n", point[0], point[1], point[2]);
        }
        text += &(1..=corners).fold("f".to_owned(), |face, corner| format!("{face} {corner}"));
        let areas =
            Vec::from_iter(face_vectors(&read("a.obj", text).unwrap()).iter().map(|vector| vector[axis]));
        let expected: f64 = (0..corners).map(|at| radii[at] * radii[(at + 1) % corners] * step.sin()).sum();
        assert_eq!(areas.len(), corners - 2);
        assert!(
            areas.iter().all(|area| area * side >= 0.0)
                && (areas.iter().sum::<f64>() - expected).abs() < 1e-6
        );
    }
    assert_error(read("a.obj", format!("{SQUARE}f{}", " 1".repeat(65_537))), Limit, "line 5");
}

#[test]
fn ply_strips_turn_and_restart() {
    let file = |element: &str, row: &str| {
        let vertex = "element vertex 5\nproperty uchar x\nproperty uchar y\nproperty uchar z";
        let list = format!("element {element} 1\nproperty list int int vertex_indices");
        read(
            "a.ply",
            format!("ply\nformat ascii 1.0\n{vertex}\n{list}\nend_header\n{}{row}", "0 0 0\n".repeat(5)),
        )
    };
    assert_eq!(file("tristrips", "9 0 1 2 3 3 -1 4 3 2").unwrap().faces, [[0, 1, 2], [2, 1, 3], [4, 3, 2]]);
    assert_error(file("face", "3 0 1 5"), Invalid, "face 0: it names vertex 5, but there are 5");
    assert_error(file("face", "3 0 -1 2"), Invalid, "vertex -1");
}

#[test]
fn stl_is_told_by_its_content() {
    let facet = "facet normal 0 0 -1.#IND outer loop vertex 0 0 0 vertex 1 0 0 vertex 0 2 0 endloop endfacet";
    let triangle = read("a.stl", format!("solid my part {facet} endsolid")).unwrap();
    assert_eq!(face_vectors(&triangle), [[0.0, 0.0, 2.0]]);
    let two = format!(
        "solid vertex\r\n{facet}\r\nendsolid vertex\r\nSOLID\r\n{}\r\nENDSOLID",
        facet.to_uppercase()
    );
    assert_eq!(read("a.STL", two).unwrap().faces, [[0, 1, 2], [3, 4, 5]]);
    assert_error(read("a.stl", format!("solid\n{facet}")), Truncated, "endsolid");
    assert_error(read("a.stl", format!("solid\n{}", facet.replace("vertex 1 0 0", ""))), Invalid, "line 2");

    let mut binary = written("a.stl", &triangle, None).unwrap();
    binary[..6].copy_from_slice(b"solid ");
    assert_eq!(read("a.stl", &binary).unwrap(), triangle);
    assert_eq!(read("a.stl", [&binary[..], b"\n"].concat()).unwrap(), triangle);
    binary[80] = 0;
    assert_eq!(read("a.stl", &binary).unwrap(), triangle);
}

#[test]
fn glb_holds_a_survey_by_the_translation_of_its_node() {
    let parse = |geometry: &Geometry| {
        let bytes = written("a.glb", geometry, None).unwrap();
        let len = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        let floats = bytes[28 + len..].as_chunks().0.iter().map(|&float| f32::from_le_bytes(float));
        (serde_json::from_slice::<Value>(&bytes[20..20 + len]).unwrap(), Vec::from_iter(floats))
    };
    let mut cloud = Geometry::new(vec![[5_000_000.125, 0.0, 0.0], [f64::NAN; 3], [5_000_002.0, 1.0, 0.0]]);
    cloud.colors = Some(vec![[0.0, 1.0, 0.5]; 3]);
    let (json, floats) = parse(&cloud);
    assert_eq!(json["nodes"][0]["translation"], json!([5_000_001.0, 0.0, 0.0]));
    assert_eq!(
        json["meshes"][0]["primitives"],
        json!([{ "attributes": { "POSITION": 0, "COLOR_0": 1 }, "mode": 0 }])
    );
    assert_eq!(floats[..8], [-0.875, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0]);
    assert!((floats[8] - 0.214).abs() < 1e-3);

    let mesh = mesh(1, 6, false);
    let (json, words) = parse(&mesh);
    let lines = &json["meshes"][0]["primitives"][1];
    let view = &json["bufferViews"][lines["indices"].as_u64().unwrap() as usize];
    let indices =
        words[view["byteOffset"].as_u64().unwrap() as usize / 4..].iter().map(|word| word.to_bits());
    assert_eq!((&lines["mode"], &Vec::from_iter(indices)[..]), (&json!(1), mesh.lines.as_flattened()));
}
