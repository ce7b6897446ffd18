//! RGB-D sequences and trajectories.

use std::fs;
use std::path::Path;

use any3d_formats::{
    Channels, ErrorKind, Image, SequenceLayout, TimedPose, TrajectoryFormat, read_sequence, read_trajectory,
    write_png, write_trajectory,
};
use tempfile::TempDir;

use crate::support::{assert_error, shared_data};

/// A folder of these files. A PNG has 4 x 3 pixels.
fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        match name.ends_with(".png") {
            true => write_png(path, &Image::new([4, 3], Channels::Grey, vec![1u16; 12])).unwrap(),
            false => fs::write(path, text).unwrap(),
        }
    }
    folder
}

/// A turn about z, and a shift along x.
fn pose(degrees: f64, x: f64) -> [[f64; 4]; 3] {
    let (sin, cos) = degrees.to_radians().sin_cos();
    [[cos, -sin, 0.0, x], [sin, cos, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]]
}

#[track_caller]
fn assert_near(got: [[f64; 4]; 3], wanted: [[f64; 4]; 3]) {
    assert!(
        got.as_flattened().iter().zip(wanted.as_flattened()).all(|(a, b)| (a - b).abs() < 1e-6),
        "{got:?}"
    );
}

fn name(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}

#[test]
fn real_sequences_have_a_colour_and_a_pose_for_each_frame() {
    use SequenceLayout::{Redwood, SevenScenes};
    for (name, layout, count) in
        [("7scenes", SevenScenes, 30), ("3dmatch", SevenScenes, 5), ("redwood", Redwood, 5)]
    {
        let Some(path) = shared_data(&format!("cloud/rgbd_{name}")) else { return };
        let sequence = read_sequence(path).unwrap();
        assert_eq!((sequence.layout, sequence.size, sequence.frames.len()), (layout, [640, 480], count));
        assert!(sequence.camera.is_some() && sequence.warnings.is_empty());
        assert!(sequence.frames.iter().all(|frame| frame.color.is_some()));
        assert_eq!(sequence.poses().unwrap().iter().flatten().count(), count);
    }
}

#[test]
fn tum_files_go_together_by_time_and_poses_are_interpolated() {
    let folder = folder(&[
        ("depth.txt", "\u{feff}# depth maps\r\n10.05 depth/a.png\r\n\r\n11.0 depth/b.png\r\n"),
        ("rgb.txt", "10.0 rgb/x.png\n10.06 rgb/y.png\n10.99 rgb/z.png\n"),
        (
            "groundtruth.txt",
            "# tx ty tz qx qy qz qw\n10.0 0 0 0 0 0 0 1\n10.1 2 0 0 0 0 -1 -1\n12 0 0 0 0 0 0 1",
        ),
        ("depth/a.png", ""),
        ("rgb/y.png", ""),
    ]);
    let sequence = read_sequence(&folder).unwrap();
    assert_eq!((sequence.layout, sequence.layout.depth_scale()), (SequenceLayout::Tum, 5000.0));
    let colors = sequence.frames.iter().map(|frame| name(frame.color.as_ref().unwrap()));
    assert_eq!(Vec::from_iter(colors), ["y.png", "z.png"]);
    let poses = sequence.poses().unwrap();
    assert_near(poses[0].unwrap(), pose(45.0, 1.0));
    assert_eq!(poses[1], None);
}

#[test]
fn redwood_frames_are_in_the_order_of_their_numbers() {
    let log = "1 1 2\n1 0 0 3\n0 1 0 0\n0 0 1 0\n0 0 0 1\n";
    let folder = folder(&[("depth/10.png", ""), ("depth/9.png", ""), ("image/9.png", ""), ("room.log", log)]);
    let sequence = read_sequence(&folder).unwrap();
    assert_eq!(Vec::from_iter(sequence.frames.iter().map(|frame| name(&frame.depth))), ["9.png", "10.png"]);
    assert!(sequence.warnings[0].contains("only 1 of 2 depth images have a colour image"));
    let poses = sequence.poses().unwrap();
    assert_eq!(poses[0], None);
    assert_near(poses[1].unwrap(), pose(0.0, 3.0));
}

#[test]
fn a_pose_that_is_not_finite_is_none_and_a_scaled_one_is_refused() {
    let poses = |text: &str| {
        let files = [("seq-01/frame-000000.depth.png", ""), ("seq-01/frame-000000.pose.txt", text)];
        let folder = folder(&files);
        read_sequence(&folder).unwrap().poses()
    };
    assert_eq!(poses(&"-inf -inf -inf -1.#INF\n".repeat(4)).unwrap(), [None]);
    assert_error(poses("2 0 0 0\n0 2 0 0\n0 0 2 0\n0 0 0 1"), ErrorKind::Invalid, "frame-000000.pose.txt");
    assert_error(poses("1 0 0 0\n0 1 0 0\n0 0 1 0\n1 2 3 1"), ErrorKind::Invalid, "transposed");
    assert_error(read_sequence(folder(&[("notes.txt", "")])), ErrorKind::UnknownFormat, "no RGB-D sequence");
}

#[test]
fn trajectories_come_back_as_they_were_written() {
    let folder = folder(&[("cut.log", "0 0 1\n1 0 0 0\n"), ("short.txt", "0 1 2 3 4\n")]);
    let poses =
        [0.0, 100.0, 180.0, 260.0].map(|turn| TimedPose { time: turn, to_world: pose(turn, turn / 7.0) });
    for (name, format) in [("path.log", TrajectoryFormat::Redwood), ("path.txt", TrajectoryFormat::Tum)] {
        write_trajectory(folder.path().join(name), &poses).unwrap();
        let (read, found) = read_trajectory(folder.path().join(name)).unwrap();
        assert_eq!((read.len(), found), (4, format));
        for (got, wanted) in read.iter().zip(poses) {
            assert_eq!(got.time, wanted.time);
            assert_near(got.to_world, wanted.to_world);
        }
    }
    assert_error(read_trajectory(folder.path().join("cut.log")), ErrorKind::Truncated, "within a pose");
    assert_error(read_trajectory(folder.path().join("short.txt")), ErrorKind::Invalid, "8 numbers, not 5");
}

#[test]
fn the_camera_is_read_from_text_or_json_and_never_guessed_for_an_odd_size() {
    let camera = |name: &str, text: &str| {
        let folder = folder(&[("depth/0.png", ""), (name, text)]);
        read_sequence(&folder).unwrap().pinhole().map(|camera| (camera.focal, camera.centre))
    };
    let json = r#"{"width": 4, "height": 3, "intrinsic_matrix": [5, 0, 0, 0, 6, 0, 2, 1, 1]}"#;
    let texts = ["5, 6, 2, 1", "5 0 2\n0 6 1\n0 0 1", "5 0 2 0\n0 6 1 0\n0 0 1 0\n0 0 0 1"];
    for (name, text) in texts.map(|text| ("intrinsics.txt", text)).into_iter().chain([("camera.json", json)])
    {
        assert_eq!(camera(name, text).unwrap(), ([5.0, 6.0], [2.0, 1.0]));
    }
    assert_error(camera("camera.json", &json.replace('4', "8")), ErrorKind::Invalid, "8 x 3 pixels");
    assert_error(camera("intrinsics.txt", "0 6 2 1"), ErrorKind::Invalid, "positive focal");
    assert_error(camera("notes.txt", ""), ErrorKind::Invalid, "no file names the camera");
}
