//! Small files that ask for gigabytes. They are read in a process that may have 64 MiB.
#![cfg(target_os = "linux")]

use std::iter::repeat_n;
use std::{env, fs};

use any3d_formats::ErrorKind::*;
use any3d_formats::*;
use serde_json::{Value, json};

use super::{patched, png_of_size, readers};
use crate::support::*;

const HUGE: &str = "1099511627776";
const NPY_HEADER: &str = "{'descr': '<f4', 'fortran_order': False, 'shape': (1099511627776, 1, 1)}";

fn position(bytes: &[u8], mark: &[u8]) -> usize {
    bytes.windows(mark.len()).position(|window| window == mark).unwrap()
}

fn exr_of_size(side: u32) -> Vec<u8> {
    let bytes = fixture("samples/piz.exr");
    let at = position(&bytes, b"dataWindow\0box2i\0") + 29;
    patched(bytes, at, &(side - 1).to_le_bytes().repeat(2))
}

/// One chunk of 200 million points, which is within what LAZ can pack into its bytes.
fn laz() -> Vec<u8> {
    let mut bytes = patched(fixture("geometry/v12_f3.laz"), 107, &200_000_000u32.to_le_bytes());
    let record = position(&bytes, b"laszip encoded") + 52;
    bytes.resize(30_000, 0);
    patched(bytes, record, &[1, 0])
}

fn gltf(meshes: Value, nodes: Value) -> Vec<u8> {
    let accessors = json!([{ "componentType": 5126, "type": "VEC3", "count": 1 << 24 }]);
    let asset = json!({ "version": "2.0" });
    json!({ "asset": asset, "accessors": accessors, "meshes": meshes, "nodes": nodes }).to_string().into()
}

/// Each with its reader, its error, and words of that.
fn bombs() -> Vec<(&'static str, Vec<u8>, ErrorKind, &'static str)> {
    let huge = (1u64 << 40).to_le_bytes();
    let cube = patched(fixture("qform.nii"), 42, &4000u16.to_le_bytes().repeat(3));
    let nrrd = |encoding: &str, side: u32| {
        let sizes = format!("sizes: {side} {side} {side}");
        format!("NRRD0004\ntype: uchar\ndimension: 3\n{sizes}\nencoding: {encoding}\n\n1 2 3").into_bytes()
    };
    let npy = [b"\x93NUMPY\x01\x00\x50\x00", format!("{:80}", NPY_HEADER).as_bytes()].concat();
    let pcd = |data: &str| format!("FIELDS x y z\nPOINTS {HUGE}\nDATA {data}\n123456789012").into_bytes();
    let ply = |element: &str| edited("samples/voxels.ply", element, &format!("{element}{HUGE}"));
    let jpeg = fixture("images/baseline.jpg");
    let jpeg = patched(jpeg.clone(), position(&jpeg, b"\xff\xc0") + 5, &16_000u16.to_be_bytes().repeat(2));
    let primitives = json!([{ "primitives": vec![json!({ "attributes": { "POSITION": 0 } }); 1000] }]);
    let instancing = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } });
    let spz = |name| patched(fixture(name), 8, &2_000_000_000u32.to_le_bytes());
    vec![
        ("nifti", cube.clone(), Truncated, "calls for"),
        ("nifti-gzip", gzip(&cube), Truncated, "gzip cannot hold"),
        ("nrrd", nrrd("raw", 1 << 14), Limit, "68719476736 samples"),
        ("nrrd", nrrd("ascii", 4000), Truncated, "cannot hold"),
        ("nrrd", nrrd("gzip", 4000), Truncated, "cannot hold"),
        ("npy", npy, Limit, "samples an axis"),
        (
            "vti",
            edited("base64_zlib.vti", "<Piece Extent=\"", "<Piece Extent=\"0 3999 0 3999 0 3999\" a=\""),
            Invalid,
            "calls for",
        ),
        (
            "vtu",
            edited("fields/ascii.vtu", "NumberOfCells=\"", "NumberOfCells=\"400000000"),
            Truncated,
            "cannot hold",
        ),
        ("vtk", edited("fields/binary_51.vtk", "POINTS ", &format!("POINTS {HUGE}")), Truncated, "calls for"),
        ("nanovdb", patched(fixture("fields/ball.nvdb"), 16, &huge), Limit, "the limit is"),
        (
            "nanovdb",
            patched(fixture("fields/blosc.nvdb"), 16, &(1u64 << 33).to_le_bytes()),
            Invalid,
            "cannot hold",
        ),
        ("ply", ply("element vertex "), Truncated, "calls for"),
        ("ply", ply("element tristrips "), Truncated, "calls for"),
        ("voxels", ply("element origin "), Truncated, "calls for"),
        ("splat-ply", ply("element vertex "), Truncated, "calls for"),
        ("pcd", pcd("ascii"), Truncated, "calls for"),
        ("pcd", pcd("binary"), Truncated, "calls for"),
        ("pcd", pcd("binary_compressed"), Truncated, "calls for"),
        ("stl", patched(vec![0; 134], 80, &[0xff; 4]), Truncated, "calls for"),
        ("las", patched(fixture("geometry/v11_f1.las"), 107, &[0xff; 4]), Truncated, "calls for"),
        ("laz", patched(fixture("geometry/v14_f8.laz"), 247, &huge), Truncated, "calls for"),
        ("laz", laz(), Limit, "the points would take"),
        ("pts", format!("{HUGE}\n1 2 3\n").into(), Truncated, "only 1 of"),
        ("gltf", gltf(primitives, json!([{ "mesh": 0 }])), Limit, "meshes and instances"),
        (
            "gltf",
            gltf(json!([{}]), json!([{ "mesh": 0, "extensions": instancing }])),
            Limit,
            "meshes and instances",
        ),
        (
            "gltf",
            edited("samples/scene.gltf", "\"count\": ", &format!("\"count\": {HUGE}")),
            Invalid,
            "do not fit",
        ),
        ("spz", spz("samples/v3.spz"), Truncated, "calls for"),
        ("spz", gzip(&spz("samples/v3.spz")), Truncated, "gzip cannot hold"),
        ("spz", spz("samples/v4.spz"), Limit, "compression"),
        (
            "sog-meta",
            edited("samples/sog/meta.json", "\"count\": ", &format!("\"count\": {HUGE}")),
            Limit,
            "compression",
        ),
        ("png", png_of_size(1 << 20), Limit, "2^28 pixels"),
        ("png", png_of_size(16_000), Truncated, "cannot hold an image"),
        ("jpeg", jpeg, Truncated, "cannot hold an image"),
        ("radiance", b"#?RADIANCE\n\n-Y 16000 +X 16000\n".into(), Truncated, "cannot hold an image"),
        ("exr", exr_of_size(60_000), Limit, "2^28 pixels"),
        ("exr", exr_of_size(16_000), Limit, "the image would take"),
        ("colmap-cameras-bin", patched(fixture("colmap/cameras.bin"), 0, &huge), Truncated, "too short"),
        ("colmap-images-bin", patched(fixture("colmap/images.bin"), 0, &huge), Truncated, "too short"),
        ("colmap-points-bin", patched(fixture("colmap/points3D.bin"), 0, &huge), Truncated, "too short"),
        ("urdf", format!("<robot>{}</robot>", "<a/>".repeat(1 << 18)).into(), Limit, "XML elements"),
    ]
}

