//! `any3d demo`: its files hold what it says, and it replaces no others.

use std::fs;
use std::process::Command;

use any3d::cloud::Transform;
use any3d::formats::{self, read_capture, read_geometry, read_image, read_splats, read_volume};
use any3d::geometry::{read_cloud, read_mesh};
use any3d::ray::Bvh;
use any3d::surface::MarchingCubes;
use any3d::training::{Options, Training};
use any3d::view::SplatScene;
use any3d::{Device, mesh_volume};

use crate::folder::{Folder, assert_near};

/// What it wrote to stdout and to stderr, after a check of its status.
#[track_caller]
fn demo(folder: &Folder, output: &str, status: i32) -> [String; 2] {
    let mut command = Command::new(env!("CARGO_BIN_EXE_any3d"));
    command.current_dir(folder.path("")).args(["demo", "--size", "small", "--device", "cpu", "-o", output]);
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{output:?}");
    [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
}

fn number_before(text: &str, words: &str) -> f64 {
    text[..text.find(words).unwrap()].split_whitespace().last().unwrap().parse().unwrap()
}

fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1]).hypot(a[2] - b[2])
}

fn check_scans(device: &Device, folder: &Folder, report: &str) {
    let cloud = |name: &str| read_cloud(device, folder.path(&format!("it's here/{name}.ply"))).unwrap();
    let mesh = read_mesh(device, folder.path("it's here/mesh.ply")).unwrap();
    let bvh = Bvh::new(device, mesh.vertices().offsets().view(), mesh.faces().view()).unwrap();
    let mean_distance = |name| {
        let points = cloud(name).transformed(&Transform::shift([3.0, 0.0, 0.0])).unwrap();
        let found = bvh.closest_points(points.offsets().view(), f32::INFINITY).unwrap().distances;
        found.download().unwrap().iter().sum::<f32>() / points.len() as f32
    };
    // Noise of 0.003 along the rays gives a mean of 0.0024, and less across a slanting surface.
    for name in ["scan-1", "scan-2-aligned"] {
        assert!((0.001..0.0024).contains(&mean_distance(name)), "{name}: {}", mean_distance(name));
    }
    assert!(mean_distance("scan-2") > 0.1);

    let text = fs::read_to_string(folder.path("it's here/scan-2-true-pose.txt")).unwrap();
    let numbers = Vec::from_iter(text.split_whitespace().map(|word| word.parse::<f64>().unwrap()));
    let truth = Transform::from_matrix(numbers.as_chunks().0.try_into().unwrap()).unwrap();
    let [lost, aligned] = ["scan-2", "scan-2-aligned"].map(|name| cloud(name).download().unwrap());
    let errors = lost.into_iter().zip(aligned).map(|(lost, found)| distance(truth.apply(lost), found));
    let error = errors.fold(0.0, f64::max);
    assert!(error < 0.003 && number_before(report, " degrees") < 0.15, "{report}");
    assert_near(number_before(report, " units"), error, 1e-4);
}

fn check_splats(device: &Device, folder: &Folder, report: &str) {
    let capture = read_capture(folder.path("it's here/views")).unwrap();
    let splats = read_splats(folder.path("it's here/splats.ply")).unwrap();
    let scene = SplatScene::upload(device, &splats).unwrap();
    let psnr = |view: &formats::View| {
        let photo = read_image(folder.path(&format!("it's here/views/{}", view.name))).unwrap().to_rgba8();
        let error = |(pixel, color): (&[u8; 4], [f32; 3])| {
            let on_black = |part: usize| f32::from(pixel[part]) * f32::from(pixel[3]) / 65025.0;
            (0..3).map(|part| f64::from(color[part].min(1.0) - on_black(part)).powi(2)).sum::<f64>()
        };
        let errors = photo.iter().zip(scene.render(&view.camera).unwrap().colors).map(error);
        -10.0 * (errors.sum::<f64>() / (3 * photo.len()) as f64).log10()
    };
    let scores = Vec::from_iter(capture.views.iter().filter(|view| view.is_held_out == Some(true)).map(psnr));
    let mean = scores.iter().sum::<f64>() / scores.len() as f64;
    assert_eq!(scores.len() as f64, number_before(report, " held-out"));
    let untrained = Training::start(device, &capture, Options::default()).unwrap().score().unwrap().unwrap();
    assert!(mean > untrained.psnr + 5.0, "{untrained:?}: {report}");
    assert_near(number_before(report, " dB"), mean, 0.05);
}

#[test]
fn the_results_agree_with_the_truth() {
    let (folder, device) = (Folder::new(), Device::open("cpu").unwrap());
    let [report, warnings] = demo(&folder, "it's here", 0);
    assert!(report.starts_with("device: cpu") && warnings.is_empty(), "{report}{warnings}");
    assert!(report.lines().last().unwrap().starts_with(r"any3d view 'it'\''s here/mesh.ply' "), "{report}");

    let volume = read_volume(folder.path("it's here/volume.nrrd")).unwrap();
    let again = mesh_volume(&device, &volume, MarchingCubes::at(32767.5)).unwrap();
    let mesh = read_geometry(folder.path("it's here/mesh.ply")).unwrap();
    assert!(mesh.faces == again.faces && *mesh.positions.to_f32() == again.vertices);
    assert_eq!(number_before(&report, " triangles"), mesh.faces.len() as f64);
    check_scans(&device, &folder, &report);
    check_splats(&device, &folder, &report);

    let pixels = read_image(folder.path("it's here/demo.jpg")).unwrap().to_rgba8();
    for part in 0..3 {
        let is_vivid = |pixel: &&[u8; 4]| (1..3).all(|other| pixel[part] / 4 * 3 > pixel[(part + other) % 3]);
        assert!(pixels.iter().filter(|pixel| pixel[part] > 128).filter(is_vivid).count() > 100, "{part}");
    }

    // The last file to be checked is changed. The others are the demo's own, and pass.
    folder.write("it's here/views/017.png", "retouched");
    let [_, error] = demo(&folder, "it's here", 1);
    assert!(error.contains("017.png: the demo did not make this"), "{error}");
    assert_eq!(fs::read(folder.path("it's here/views/017.png")).unwrap(), b"retouched");
}

#[test]
fn files_of_others_stay() {
    let folder = Folder::new();
    folder.write("splats.ply", "mine");
    let count = || fs::read_dir(folder.path("")).unwrap().count();
    let before = count();
    assert!(demo(&folder, ".", 1)[1].contains("splats.ply: the demo did not make this"));
    assert!(demo(&folder, "splats.ply", 1)[1].contains("splats.ply"));
    assert_eq!((count(), fs::read(folder.path("splats.ply")).unwrap()), (before, b"mine".to_vec()));
}
