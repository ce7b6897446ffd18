//! What is wrong shows before any training, in an error that names it.

use crate::project::{Project, Shoot};

const RUN: &str = "capture -o out.ply --steps 20 --max-splats 50";

#[test]
fn a_damaged_photo_mask_or_model() {
    let project = Project::ball();
    project.write("capture/masks/02.png.png", project.read("capture/images/02.png"));
    // The first photo is held out, and not needed until the end.
    for name in [
        "images/00.png",
        "images/13.png",
        "masks/02.png.png",
        "sparse/0/cameras.txt",
        "sparse/0/images.txt",
        "sparse/0/points3D.txt",
    ] {
        let (path, whole) = (format!("capture/{name}"), project.read(&format!("capture/{name}")));
        project.write(&path, [&whole[..whole.len() / 2], b" oops"].concat());
        for memory in ["", "--photo-memory 0"] {
            project.assert_refused(&format!("{RUN} {memory}"), &[name.rsplit('/').next().unwrap()]);
        }
        project.write(&path, whole);
    }
    let project = Shoot::default().transforms();
    project.write("capture/transforms.json", &project.read("capture/transforms.json")[..900]);
    project.assert_refused(RUN, &["transforms.json", "truncated"]);
    project.assert_refused("nowhere -o out.ply", &["nowhere"]);
}

#[test]
fn an_output_or_a_checkpoint_that_cannot_be_written() {
    let project = Project::ball();
    project.write("folder.ply/file", "");
    for (paths, parts) in [
        ("-o missing/out.ply", &["missing/out.ply"][..]),
        ("-o folder.ply", &["folder.ply", "not a regular file"]),
        ("-o folder.ply/file/out.ply", &["folder.ply/file/out.ply"]),
        ("-o out.obj", &["out.obj", ".spz"]),
        ("-o out.sog", &["out.sog", "only read"]),
        ("-o out.ply --checkpoint missing/state", &["missing/state"]),
        ("-o out.ply --checkpoint capture", &["capture", "not a regular file"]),
        ("-o out.ply --checkpoint capture/../out.ply", &["two files"]),
    ] {
        project.assert_refused(&format!("capture --steps 20 {paths}"), parts);
    }
}

#[test]
fn options_out_of_their_range() {
    let project = Project::ball();
    for (option, name) in [
        ("--degree 4", "`degree`"),
        ("--max-splats 0", "`max_splats`"),
        ("--downscale 0.5", "`downscale`"),
        ("--downscale nan", "`downscale`"),
        ("--hold-out 1", "`hold_out`"),
        ("--device tpu", "tpu"),
    ] {
        project.assert_refused(&format!("capture -o out.ply --steps 20 {option}"), &[name]);
    }
    for option in
        ["--method nerf", "--strategy best", "--checkpoint-every 0", "--resume --restart", "--background red"]
    {
        let [_, usage] = project.any3d(&format!("train {RUN} {option}"), 2);
        assert!(usage.contains(option.split(' ').next().unwrap()), "{usage}");
    }
}