#[test]
fn a_file_that_asks_for_too_much_is_refused_in_little_memory() {
    const IS_CAPPED: &str = "ANY3D_TEST_IS_CAPPED";
    if env::var_os(IS_CAPPED).is_none() {
        return run_again("a_file_that_asks_for_too_much", "ulimit -d 65536", IS_CAPPED, "1");
    }
    assert!(std::hint::black_box(&mut Vec::<u8>::new()).try_reserve(64 << 20).is_err(), "there is no cap");
    let folder = tempfile::tempdir().unwrap();
    let readers = readers(folder.path());
    for (name, bytes, kind, words) in bombs() {
        println!("{name}: {words}");
        let reader = readers.iter().find(|reader| reader.name == name).unwrap();
        assert_error(reader.read(&bytes), kind, words);
        reader.read(&reader.samples[0]).unwrap();
    }

    // Only the file's size counts here, so it can be a hole.
    let large = |name: &str, start: &[u8]| {
        let path = folder.path().join(name);
        fs::write(&path, start).unwrap();
        fs::File::options().write(true).open(&path).unwrap().set_len(3 << 30).unwrap();
        path
    };
    assert_error(read_image(large("a.png", b"\x89PNG")), Limit, "2 GiB");
    assert_error(read_pinhole(large("a.json", b"{")), Limit, "256 MiB");
    assert_error(read_trajectory(large("a.log", b"0")), Limit, "256 MiB");
    assert_error(read_geometry(large("a.ply", b"ply\n")), Limit, "header");
    assert_error(read_hdr_image(large("a.hdr", b"#?")), OutOfMemory, "not enough memory");

    let field = |name: &str| PointField { name: name.into(), offset: 0, datatype: 7, count: 1 };
    let fields = ["x", "y", "z"].into_iter().chain(repeat_n("again", 20_000)).map(field).collect();
    let data = vec![0; 400_000].into();
    let message =
        PointCloud2 { height: 1, width: 100_000, fields, point_step: 4, data, ..Default::default() };
    assert_error(message.to_geometry(), Limit, "the fields would take");
}
