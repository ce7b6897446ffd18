//! A model that COLMAP wrote: as it is, as people edit it, and damaged.

use any3d_formats::ErrorKind;

use super::*;
use crate::support::*;

const TABLES: [&str; 3] = ["cameras", "images", "points3D"];

fn table(name: &str) -> Vec<u8> {
    fixture(&format!("colmap/{name}"))
}

fn text(name: &str) -> String {
    String::from_utf8(table(name)).unwrap()
}

/// Each photo's name, and COLMAP's projections of the three points into it.
fn projections() -> Vec<(String, Vec<f64>)> {
    let text = text("images.txt");
    let lines: Vec<Vec<_>> = text.lines().skip(4).map(|line| line.split_whitespace().collect()).collect();
    let pixels =
        |words: &[&str]| words.chunks(3).flat_map(|xy| &xy[..2]).map(|v| v.parse().unwrap()).collect();
    lines.chunks(2).map(|pair| (pair[0][9].to_owned(), pixels(&pair[1]))).collect()
}

fn project(extension: &str) -> Project {
    let project = Project::new();
    for name in TABLES.map(|name| format!("{name}.{extension}")) {
        project.file(&name, table(&name));
    }
    for (name, _) in projections() {
        project.png(&format!("images/{name}"), [24, 16], |_, _| [1, 2, 3, 255]);
    }
    project
}

#[test]
fn every_camera_model_projects_as_in_colmap() {
    let capture = project("bin").read("").unwrap();
    assert_eq!(capture.points, [[0.5, -0.25, 2.0], [-1.0, 0.75, 1.5], [2.0, 1.0, 1.25]]);
    assert_eq!(capture.colors, [[10, 20, 250], [11, 21, 251], [12, 22, 252]]);
    assert_eq!((capture.views.len(), capture.warnings.len()), (17, 0));
    let mut expected = projections();
    expected.sort_by(|a, b| a.0.cmp(&b.0));
    for (view, (name, pixels)) in capture.views.iter().zip(expected) {
        assert_eq!((&view.name, view.is_held_out), (&name, None));
        let ours: Vec<_> =
            capture.points.iter().flat_map(|&point| view.camera.project(point).unwrap()).collect();
        assert_close(&ours, &pixels, 1e-10);
    }
}

#[test]
fn every_camera_model_undistorts_to_a_full_frame() {
    let project = project("bin");
    for view in project.read("").unwrap().views {
        let photo = view.load(1.0, true).unwrap();
        assert_eq!((photo.camera.lens, photo.mask), (any3d_formats::Lens::Pinhole, None), "{}", view.name);
        assert_eq!(photo.pixels, [[1, 2, 3, 255]; 24 * 16]);
    }
}

#[test]
fn text_gives_the_same_as_binary_however_it_was_saved() {
    let project = project("bin");
    let binary = project.read("").unwrap();
    let edits: [fn(&str) -> String; 6] = [
        |text| text.to_owned(),
        |text| text.replace('\n', "\r"),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.replace('\n', " \n\n# a note\n").replace(' ', " \t"),
        |text| text.trim_end().replace(" 24 16 ", " 24.0 16.0 "),
        // No keypoints, and no lines for them either.
        |text| text.lines().filter(|line| !line.ends_with(" 3 ")).map(|line| format!("{line}\n")).collect(),
    ];
    for edit in edits {
        for name in TABLES.map(|name| format!("{name}.txt")) {
            project.file(&name, edit(&text(&name)));
        }
        assert_eq!(project.read("cameras.txt").unwrap(), binary);
    }
}

#[test]
fn every_truncation_of_a_binary_table_is_an_error() {
    let project = project("bin");
    for name in TABLES.map(|name| format!("{name}.bin")) {
        let bytes = table(&name);
        for length in 0..bytes.len() {
            assert_error(project.file(&name, &bytes[..length]).read(""), ErrorKind::Truncated, &name);
        }
        assert_error(project.file(&name, [&bytes[..], &[0]].concat()).read(""), ErrorKind::Invalid, &name);
        let absurd = [&[0xff; 8], &bytes[8..]].concat();
        assert_error(project.file(&name, absurd).read(""), ErrorKind::Truncated, "too short for 1844");
        project.file(&name, bytes);
    }
}

