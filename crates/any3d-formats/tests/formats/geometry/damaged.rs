//! Clouds and meshes that are cut, corrupted or misnamed.

use any3d_formats::ErrorKind::*;
use any3d_formats::Geometry;
use any3d_formats::GeometryEncoding::*;

use super::peers::{LAS, OPEN3D};
use super::support::*;
use crate::support::{assert_error, edited, fixture};

fn peer(name: &str) -> Vec<u8> {
    fixture(&format!("geometry/{name}"))
}

fn files() -> Vec<(&'static str, Vec<u8>)> {
    let ours = [
        ("a.ply", Ascii),
        ("a.ply", Binary),
        ("a.obj", Ascii),
        ("a.stl", Ascii),
        ("b.stl", Binary),
        ("a.csv", Ascii),
        ("a.txt", Ascii),
    ];
    let ours = ours.map(|(name, encoding)| (name, written(name, &mesh(1, 3, false), encoding).unwrap()));
    LAS.into_iter().chain(OPEN3D).chain(["big.ply"]).map(|name| (name, peer(name))).chain(ours).collect()
}

#[test]
fn every_truncation_of_a_binary_file_is_an_error() {
    for (name, bytes) in files().into_iter().filter(|(_, bytes)| bytes.contains(&0)) {
        for len in 0..bytes.len() - 4 {
            assert!(read(name, &bytes[..len]).is_err(), "{name} cut to {len} bytes");
        }
        assert_eq!(read(name, &bytes[..bytes.len() - 20]).unwrap_err().kind(), Truncated, "{name}");
    }
}

#[test]
fn a_header_that_promises_too_much_is_refused_before_anything_is_allocated() {
    assert_error(
        read("a.ply", edited("geometry/big.ply", "vertex 12", "vertex 999999999999")),
        Truncated,
        "calls for",
    );
    let pcd = |points: &str, data: &[u8]| {
        [format!("FIELDS x y z\nPOINTS {points}\nDATA ").as_bytes(), data].concat()
    };
    assert_error(read("a.pcd", pcd("999999999999", b"ascii\n1 2 3\n")), Truncated, "calls for");
    assert_error(read("a.pcd", pcd("999999999999", b"binary\n123456789012")), Truncated, "calls for");
    let bomb = pcd("268435456", b"binary_compressed\n\x02\0\0\0\0\0\0\xc0\0\0");
    assert_error(read("a.pcd", bomb), Truncated, "2 compressed bytes cannot hold 3221225472");
    let triangle = written("a.stl", &mesh(1, 1, false), None).unwrap();
    for (name, mut bytes, at) in
        LAS.map(|name| (name, peer(name), 107)).into_iter().chain([("a.stl", triangle, 80)])
    {
        bytes[at..at + 4].copy_from_slice(&4_000_000_000u32.to_le_bytes());
        assert_error(read(name, bytes), Truncated, "calls for");
    }
}

#[test]
fn a_mislabelled_file_says_what_it_looks_like() {
    for (content, description) in
        [("big.ply", "a PLY file"), ("ascii.pcd", "a PCD file"), (LAS[0], "a LAS or LAZ file")]
    {
        for name in ["a.ply", "a.pcd", "a.las", "a.obj", "a.stl", "a.xyz"]
            .iter()
            .filter(|name| !content.ends_with(&name[1..]))
        {
            assert_error(read(name, peer(content)), Mislabelled, description);
        }
    }
    assert_error(
        read("a.glb", written("a.glb", &Geometry::default(), None).unwrap()),
        Unsupported,
        "only written",
    );
}
