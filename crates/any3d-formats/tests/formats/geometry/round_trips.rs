//! What is written reads back.

use any3d_formats::GeometryEncoding::*;
use any3d_formats::{Attribute, Geometry, PointCloud2};

use super::support::*;

/// Seeds, counts, and whether it is a survey. The last count spans several blocks of every reader and writer.
const CASES: [(u64, usize, bool); 5] =
    [(1, 1, false), (2, 1, true), (3, 40, false), (4, 40, true), (5, 9000, true)];

#[test]
fn ply_keeps_everything() {
    for (seed, count, is_survey) in CASES {
        let mesh = mesh(seed, count, is_survey);
        for encoding in [Ascii, Binary, BigEndian] {
            assert!(round_trip("a.ply", &mesh, encoding) == mesh, "{seed} {encoding}");
        }
    }
}

#[test]
fn pcd_and_ros_keep_all_of_a_cloud() {
    for (seed, count, is_survey) in CASES {
        let mut cloud = cloud(seed, count, is_survey);
        cloud.grid = (count > 1).then_some([count / 4, 4]);
        assert!(PointCloud2::from_geometry(&cloud).unwrap().to_geometry().unwrap() == cloud, "{seed}");
        cloud.attributes.push(Attribute::new("stamp", 1, vec![u64::MAX - seed; count]));
        for encoding in [Ascii, Binary, Compressed] {
            assert!(round_trip("a.pcd", &cloud, encoding) == cloud, "{seed} {encoding}");
        }
    }
}

#[test]
fn obj_keeps_all_but_other_attributes_than_uv() {
    for (seed, count, is_survey) in CASES {
        let mut mesh = mesh(seed, count, is_survey);
        let found = round_trip("a.obj", &mesh, None);
        mesh.attributes.retain(|attribute| attribute.name == "uv");
        assert!(found == mesh, "{seed}");
    }
}

#[test]
fn stl_keeps_the_corners_of_each_triangle() {
    let corners = |mesh: &Geometry| {
        Vec::from_iter(mesh.faces.as_flattened().iter().map(|&at| mesh.positions.at(at as usize)))
    };
    for (seed, count, is_survey) in CASES {
        let mesh = mesh(seed, count, is_survey);
        assert!(corners(&round_trip("a.stl", &mesh, Ascii)) == corners(&mesh), "{seed}");
        let rounded =
            Vec::from_iter(corners(&mesh).into_iter().map(|at| at.map(|value| f64::from(value as f32))));
        assert!(corners(&round_trip("a.stl", &mesh, Binary)) == rounded, "{seed}");
    }
}

#[test]
fn text_keeps_the_columns_of_its_format() {
    for (seed, count, is_survey) in CASES {
        let cloud = cloud(seed, count, is_survey);
        for name in ["a.csv", "a.tsv", "a.txt", "a.asc", "a.xyz", "a.xyzn", "a.xyzrgb", "a.pts"] {
            let (found, has_header) =
                (round_trip(name, &cloud, None), !name.contains("xyz") && name != "a.pts");
            assert!(found.positions == cloud.positions, "{seed} {name}");
            assert!(
                found.normals == cloud.normals.clone().filter(|_| has_header || name == "a.xyzn"),
                "{name}"
            );
            assert!(
                found.colors == cloud.colors.clone().filter(|_| !matches!(name, "a.xyz" | "a.xyzn")),
                "{name}"
            );
            let kept = names(&cloud)
                .into_iter()
                .filter(|&found| has_header || (name, found) == ("a.pts", "intensity"));
            assert_eq!(names(&found), Vec::from_iter(kept));
            assert!(
                names(&found).iter().all(|name| values(&found, name) == values(&cloud, name)),
                "{seed} {name}"
            );
        }
    }
}

#[test]
fn las_keeps_all_of_a_cloud_to_a_tenth_of_a_micrometre() {
    // LAZ has chunks of 50,000 points.
    for (seed, count, is_survey) in CASES.into_iter().chain([(6, 50_001, true)]) {
        let cloud = cloud(seed, count, is_survey);
        for name in ["a.las", "a.laz"] {
            let found = round_trip(name, &cloud, None);
            assert_near(&found, &points(&cloud), 1e-7);
            assert!(found.normals == cloud.normals && found.colors == cloud.colors, "{seed} {name}");
            assert!(
                cloud.attributes.iter().all(|kept| found.attribute(&kept.name) == Some(kept)),
                "{seed} {name}"
            );
        }
    }
}

#[test]
fn nothing_reads_back_as_nothing() {
    for extension in "ply pcd obj stl xyz xyzn xyzrgb pts txt csv tsv las laz".split(' ') {
        let name = format!("a.{extension}");
        for &encoding in any3d_formats::GeometryFormat::from_path(&name).unwrap().encodings() {
            assert!(round_trip(&name, &Geometry::default(), encoding).is_empty(), "{name} {encoding}");
            assert!(round_trip(&name, &cloud(0, 0, true), encoding).is_empty(), "{name} {encoding}");
        }
    }
}

#[test]
fn points_that_are_not_finite_are_kept() {
    let cloud = Geometry::new(vec![[f32::NAN; 3], [1.0, f32::NEG_INFINITY, 3.0], [4.0, 5.0, 6.0]]);
    for name in ["a.ply", "a.pcd", "a.obj", "a.xyz", "a.csv", "a.pts"] {
        for &encoding in any3d_formats::GeometryFormat::from_path(name).unwrap().encodings() {
            assert_eq!(format!("{:?}", round_trip(name, &cloud, encoding)), format!("{cloud:?}"), "{name}");
        }
    }
}
