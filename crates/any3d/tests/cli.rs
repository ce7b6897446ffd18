//! The `any3d` command, run as a user runs it.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// A folder with `dot.raw`, 3 x 3 x 3 bytes of which the middle one is 200, and the same as `dot.nrrd`.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let dot: Vec<u8> = (0..27).map(|index| if index == 13 { 200 } else { 0 }).collect();
    let header = "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 3 3 3\nspacings: 1 2 4\nencoding: raw\n\n";
    fs::write(folder.path().join("dot.nrrd"), [header.as_bytes(), &dot].concat()).unwrap();
    fs::write(folder.path().join("dot.raw"), dot).unwrap();
    folder
}

/// Runs the command with every GPU hidden.
fn any3d(folder: &Path, arguments: &str, variables: &[(&str, &str)]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_any3d"));
    command.current_dir(folder).args(arguments.split(' ')).env_remove("ANY3D_DEVICE");
    command
        .env("CUDA_VISIBLE_DEVICES", "-1")
        .env("HIP_VISIBLE_DEVICES", "-1")
        .envs(variables.iter().copied());
    command.output().unwrap()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8(bytes.to_vec()).unwrap()
}

/// The lines of an OBJ file that start with `key`, as numbers.
fn obj_rows(path: &Path, key: &str) -> Vec<Vec<f32>> {
    let numbers = |line: &str| {
        Some(line.strip_prefix(key)?.split_whitespace().map(|word| word.parse().unwrap()).collect())
    };
    fs::read_to_string(path).unwrap().lines().filter_map(numbers).collect()
}

/// Checks that the command fails with these words, and leaves the folder as it was.
fn assert_fails(folder: &Path, output: impl FnOnce() -> Output, status: i32, words: &[&str]) {
    let listing = || {
        let mut files: Vec<_> = fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap())
            .map(|entry| (entry.path(), entry.metadata().unwrap().len()))
            .collect();
        files.sort();
        files
    };
    let before = listing();
    let output = output();
    let message = text(&output.stderr);
    assert!(
        output.status.code() == Some(status) && words.iter().all(|word| message.contains(word)),
        "{message}"
    );
    assert_eq!(listing(), before, "{message}");
}

#[test]
fn a_mesh_lies_where_the_file_says() {
    let folder = folder();
    let output = any3d(folder.path(), "mesh dot.nrrd --level 150 --normals -o dot.obj --device cpu", &[]);
    assert!(
        text(&output.stdout).starts_with("dot.obj: 6 vertices and 8 triangles, meshed on cpu ("),
        "{output:?}"
    );
    let vertices = [
        [1.0, 2.0, 3.0],
        [1.0, 1.5, 4.0],
        [0.75, 2.0, 4.0],
        [1.25, 2.0, 4.0],
        [1.0, 2.5, 4.0],
        [1.0, 2.0, 5.0],
    ];
    assert_eq!(obj_rows(&folder.path().join("dot.obj"), "v "), vertices);
    assert_eq!(obj_rows(&folder.path().join("dot.obj"), "vn ")[0], [0.0, 0.0, -1.0]);
}

#[test]
fn a_raw_volume_takes_its_layout_and_place_from_flags() {
    let folder = folder();
    let flags = "--size 3x3x3 --type u8 --spacing 2 --origin -10,0,0.5";
    assert!(
        any3d(folder.path(), &format!("mesh dot.raw {flags} --level 100 -o dot.obj"), &[]).status.success()
    );
    assert_eq!(obj_rows(&folder.path().join("dot.obj"), "v ")[0], [-8.0, 2.0, 1.5]);
}

#[test]
fn each_format_is_written_and_closing_below_adds_the_box() {
    let folder = folder();
    for (name, start) in [("a.ply", "ply\n"), ("a.GLB", "glTF"), ("a.stl", "")] {
        let output = any3d(
            folder.path(),
            &format!("mesh dot.nrrd --level 100 --inside below --closed -o {name}"),
            &[],
        );
        assert!(text(&output.stdout).contains("60 vertices and 112 triangles"), "{output:?}");
        assert!(fs::read(folder.path().join(name)).unwrap().starts_with(start.as_bytes()));
    }
    assert_eq!(fs::metadata(folder.path().join("a.stl")).unwrap().len(), 84 + 112 * 50);
}

#[test]
fn no_surface_is_an_empty_mesh_and_a_hint() {
    let folder = folder();
    let output = any3d(folder.path(), "mesh dot.nrrd --level -5 -o none.ply", &[]);
    assert!(output.status.success() && text(&output.stderr).contains("values from 0 to 200"), "{output:?}");
    assert!(text(&fs::read(folder.path().join("none.ply")).unwrap()).contains("element face 0\n"));
}

#[test]
fn a_gpu_that_is_not_there_is_an_error_and_no_fallback() {
    let folder = folder();
    for (device, vendor) in [("cuda", "NVIDIA"), ("hip", "AMD"), ("cuda:7", "NVIDIA")] {
        let words = [&format!("cannot use {}", device.trim_end_matches(":7"))[..], vendor];
        let run = |flags: &str, variables| {
            any3d(folder.path(), &format!("mesh dot.nrrd --level 1 -o a.ply{flags}"), variables)
        };
        assert_fails(folder.path(), || run(&format!(" --device {device}"), &[]), 1, &words);
        let variables = [("ANY3D_DEVICE", device)];
        assert_fails(
            folder.path(),
            || any3d(folder.path(), "mesh dot.nrrd --level 1 -o a.ply", &variables),
            1,
            &words,
        );
    }
    let variables = [("ANY3D_DEVICE", "gpu")];
    assert_fails(
        folder.path(),
        || any3d(folder.path(), "mesh dot.nrrd --level 1 -o a.ply", &variables),
        1,
        &["ANY3D_DEVICE=gpu"],
    );
    assert!(
        any3d(folder.path(), "mesh dot.nrrd --level 1 -o a.ply --device cpu", &variables).status.success()
    );
}