#[test]
fn text_that_lost_a_record_never_passes_in_silence() {
    let project = project("txt");
    let whole = project.read("").unwrap();
    for name in ["images.txt", "points3D.txt"] {
        let text = text(name);
        for length in (text.find(", mean").unwrap()..text.len()).step_by(3) {
            if let Ok(capture) = project.file(name, &text[..length]).read("") {
                let is_whole = capture.views.len() == 17 && capture.points == whole.points;
                assert!(is_whole || !capture.warnings.is_empty(), "{name} cut at {length}");
            }
        }
        project.file(name, text);
    }
}

#[test]
fn changed_bytes_cause_no_panic() {
    for extension in ["bin", "txt"] {
        let project = project(extension);
        for name in TABLES.map(|name| format!("{name}.{extension}")) {
            let bytes = table(&name);
            for at in (0..bytes.len()).step_by(3) {
                let mut changed = bytes.clone();
                changed[at] ^= 1 << (at % 8);
                if let (Ok(capture), "cameras.bin") = (project.file(&name, changed).read(""), name.as_str()) {
                    capture.views.iter().for_each(|view| drop(view.load(1.5, true)));
                }
            }
            project.file(&name, bytes);
        }
    }
}

#[test]
fn errors_name_the_file_and_the_line() {
    use ErrorKind::{Invalid, Mislabelled, Unsupported};
    for (name, content, kind, words) in [
        ("cameras.txt", "#\n1 PINHOLE 24 16 20 12 8", Invalid, "cameras.txt: line 2: PINHOLE takes 4"),
        ("cameras.txt", "1 PINHOLE 24 16 20,5 20 12 8", Invalid, "`20,5` is not a number"),
        ("cameras.txt", "1 PINHOLE 24 16 0 20 12 8", Invalid, "focal length"),
        ("cameras.txt", "1 RADIAL 24 16 20 12 8 0 nan", Invalid, "not finite"),
        ("cameras.txt", "1 FISHEYE 24 16 9 9 9 9\n1 FISHEYE 24 16 9 9 9 9", Invalid, "two cameras"),
        ("cameras.txt", "1 EQUIRECTANGULAR 24 16 24 16", Unsupported, "`EQUIRECTANGULAR` is not read"),
        ("cameras.txt", "version https://git-lfs.github.com/spec/v1", Mislabelled, "git lfs pull"),
        ("images.txt", "1 1 0 0 0 0 0 0 7 a.png", Invalid, "images.txt: image `a.png`: camera 7 is not in"),
        ("images.txt", "1 0 0 0 0 0 0 0 1 a.png", Invalid, "no rotation"),
        ("images.txt", "1 1 0 0 0 0 0 0 1", Invalid, "images.txt: line 1: the line ends"),
        ("images.txt", "# nothing", Invalid, "no images"),
        ("points3D.txt", "1 0 0 0 300 0 0 0", Invalid, "points3D.txt: line 1: the colour"),
    ] {
        let project = Project::new();
        project.model(".", &["a.png"]).photos(&["images/a.png"]).file(name, content);
        assert_error(project.read(""), kind, words);
    }
}

#[test]
fn points_are_optional_and_finite() {
    let project = Project::new();
    project.model("sparse/0", &["a.png"]).photos(&["images/a.png"]);
    assert!(project.read("").unwrap().points.is_empty());

    let properties = ["x", "y", "z", "red", "green", "blue"].map(|name| format!("property float {name}\n"));
    let ply = format!(
        "ply\nformat ascii 1.0\nelement vertex 1\n{}end_header\n1 2 3 1 0.2 0\n",
        properties.concat()
    );
    let capture =
        project.file("sparse/0/points3D.txt", "").file("sparse/0/points3D.ply", ply).read("").unwrap();
    assert_eq!((capture.points, capture.colors), (vec![[1.0, 2.0, 3.0]], vec![[255, 51, 0]]));

    let table = "1 -nan(ind) 0 0 1 1 1 0\n2 4 5 6 7 8 9 0\n3 0 inf 0 1 1 1 0\n";
    let capture = project.file("sparse/0/points3D.txt", table).read("").unwrap();
    assert_eq!((capture.points, capture.colors), (vec![[4.0, 5.0, 6.0]], vec![[7, 8, 9]]));
}
