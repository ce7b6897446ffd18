use any3d_formats::{CellMesh, CellMeshValues, Values};

use super::*;

const MESHES: [&str; 8] = [
    "ascii_42.vtk",
    "ascii_51.vtk",
    "binary_42.vtk",
    "binary_51.vtk",
    "ascii.vtu",
    "inline.vtu",
    "base64_zlib.vtu",
    "raw_lz4_big.vtu",
];

fn mesh(field: FieldFile) -> CellMesh {
    let FieldFile::Unstructured(mesh) = field else { panic!("{field:?} is no mesh") };
    mesh
}

#[test]
fn every_encoding_gives_the_solid_cells() {
    let cube: &[u32] = &[0, 1, 3, 2, 4, 5, 7, 6];
    let cells = [&[0, 1, 2, 4][..], &[0, 1, 3, 2, 7], &[0, 1, 2, 4, 5, 6], cube, cube];
    for file in MESHES {
        let mesh = mesh(read(file));
        assert_eq!(
            mesh.vertices,
            Vec::from_iter((0..8).map(|n| [n % 2, n / 2 % 2, n / 4].map(|x| x as f32)))
        );
        assert_eq!(Vec::from_iter(mesh.cells()), cells, "{file}");
        assert_eq!(mesh.values, CellMeshValues::Vertices((0..8).map(|n| n as f32 / 2.0).collect()));
    }
}

#[test]
fn a_name_picks_the_array() {
    for file in MESHES {
        let values = |name| mesh(read_named(file, name).unwrap()).values;
        assert_eq!(values("count"), CellMeshValues::Vertices((0..8).map(|n| n as f32).collect()));
        assert_eq!(values("cell id"), CellMeshValues::Cells(vec![10.0, 12.0, 13.0, 14.0, 15.0]));
        assert_error(
            read_named(file, "flow"),
            Unsupported,
            "`flow`; the file has `heat`, `count`, `cell id`",
        );
    }
}

#[test]
fn structured_points_are_a_volume() {
    for file in ["ascii_image.vtk", "binary_image.vtk"] {
        let points = read_volume(fixture_path("fields").join(file)).unwrap();
        assert_eq!((points.size, &points.values), ([4, 3, 2], &Values::U8((0..240).step_by(10).collect())));
        assert_map(&points, [[2.0, 0.0, 0.0, 1.0], [0.0, 3.0, 0.0, 2.0], [0.0, 0.0, 4.0, 3.0]]);
        assert_eq!(read(file), FieldFile::Regular(points));
        let Ok(FieldFile::Regular(cells)) = read_named(file, "cells") else { panic!("{file}") };
        assert_eq!((cells.size, floats(&cells.values)), ([3, 2, 1], (0..6).map(f64::from).collect()));
        assert_map(&cells, [[2.0, 0.0, 0.0, 2.0], [0.0, 3.0, 0.0, 3.5], [0.0, 0.0, 4.0, 5.0]]);
    }
    assert_error(read_volume(fixture_path("fields/ascii_42.vtk")), Unsupported, "UNSTRUCTURED_GRID");
}

#[test]
fn text_as_editors_save_it_is_read() {
    let text = String::from_utf8(fixture("fields/ascii_51.vtk")).unwrap();
    let saved = format!("\u{feff}{}\r\n\r\n", text.replace('\n', "\r\n").replace("POINTS", "points"));
    assert_eq!(read_content("a.VTK", saved).unwrap(), read("ascii_51.vtk"));
    let empty = "# vtk DataFile Version 5.1\n\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 0 float\n";
    assert_eq!(mesh(read_content("a.vtk", empty).unwrap()).cells().len(), 0);
}

#[test]
fn counts_and_indices_are_checked() {
    for (file, from, to, kind, words) in [
        ("ascii_42.vtk", "4 0 1 2 4", "4 0 1 2 8", Invalid, "cell 0 has the point 8"),
        ("ascii_42.vtk", "4 0 1 2 4", "4 0 1 2 -1", Invalid, "entry 4 is negative"),
        ("ascii_42.vtk", "4 0 1 2 4", "99 0 1 2 4", Invalid, "99 points"),
        ("ascii_42.vtk", "\n14\n", "\n10\n", Invalid, "cell 2 has 5 points"),
        ("ascii_42.vtk", "\n14\n", "\n42\n", Unsupported, "cell 2 has type 42"),
        ("ascii_42.vtk", "UNSTRUCTURED_GRID", "POLYDATA", Unsupported, "POLYDATA"),
        ("ascii_51.vtk", "26 34", "26 35", Invalid, "cell 5 runs from 26 to 35"),
        ("binary_51.vtk", "POINTS 8", "POINTS 18446744073709551615", Truncated, "POINTS"),
        ("ascii.vtu", "NumberOfCells=\"6", "NumberOfCells=\"4000000000", Truncated, "cannot hold"),
    ] {
        assert_error(read_content(file, edited(&format!("fields/{file}"), from, to)), kind, words);
    }
}

#[test]
fn real_files_match_vtk() {
    let Some(folder) = shared_data("volumes") else { return };
    let protein = read_volume(folder.join("ironProt.vtk")).unwrap();
    assert_eq!(protein.size, [68; 3]);
    assert_checksum(floats(&protein.values), 516_490_276.0);

    let post = mesh(read_field(folder.join("post.vtk")).unwrap());
    assert_eq!(post.cells().len(), 8750);
    assert_checksum(post.vertices.into_flattened(), 85_823.947_227);
    assert_checksum(post.corners, 4_996_371_550.0);
    let CellMeshValues::Vertices(pressure) = post.values else { panic!("the values are of cells") };
    assert_checksum(pressure, 223_439.241_512);
}