#[test]
fn bad_input_is_named_and_an_older_output_survives() {
    let folder = folder();
    let nrrd = fs::read(folder.path().join("dot.nrrd")).unwrap();
    fs::write(folder.path().join("cut.nrrd"), &nrrd[..nrrd.len() - 1]).unwrap();
    fs::write(folder.path().join("wrong.nii"), &nrrd).unwrap();
    fs::write(folder.path().join("a.ply"), "an older mesh").unwrap();
    let cases: [(&str, i32, &[&str]); 9] = [
        ("cut.nrrd --level 1 -o a.ply", 1, &["cut.nrrd"]),
        ("wrong.nii --level 1 -o a.ply", 1, &["wrong.nii", "NRRD"]),
        ("absent.npy --level 1 -o a.ply", 1, &["absent.npy"]),
        ("dot.raw --level 1 -o a.ply", 1, &["dot.raw", "--size"]),
        ("dot.raw --size 3,3,4 --type u8 --level 1 -o a.ply", 1, &["27", "36"]),
        ("dot.nrrd --level 1 -o a.fbx", 1, &["a.fbx", ".ply"]),
        ("dot.nrrd --level 1 -o absent/a.ply", 1, &["absent/a.ply"]),
        ("dot.nrrd --level nan -o a.ply", 2, &["--level"]),
        ("dot.nrrd --level 1 --spacing 1,0,1 -o a.ply", 2, &["--spacing"]),
    ];
    for (arguments, status, words) in cases {
        assert_fails(
            folder.path(),
            || any3d(folder.path(), &format!("mesh {arguments}"), &[]),
            status,
            words,
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_volume_too_large_for_the_device_is_an_error() {
    let folder = folder();
    // A checkerboard of 16 MiB, whose mesh takes 1.3 GiB.
    let values: Vec<u8> =
        (0..1_u32 << 24).map(|index| ((index ^ index >> 8 ^ index >> 16) & 1) as u8).collect();
    fs::write(folder.path().join("large.raw"), values).unwrap();
    let script =
        "ulimit -v 500000; exec \"$0\" mesh large.raw --size 256 --type u8 --level 0.5 -o a.ply --device cpu";
    let mut command = Command::new("sh");
    command.current_dir(folder.path()).env("RAYON_NUM_THREADS", "2").args([
        "-c",
        script,
        env!("CARGO_BIN_EXE_any3d"),
    ]);
    assert_fails(folder.path(), || command.output().unwrap(), 1, &["cpu is out of memory", "MiB"]);
}

#[test]
fn selftest_reports_each_check_and_admits_that_it_saw_no_gpu() {
    let output = any3d(Path::new("."), "selftest --device cpu", &[]);
    let plain = text(&output.stdout);
    assert!(output.status.success() && plain.contains("no GPU was tested"), "{plain}");
    assert!(plain.starts_with(concat!("any3d ", env!("CARGO_PKG_VERSION"))), "{plain}");
    let output = any3d(Path::new("."), "selftest --device cpu --json", &[]);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(report["passed"] == true && report["device"]["id"] == "cpu", "{report}");
    for (index, check) in any3d::selftest::CHECKS.iter().enumerate() {
        assert!(report["checks"][index]["name"] == check.name && plain.contains(check.name), "{report}");
    }
}

#[test]
fn bench_meshes_the_fields_that_the_manual_lists() {
    let output = any3d(Path::new("."), "bench --device cpu --repeats 1 --json", &[]);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let workloads = report["workloads"].as_array().unwrap();
    assert_eq!((workloads.len(), &workloads[5]["keys"]), (6, &Value::from(1 << 24)));
    for (workload, triangles) in workloads.iter().zip([350_652.0, 1_408_284.0, 4_983_448.0, 20_200_732.0]) {
        // The fields come from the system's sine, whose last bit varies.
        assert!((workload["triangles"].as_f64().unwrap() / triangles - 1.0).abs() < 1e-4, "{workload}");
        assert!(workload["call_ms"].is_f64(), "{workload}");
    }
}

#[test]
fn devices_lists_the_cpu_and_explains_each_vendor() {
    let output = any3d(Path::new("."), "devices --json", &[]);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        report["devices"].as_array().unwrap().iter().map(|device| &device["id"]).collect::<Vec<_>>(),
        ["cpu"]
    );
    let plain = text(&any3d(Path::new("."), "devices", &[]).stdout);
    for (index, backend) in ["cuda", "hip"].into_iter().enumerate() {
        let problem = &report["unavailable"][index];
        assert_eq!(problem["backend"], backend);
        assert!(
            ["cause", "cure"].iter().all(|key| problem[key]
                .as_str()
                .is_some_and(|words| words.len() > 10 && plain.contains(words)))
        );
    }
}
