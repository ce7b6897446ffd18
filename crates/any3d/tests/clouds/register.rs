//! `any3d register`.

use std::fs;

use any3d::cloud::Transform;
use any3d::formats::{Geometry, read_geometry};
use serde_json::Value;

use crate::data;
use crate::folder::{FAR, Folder, distance, floor, numbered, potato, values};

/// 90 degrees about the vertical.
fn quarter() -> Transform {
    Transform::rotation([1.0, 0.0, 0.0, 1.0]).unwrap()
}

/// The matrix in the first 16 numbers of a text.
fn matrix_in(text: &str) -> Transform {
    let numbers: Vec<f64> = text.split_whitespace().filter_map(|word| word.parse().ok()).take(16).collect();
    Transform::from_matrix(numbers.as_chunks().0.try_into().unwrap()).unwrap()
}

fn transform(report: &Value) -> Transform {
    Transform::from_matrix(serde_json::from_value(report["transform"].clone()).unwrap()).unwrap()
}

fn moved(geometry: &Geometry, by: Transform) -> Geometry {
    let mut moved = geometry.clone();
    moved.positions = Vec::from_iter(geometry.positions.iter().map(|point| by.apply(point))).into();
    moved
}

fn farthest_apart(a: &Geometry, b: &Geometry) -> f64 {
    assert_eq!(a.len(), b.len());
    a.positions.iter().zip(b.positions.iter()).map(|(a, b)| distance(a, b)).fold(0.0, f64::max)
}

#[track_caller]
fn assert_near(found: Transform, wanted: Transform, place: [f64; 3], length: f64, degrees: f64) {
    let squares: f64 = (0..3).map(|row| distance(found.linear()[row], wanted.linear()[row]).powi(2)).sum();
    let angle = 2.0 * (squares / 8.0).sqrt().min(1.0).asin().to_degrees();
    let shift = distance(found.apply(place), wanted.apply(place));
    assert!(shift < length && angle < degrees, "off by {shift} and {angle} degrees");
}

#[test]
fn the_lidar_pair_aligns_with_no_options_also_turned_and_far_away() {
    let Some(pair) = data::real("cloud/lidar_pair") else { return };
    let [source, target] = ["source.ply", "target.ply"].map(|name| read_geometry(pair.join(name)).unwrap());
    let truth = matrix_in(&fs::read_to_string(pair.join("T_target_source.txt")).unwrap());
    let (folder, still, far) = (Folder::new(), Transform::IDENTITY, Transform::shift(FAR));
    for (start, end) in [(still, still), (quarter(), still), (far * quarter(), far)] {
        for (name, geometry, by) in [("source.ply", &source, start), ("target.ply", &target, end)] {
            if by == still {
                fs::write(folder.path(name), fs::read(pair.join(name)).unwrap()).unwrap();
            } else {
                folder.write(name, &moved(geometry, by));
            }
        }
        let output = folder.run("register source.ply target.ply -o aligned.ply");
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(["fitness", "inlier rmse", "converged"].iter().all(|word| text.contains(word)), "{text}");
        let (found, aligned) = (matrix_in(&text), folder.read("aligned.ply"));
        assert_near(found, end * truth * start.inverse().unwrap(), start.translation(), 0.05, 0.5);
        assert!(farthest_apart(&aligned, &moved(&source, found * start)) < 1e-5);
        assert_eq!(aligned.attributes, source.attributes);
    }
}

#[test]
fn a_float32_mesh_lands_on_a_survey_with_all_that_it_holds() {
    let (folder, truth) = (Folder::new(), Transform::shift(FAR) * quarter());
    let mut source = numbered(potato(1500));
    source.positions = source.positions.to_f32().into_owned().into();
    (source.normals, source.colors) = (Some(vec![[1.0, 0.0, 0.0]; 1500]), Some(vec![[0.0, 1.0, 0.0]; 1500]));
    source.faces = vec![[0, 1, 2], [7, 8, 9]];
    let target = moved(&source, truth);
    folder.write("source.ply", &source);
    folder.write("target.ply", &target);

    let report = folder.report("register source.ply target.ply -o aligned.ply --save-transform pose.txt");
    assert!(report["fitness"] == 1.0 && report["inlier_rmse"].as_f64().unwrap() < 1e-3, "{report}");
    let aligned = folder.read("aligned.ply");
    assert!(farthest_apart(&aligned, &target) < 1e-3);
    assert_eq!(values(&aligned, "number"), values(&source, "number"));
    assert_eq!((&aligned.faces, &aligned.colors), (&source.faces, &source.colors));
    assert!(aligned.normals.unwrap().iter().all(|normal| normal[1] > 0.9999));
    let saved = matrix_in(&fs::read_to_string(folder.path("pose.txt")).unwrap());
    assert_near(saved, transform(&report), [0.0; 3], 1e-8, 1e-12);
}

#[test]
fn each_method_refines_a_pose_that_is_given_in_any_form() {
    let (folder, truth) = (Folder::new(), Transform::shift([30.0, 0.0, 0.0]) * quarter());
    let mut source = numbered(potato(800));
    source.colors = Some(potato(800).map(|point| point.map(|value| 0.5 + value as f32 / 4.0)).collect());
    folder.write("source.ply", &source);
    folder.write("target.ply", &moved(&source, truth));
    fs::write(folder.path("pose.txt"), "# near\r\n0 -1 0 30.02\r\n1 0 0 0\r\n0 0 1 0\r\n0 0 0 1\r\n")
        .unwrap();
    let report = folder.report("register source.ply target.ply");
    fs::write(folder.path("pose.json"), format!("\u{feff}{report}")).unwrap();
    for (method, initial) in [
        ("point-to-point", "pose.txt"),
        ("point-to-plane", "0,-1,0,30,1,0,0,0.02,0,0,1,0"),
        ("symmetric", "-0,-1,0,30,1,0,0,0,0,0,1,0.02,0,0,0,1"),
        ("generalized", "pose.json"),
        ("colored", "pose.txt"),
    ] {
        let options = format!("--local --method {method} --initial {initial} --distance 0.3");
        let report = folder.report(&format!("register source.ply target.ply {options}"));
        assert_near(transform(&report), truth, [0.0; 3], 2e-3, 0.1);
    }
    folder.assert_fails("register source.ply target.ply --local --force -o out.ply", 1, "no pose was found");
}

#[test]
fn a_doubtful_result_is_reported_and_written_only_by_force() {
    let folder = Folder::new();
    folder.write("floor.ply", &numbered(floor(25)));
    let output = folder.assert_fails("register floor.ply floor.ply -o out.ply --json", 1, "is degenerate");
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["status"], "degenerate");
    let forced = folder.run("register floor.ply floor.ply -o out.ply --force");
    assert!(forced.status.success() && forced.stderr.starts_with(b"warning: the problem is degenerate"));
    assert_eq!(folder.read("out.ply").len(), 625);

    let hills = floor(60).map(|[x, y, _]| [x, y, 3.0 * (0.3 * x).sin() * (0.23 * y + 0.002 * x * x).cos()]);
    folder.write("hills.ply", &numbered(hills));
    folder.write("potato.ply", &numbered(potato(6000).map(|point| point.map(|value| 20.0 * value))));
    folder.assert_fails("register potato.ply hills.ply -o out.ply", 1, "the fit is poor");
}
