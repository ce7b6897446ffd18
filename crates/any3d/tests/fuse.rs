//! `any3d fuse`, run as a user runs it.

#[path = "support/data.rs"]
mod data;
#[allow(dead_code)]
#[path = "splat_files/scenes.rs"]
mod scenes;

use std::fs;
use std::process::Command;

use any3d::formats::{
    Channels, Geometry, Image, SplatKind, read_geometry, read_trajectory, write_png, write_splats,
};
use serde_json::json;
use tempfile::TempDir;

/// What the command printed and what it warned of, after a check of its status.
#[track_caller]
fn fuse(folder: &TempDir, input: &str, options: &str, status: i32) -> [String; 2] {
    let mut command = Command::new(env!("CARGO_BIN_EXE_any3d"));
    command.current_dir(folder).args(["fuse", input, "-o", "mesh.ply"]).args(options.split_whitespace());
    let output = command.env("ANY3D_DEVICE", "cpu").output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{options}: {output:?}");
    [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
}

fn mesh(folder: &TempDir) -> Geometry {
    let mesh = read_geometry(folder.path().join("mesh.ply")).unwrap();
    assert!(mesh.faces.len() > 1000);
    mesh
}

/// In TUM's layout, a blue wall at z = 1.5: from z = 0.5 and z = 0, then with no depth, damaged and with no pose.
fn wall() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    ["depth", "rgb"].iter().for_each(|name| fs::create_dir(path(name)).unwrap());
    for (second, depth) in [5000_u16, 7500, 0, 5000, 5000].into_iter().enumerate() {
        let name = |kind: &str| path(&format!("{kind}/130503110{second}.000000.png"));
        write_png(name("depth"), &Image::new([64, 48], Channels::Grey, vec![depth; 64 * 48])).unwrap();
        write_png(name("rgb"), &Image::new([64, 48], Channels::Rgb, [0_u8, 0, 255].repeat(64 * 48))).unwrap();
    }
    fs::write(path("depth/1305031103.000000.png"), "cut").unwrap();
    let poses =
        [0.5, 0.0, 0.0, 0.0].iter().enumerate().map(|(at, z)| format!("130503110{at} 0 0 {z} 0 0 0 1\n"));
    fs::write(path("groundtruth.txt"), String::from_iter(poses)).unwrap();
    folder
}

#[test]
fn given_poses_put_the_wall_in_its_place_and_bad_frames_are_told_of() {
    let folder = wall();
    let [report, warnings] = fuse(&folder, ".", "--intrinsics 60,60,31.5,23.5 --save-poses path.log", 0);
    assert!(report.contains("from 2 of 5 frames"), "{report}");
    for words in [
        "frame 2 is left out: it has no valid depth",
        "1305031103.000000.png",
        "4 is left out: it has no pose",
    ] {
        assert!(warnings.contains(words), "{warnings}");
    }
    let mesh = mesh(&folder);
    assert!(mesh.positions.iter().all(|[_, _, z]| (z - 1.5).abs() < 2e-3));
    assert!(mesh.colors.unwrap().iter().all(|&[red, _, blue]| red < 0.01 && blue > 0.99));
    let saved = read_trajectory(folder.path().join("path.log")).unwrap().0;
    assert_eq!(
        Vec::from_iter(saved.iter().map(|pose| (pose.time, pose.to_world[2][3]))),
        [(0.0, 0.5), (1.0, 0.0)]
    );
}

#[test]
fn refusals_name_their_cause_and_write_nothing() {
    let folder = wall();
    for (input, options, status, words) in [
        (".", "", 1, "--intrinsics"),
        (".", "--intrinsics 60,60", 1, "not 2 numbers"),
        (".", "--intrinsics 60,60,31,23 --max-depth 0.5", 1, "none of the 5 frames"),
        (".", "--intrinsics 60,60,31,23 --poses absent.log", 1, "absent.log"),
        (".", "--save-poses path.csv", 1, "path.csv"),
        (".", "--voxel 0", 2, "--voxel"),
        (".", "--cameras . --track", 2, "--track"),
        ("rgb", "", 1, "no RGB-D sequence"),
        ("groundtruth.txt", "", 1, "--cameras"),
    ] {
        let [_, error] = fuse(&folder, input, options, status);
        assert!(error.contains(words) && !folder.path().join("mesh.ply").exists(), "{options}: {error}");
    }
}

#[test]
fn a_recording_without_poses_is_tracked() {
    let Some(real) = data::real("cloud/rgbd_redwood") else { return };
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("depth")).unwrap();
    for name in (0..5).map(|frame| format!("depth/0000{frame}.png")) {
        fs::copy(real.join(&name), folder.path().join(&name)).unwrap();
    }
    let [report, _] = fuse(&folder, ".", "--save-poses path.txt", 0);
    assert!(report.contains("from 5 of 5 frames") && report.contains("tracked"), "{report}");
    assert!(mesh(&folder).colors.is_none());
    let [found, given] = [folder.path().join("path.txt"), real.join("trajectory.log")].map(|path| {
        let poses = read_trajectory(path).unwrap().0;
        (0..3)
            .map(|axis| (poses[4].to_world[axis][3] - poses[0].to_world[axis][3]).powi(2))
            .sum::<f64>()
            .sqrt()
    });
    assert!(given > 0.09 && (found - given).abs() < 3e-3, "{found} and {given}");
}

#[test]
fn surfels_on_a_sphere_give_the_sphere() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    write_splats(path("ball.ply"), &scenes::ball(SplatKind::Surfels)).unwrap();
    let frames = [(1, 0), (0, 1), (-1, 0), (0, -1)].map(|(cos, sin)| {
        let name = format!("{cos}_{sin}.png");
        write_png(path(&name), &Image::new([96, 96], Channels::Grey, vec![0_u8; 96 * 96])).unwrap();
        let matrix = [[cos, 0, sin, 4 * sin], [0, 1, 0, 0], [-sin, 0, cos, 4 * cos], [0, 0, 0, 1]];
        json!({ "file_path": name, "transform_matrix": matrix })
    });
    let capture = json!({ "w": 96, "h": 96, "fl_x": 150, "fl_y": 150, "cx": 48, "cy": 48, "frames": frames });
    fs::write(path("transforms.json"), capture.to_string()).unwrap();

    assert!(fuse(&folder, "ball.ply", "--cameras .", 0)[0].contains("from 4 of 4 frames"));
    let mesh = mesh(&folder);
    let off = mesh.positions.iter().map(|[x, y, z]| (x.hypot(y).hypot(z) - 1.0).abs()).sum::<f64>();
    let [low, high] = mesh.positions.bounds().unwrap();
    // A voxel is about 0.04.
    assert!(off < 0.02 * mesh.len() as f64, "{}", off / mesh.len() as f64);
    assert!([0, 2].iter().all(|&axis| low[axis] < -0.98 && high[axis] > 0.98));
    assert!(mesh.colors.unwrap().iter().all(|&[red, green, _]| red > 0.9 && green < 0.1));
    assert!(fuse(&folder, "./mesh.ply", "--cameras .", 1)[1].contains("its own input"));
}
