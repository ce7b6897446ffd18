//! The commands that take one cloud or mesh, on shapes whose answers are known.

use std::fs;

use any3d::formats::Geometry;
use serde_json::json;

use crate::folder::{FAR, Folder, distance, far, floor, numbered, sphere, values};

fn numbers(range: std::ops::Range<u32>) -> Vec<f64> {
    range.map(f64::from).collect()
}

#[test]
fn downsample_keeps_means_strides_or_far_points_of_a_survey() {
    let folder = Folder::new();
    folder.write("in.las", &numbered(floor(30).map(|[x, y, _]| far([x / 100.0, y / 100.0, 0.0]))));
    folder.report("downsample in.las -o out.ply --voxel 0.05");
    // Each full cube holds 5 by 5 points, of which the middle one is their mean.
    let means = folder.read("out.ply");
    assert_eq!(means.len(), 49);
    assert!(distance(means.positions.at(8), far([0.05, 0.05, 0.0])) < 1e-8);
    folder.report("downsample in.las -o out.laz --every 400");
    assert_eq!(values(&folder.read("out.laz"), "number"), [0.0, 400.0, 800.0]);
    folder.report("downsample in.las -o out.csv --farthest 2");
    assert_eq!(values(&folder.read("out.csv"), "number"), [0.0, 899.0]);
}

#[test]
fn default_lengths_follow_the_unit_and_ignore_void_returns() {
    let folder = Folder::new();
    // The mean distance to the 8 nearest points of a grid, one of which is the point itself.
    let spacing = (4.0 + 3.0 * 2.0_f64.sqrt()) / 8.0;
    for unit in [1e-3, 1e3] {
        let points = floor(20).chain([[-50.0; 3]; 900]).chain([[f64::NAN; 3]]);
        folder.write("in.ply", &numbered(points.map(|point| point.map(|value| value * unit))));
        for (command, name, spacings) in [
            ("downsample", "voxel", 3.0),
            ("filter --radius", "radius", 4.0),
            ("filter --smooth", "sigma", 1.0),
            ("cluster", "radius", 4.0),
            ("plane", "distance", 1.0),
        ] {
            let report = folder.report(&format!("{command} -o out.ply in.ply"));
            let ratio = report[name].as_f64().unwrap() / (spacings * spacing * unit);
            assert!((ratio - 1.0).abs() < 1e-4, "{command}: {report}");
        }
    }
}

#[test]
fn filter_removes_what_is_named_and_else_outliers() {
    let folder = Folder::new();
    let strays = [[5.0, 5.0, 30.0], [-30.0, 0.0, 0.0], [f64::NAN; 3]];
    folder.write("in.ply", &numbered(floor(20).chain(strays).map(far)));
    for (options, kept) in [
        ("", 0..400),
        (" --radius", 0..400),
        (" --radius 1.1 --min-neighbors 2 --statistical 50", 0..400),
        (" --finite", 0..402),
        (" --min -inf,5000009.5,-inf --max inf,5000011,inf", 200..240),
    ] {
        let report = folder.report(&format!("filter in.ply -o out.ply{options}"));
        assert_eq!((&report["not_finite"], &report["points"]), (&json!(1), &json!(kept.len())), "{options}");
        assert_eq!(values(&folder.read("out.ply"), "number"), numbers(kept));
    }
}

#[test]
fn smoothing_flattens_a_rough_floor_in_place() {
    let folder = Folder::new();
    folder.write("in.ply", &numbered(floor(20).map(|[x, y, _]| far([x, y, (x + y) % 2.0 / 5.0 - 0.1]))));
    folder.report("filter in.ply -o in.ply --smooth");
    let smooth = folder.read("in.ply");
    assert!(smooth.len() == 400 && smooth.positions.iter().all(|[.., z]| (z - FAR[2]).abs() < 0.02));
}

