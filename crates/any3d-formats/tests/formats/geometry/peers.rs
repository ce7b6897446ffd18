//! The files that `fixtures/geometry/make.py` had other libraries write.

use any3d_formats::{Geometry, Positions, read_geometry};

use super::support::*;
use crate::support::fixture_path;

pub const LAS: [&str; 4] = ["v11_f1.las", "v12_f3.laz", "v13_f5.las", "v14_f8.laz"];
pub const OPEN3D: [&str; 6] =
    ["ascii.pcd", "binary.pcd", "compressed.pcd", "cloud.pts", "cloud.xyzn", "cloud.xyzrgb"];
const SURVEY: [f64; 3] = [500_000.123, 5_000_000.456, 300.789];

pub fn load(name: &str) -> Geometry {
    read_geometry(fixture_path("geometry").join(name)).unwrap()
}

fn each<T>(of: impl Fn(f64) -> T) -> Vec<T> {
    (0..12).map(|n| of(n.into())).collect()
}

fn lattice([x, y, z]: [f64; 3]) -> Vec<[f64; 3]> {
    each(|n| [x + n * 0.25, y + n % 4.0 * 0.5, z - (n / 4.0).floor()])
}

fn colors() -> Vec<[f32; 3]> {
    each(|n| [n * 20.0, 255.0 - n, n % 2.0 * 255.0].map(|level| level as f32 / 255.0))
}

#[test]
fn laspy_files_load() {
    for name in LAS {
        let cloud = load(name);
        assert_near(&cloud, &lattice(SURVEY), 1e-8);
        assert_eq!(cloud.colors, (name != "v11_f1.las").then(colors), "{name}");
        let expected = [
            ("intensity", each(|n| n * 5000.0)),
            ("classification", each(|n| n + 2.0)),
            ("return_number", each(|n| n % 3.0 + 1.0)),
            ("number_of_returns", each(|_| 3.0)),
            ("withheld", each(|n| n % 2.0)),
            ("scan_angle", each(|n| (n - 6.0) * 3.0)),
            ("gps_time", each(|n| 3e8 + n / 8.0)),
            ("range", each(|n| 10.0 - n * 1.5)),
        ];
        let found = Vec::from_iter(names(&cloud).into_iter().map(|name| (name, values(&cloud, name))));
        assert_eq!(found, expected, "{name}");
        assert!(cloud.las.unwrap().has_coordinate_system());
    }
}

#[test]
fn open3d_files_load() {
    for name in OPEN3D {
        let cloud = load(name);
        assert_near(&cloud, &lattice([0.0; 3]), 0.0);
        assert!(matches!(cloud.positions, Positions::F32(_)));
        let normals = each(|n| [0.0, 1.0, 2.0].map(|axis| f32::from(n % 3.0 == axis)));
        assert_eq!(
            cloud.normals,
            (name.ends_with("pcd") || name.ends_with("xyzn")).then_some(normals),
            "{name}"
        );
        assert_eq!(cloud.colors, (name != "cloud.xyzn").then(colors), "{name}");
    }
}

#[test]
fn a_big_endian_ply_with_its_faces_first_loads() {
    let mesh = load("big.ply");
    assert_near(&mesh, &lattice(SURVEY), 0.0);
    assert_eq!(
        (mesh.colors, mesh.faces, mesh.lines),
        (Some(colors()), vec![[0, 1, 5], [0, 5, 4]], vec![[2, 11]])
    );
}
