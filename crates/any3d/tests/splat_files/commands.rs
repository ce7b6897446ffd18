//! `any3d convert`, `info` and `render`, run as a user runs them.

use std::fs;
use std::path::Path;
use std::process::Command;

use any3d::formats::{
    Channels, Image, ImageSamples, SplatKind, Values, read_image, read_volume, write_png, write_splats,
};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::scenes::ball;

/// A folder with `ball.ply`, a red unit sphere of surfels; `dot.nrrd`; and a capture of two views in `capture`.
pub fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    write_splats(path("ball.ply"), &ball(SplatKind::Surfels)).unwrap();
    let header = "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 2 1 2\nspacings: 1 2 4\nencoding: ascii\n\n";
    fs::write(path("dot.nrrd"), format!("{header}3 4 5 9")).unwrap();
    fs::create_dir(path("capture")).unwrap();
    let frames = [("a.png", 3), ("b.png", 5)].map(|(name, z)| {
        write_png(path("capture").join(name), &Image::new([21, 11], Channels::Grey, vec![0u8; 231])).unwrap();
        json!({ "file_path": name, "transform_matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, z], [0, 0, 0, 1]] })
    });
    let capture =
        json!({ "w": 21, "h": 11, "fl_x": 40, "fl_y": 40, "cx": 10.5, "cy": 5.5, "frames": frames });
    fs::write(path("capture/transforms.json"), capture.to_string()).unwrap();
    folder
}

/// What the command printed and what it warned of, after a check of its status.
#[track_caller]
pub fn any3d(folder: &TempDir, arguments: &str, status: i32) -> [String; 2] {
    let mut command = Command::new(env!("CARGO_BIN_EXE_any3d"));
    let output =
        command.current_dir(folder).args(arguments.split(' ')).env("ANY3D_DEVICE", "cpu").output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{arguments}: {output:?}");
    [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
}

pub fn info(folder: &TempDir, name: &str) -> Value {
    serde_json::from_str(&any3d(folder, &format!("info {name} --json"), 0)[0]).unwrap()
}

fn json_file(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn middle_depth(path: impl AsRef<Path>) -> u16 {
    let ImageSamples::U16(steps) = read_image(path).unwrap().samples else { panic!("not 16 bits") };
    steps[steps.len() / 2]
}

#[test]
fn convert_warns_of_losses_and_info_describes_the_result() {
    let folder = folder();
    assert_eq!(any3d(&folder, "convert ball.ply b.compressed.ply", 0)[1], "");
    fs::rename(folder.path().join("b.compressed.ply"), folder.path().join("b.ply")).unwrap();
    let facts = info(&folder, "b.ply");
    assert_eq!(
        [&facts["format"], &facts["kind"], &facts["count"]],
        [&json!("compressed.ply"), &json!("surfels"), &json!(4000)]
    );
    assert!((facts["bounds"][0][2].as_f64().unwrap() + 1.0).abs() < 1e-3);
    assert!(any3d(&folder, "convert b.ply b.spz", 0)[1].starts_with("warning: b.spz: the kind `surfels`"));
    assert!(any3d(&folder, "info b.spz", 0)[0].contains("count           4000\n"));
}

#[test]
fn info_describes_scenes_and_fields() {
    let folder = folder();
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../any3d-formats/tests/fixtures");
    fs::create_dir(folder.path().join("levels")).unwrap();
    let copy =
        |from: &str, name: &str| fs::copy(fixtures.join(from).join(name), folder.path().join(name)).unwrap();
    let facts = |from, name, keys: &str| {
        copy(from, name);
        let facts = info(&folder, name);
        Value::from_iter(keys.split(' ').map(|key| facts[key].clone()))
    };
    assert_eq!(
        facts("samples", "scene.gltf", "content instances vertices faces lights"),
        json!(["scene", 3, 6, 1, 1])
    );
    copy("fields", "levels/levels_0.vti");
    copy("fields", "levels/levels_1.vti");
    assert_eq!(facts("fields", "levels.vthb", "content levels cells"), json!(["amr", 2, 32]));
    assert_eq!(facts("fields", "ball.nvdb", "content"), json!(["sparse"]));
    let keys = "content vertices cells bounds value_range";
    let mesh = facts("fields", "ascii.vtu", keys);
    assert!(mesh[0] == "unstructured" && mesh == facts("fields", "binary_51.vtk", keys), "{mesh}");
}

#[test]
fn info_describes_volumes_and_captures() {
    let folder = folder();
    let volume = info(&folder, "dot.nrrd");
    assert_eq!(volume["bounds"], json!([[0.0, 0.0, 0.0], [1.0, 0.0, 4.0]]));
    assert_eq!(volume["value_range"], json!([3.0, 9.0]));
    let capture = info(&folder, "capture");
    assert_eq!([&capture["views"], &capture["sizes"]], [&json!(2), &json!([[21, 11]])]);
    assert_eq!(info(&folder, "capture/transforms.json"), capture);
}

#[test]
fn render_draws_on_any_background() {
    let folder = folder();
    for (background, corner) in
        [("#0080ff", [0, 128, 255, 255]), ("0,1,0", [0, 255, 0, 255]), ("transparent", [0; 4])]
    {
        any3d(&folder, &format!("render ball.ply -o v.png --size 61x41 --background {background}"), 0);
        let pixels = read_image(folder.path().join("v.png")).unwrap().to_rgba8();
        assert_eq!([pixels[0], pixels[61 * 41 / 2]], [corner, [255, 0, 0, 255]]);
    }
    let [_, warning] = any3d(&folder, "render ball.ply -o v.png --size 9 --eye 0,0,-5 --target 0,0,-9", 0);
    assert!(warning.contains("nothing of ball.ply is in view"));
}

#[test]
fn an_orbit_has_numbered_depths_with_their_cameras() {
    let folder = folder();
    let orbit = "render ball.ply -o v.png --size 61x41 --eye 0,0,-3 --target 0,0,0 --orbit 4 --depth";
    assert!(
        any3d(&folder, &format!("{orbit} d.png"), 0)[0].starts_with("v_0000.png to v_0003.png: 4 frames")
    );
    assert!(middle_depth(folder.path().join("d_0003.png")).abs_diff(2000) <= 5);
    let camera = json_file(folder.path().join("d_0001.json"));
    assert_eq!([&camera["depth_scale"], &camera["cx"]], [&json!(1000.0), &json!(30.5)]);
    assert!((camera["world_to_camera"][2][0].as_f64().unwrap() + 1.0).abs() < 1e-9);

    assert!(
        any3d(&folder, &format!("{orbit} d.png --depth-scale 50000"), 0)[1].contains("lower `--depth-scale`")
    );
    assert_eq!(middle_depth(folder.path().join("d_0003.png")), 0);

    any3d(&folder, &format!("{orbit} d.npy"), 0);
    // The header gets a third axis in place of two of its spaces, so that it reads as a volume.
    let mut bytes = fs::read(folder.path().join("d_0002.npy")).unwrap();
    let at = bytes.windows(13).position(|text| text == b"(41, 61), }  ").unwrap();
    bytes[at..at + 13].copy_from_slice(b"(41, 61, 1) }");
    fs::write(folder.path().join("volume.npy"), bytes).unwrap();
    let Values::F32(depths) = read_volume(folder.path().join("volume.npy")).unwrap().values else { panic!() };
    assert!(depths[0] == 0.0 && (depths[61 * 41 / 2] - 2.0).abs() < 5e-3);
}

#[test]
fn render_takes_the_cameras_of_a_capture() {
    let folder = folder();
    any3d(&folder, "render ball.ply -o v.png --cameras capture --depth d.png", 0);
    assert_eq!(read_image(folder.path().join("v_0001.png")).unwrap().size, [21, 11]);
    for (name, millimetres) in [("d_0000.png", 2000), ("d_0001.png", 4000)] {
        assert!(middle_depth(folder.path().join(name)).abs_diff(millimetres) <= 20);
    }
}

#[test]
fn failures_are_explained_and_write_nothing() {
    let folder = folder();
    fs::write(folder.path().join("cut.ply"), &fs::read(folder.path().join("ball.ply")).unwrap()[..999])
        .unwrap();
    fs::write(folder.path().join("notes.doc"), "").unwrap();
    for (arguments, status, words) in [
        ("convert cut.ply a.spz", 1, "cut.ply: the file is truncated"),
        ("convert ball.ply a.sog", 1, "a.sog: SOG is only read"),
        ("convert dot.nrrd a.ply", 1, "dot.nrrd: this holds a volume"),
        ("info absent.spz", 1, "absent.spz: No such file"),
        ("info notes.doc", 1, "notes.doc: the name is not that of splats"),
        ("render ball.ply -o v.tif", 1, "v.tif: the name does not end in .png"),
        ("render ball.ply -o v.exr", 1, "v.exr: splats are drawn to .png or .jpg"),
        ("render ball.ply dot.nrrd -o v.png", 1, "ball.ply: this holds splats, which are drawn alone"),
        ("render ball.ply -o absent/v.png --size 9", 1, "absent/v.png"),
        ("render ball.ply -o v.png --depth d.exr", 1, "d.exr"),
        ("render ball.ply -o v.png --depth v.png", 1, "the same file"),
        ("render ball.ply -o v.png --eye 1,1,1 --target 1,1,1", 1, "`eye` and `target`"),
        ("render ball.ply -o v.png --up 0,0,0", 1, "`up`"),
        ("render ball.ply -o v.png --size 0x9", 2, "from 1 to 16384"),
        ("render ball.ply -o v.png --fov 180", 2, "give an angle"),
        ("render ball.ply -o v.png --background 255,0,0", 2, "from 0 to 1"),
        ("render ball.ply -o v.png --cameras capture --orbit 3", 2, "cannot be used with"),
    ] {
        let [_, message] = any3d(&folder, arguments, status);
        assert!(message.contains(words), "{arguments}: {message}");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 5, "{arguments}");
    }
}