#[test]
fn normals_of_a_far_sphere_face_the_side_that_is_asked_for() {
    let folder = Folder::new();
    let mut ball = numbered(sphere(2000).map(far));
    ball.faces = vec![[0, 1, 2]];
    folder.write("in.ply", &ball);
    let check = |command: &str, side: fn([f64; 3]) -> f64| {
        folder.report(&format!("normals {command} -o out.ply"));
        let out = folder.read("out.ply");
        assert_eq!(
            (&out.positions, &out.faces, &out.attributes),
            (&ball.positions, &ball.faces, &ball.attributes)
        );
        for (normal, point) in out.normals.unwrap().iter().zip(sphere(2000)) {
            let dot: f64 = (0..3).map(|axis| f64::from(normal[axis]) * point[axis]).sum();
            assert!(dot * side(point) > 0.998 || point[2].abs() < 0.1, "{command}: {normal:?} at {point:?}");
        }
    };
    check("in.ply", |_| 1.0);
    check("in.ply --along 0,0,-1 --neighbors 20", |[.., z]| -z.signum());
    check("in.ply --toward 500000,5000000,300 --radius 0.2", |_| -1.0);
    check("out.ply", |_| -1.0);
    check("out.ply --outward", |_| 1.0);
}

#[test]
fn cluster_labels_two_balls_and_the_noise() {
    let folder = Folder::new();
    let points = sphere(500).chain(sphere(400).map(|[x, y, z]| [x + 5.0, y, z])).chain([[0.0, 9.0, 0.0]]);
    folder.write("in.ply", &numbered(points.map(far)));
    let report = folder.report("cluster in.ply -o out.ply --color");
    assert_eq!((&report["sizes"], &report["noise"]), (&json!([500, 400]), &json!(1)));
    let out = folder.read("out.ply");
    assert_eq!(values(&out, "cluster"), [vec![0.0; 500], vec![1.0; 400], vec![-1.0]].concat());
    let mut colors = out.colors.unwrap();
    colors.dedup();
    assert_eq!(colors.len(), 3);
    folder.report("cluster in.ply -o out.ply --drop-noise");
    assert_eq!(values(&folder.read("out.ply"), "number"), numbers(0..900));
    assert_eq!(folder.report("cluster in.ply --radius 4")["sizes"], json!([900]));
}

#[test]
fn plane_splits_a_far_slope_from_what_is_above_it() {
    let folder = Folder::new();
    let slope = || floor(30).map(|[x, y, _]| [x, y, 0.3 * y]);
    folder.write("in.ply", &numbered(slope().chain(sphere(300).map(|[x, y, z]| [x, y, z + 9.0])).map(far)));
    let output = folder.run("plane in.ply -o plane.ply --rest rest.ply");
    assert_eq!(values(&folder.read("plane.ply"), "number"), numbers(0..900));
    assert_eq!(values(&folder.read("rest.ply"), "number"), numbers(900..1200));
    let text = String::from_utf8(output.stdout).unwrap();
    let line = text.lines().find_map(|line| line.strip_prefix("plane")).unwrap();
    let plane: Vec<f64> = line.split_whitespace().map(|word| word.parse().unwrap()).collect();
    let height = |[x, y, z]: [f64; 3]| plane[0] * x + plane[1] * y + plane[2] * z + plane[3];
    assert!(slope().all(|point| height(far(point)).abs() < 1e-4), "{text}");
    assert!((height(far([0.0, 0.0, 1.0])) - 1.09_f64.sqrt().recip()).abs() < 1e-4, "{text}");
}

#[test]
fn sample_covers_a_mesh_by_area() {
    let folder = Folder::new();
    let corners = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 3.0, 0.0], [0.0, 0.0, 1.0]];
    let mut mesh = Geometry::new(corners.map(far).to_vec());
    mesh.faces = vec![[0, 1, 2], [0, 3, 1]];
    folder.write("in.obj", &mesh);
    assert_eq!(folder.report("sample in.obj -o out.ply -n 4000")["area"], 4.0);
    let out = folder.read("out.ply");
    let is_on_floor = |(point, normal): &([f64; 3], &[f32; 3])| {
        let [x, y, z] = [0, 1, 2].map(|axis| point[axis] - FAR[axis]);
        z == 0.0 && x >= 0.0 && y >= 0.0 && x / 2.0 + y / 3.0 < 1.0001 && normal[2] > 0.9999
    };
    let on_floor = out.positions.iter().zip(out.normals.as_ref().unwrap()).filter(is_on_floor).count();
    assert!(out.len() == 4000 && on_floor.abs_diff(3000) <= 2, "{on_floor}");
    folder.report("sample in.obj -o other.ply -n 4000 --seed 1 --ascii");
    assert!(fs::read_to_string(folder.path("other.ply")).unwrap().contains("format ascii"));
    assert_ne!(folder.read("other.ply").positions.at(0), out.positions.at(0));
}
