//! Empty clouds, bad options and files that cannot be read or written.

use std::fs;

use crate::folder::{Folder, numbered, potato};

const FOR_CLOUDS: [&str; 7] = [
    "downsample",
    "downsample --farthest 9",
    "filter",
    "filter --radius --smooth --statistical",
    "normals",
    "cluster --color",
    "plane",
];

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("in.ply", &numbered(potato(100)));
    folder.write("empty.ply", &numbered([]));
    folder
}

#[test]
fn an_empty_cloud_gives_an_empty_one_and_no_pose() {
    let folder = folder();
    for command in FOR_CLOUDS.iter().chain(&["sample"]) {
        folder.report(&format!("{command} -o out.ply empty.ply"));
        assert!(folder.read("out.ply").is_empty());
        fs::remove_file(folder.path("out.ply")).unwrap();
    }
    for clouds in ["empty.ply in.ply", "in.ply empty.ply"] {
        folder.assert_fails(
            &format!("register {clouds} -o out.ply"),
            1,
            "empty.ply: there are 0 finite points",
        );
    }
}

#[test]
fn clouds_with_no_extent_give_readable_results() {
    let folder = Folder::new();
    for points in [vec![[1.0; 3]], vec![[1.0; 3]; 50], vec![[f64::NAN; 3]; 5]] {
        folder.write("in.ply", &numbered(points.clone()));
        for command in FOR_CLOUDS {
            folder.report(&format!("{command} -o out.ply in.ply"));
            assert!(folder.read("out.ply").len() <= points.len());
        }
        assert!(folder.report("plane in.ply")["plane"].is_null());
        folder.assert_fails("register in.ply in.ply -o out.ply", 1, "pose");
    }
}

#[test]
fn bad_options_are_named() {
    let folder = folder();
    for (command, status, words) in [
        ("register in.ply --distance -1", 2, "--distance"),
        ("register in.ply --method best", 2, "point-to-plane"),
        ("register in.ply --method colored", 1, "in.ply: there are no colours"),
        ("register in.ply --initial 1,2,3", 2, "there are 3 numbers"),
        ("register in.ply --initial 0,0,0,0,0,0,0,0,0,0,0,0", 2, "no inverse"),
        ("register in.ply --initial 1,0,0,0,0,1,0,0,0,0,1,0,5,0,0,1", 2, "0, 0, 0, 1"),
        ("register in.ply --initial missing.txt", 2, "missing.txt"),
        ("register in.ply --initial empty.ply", 2, "4x4 matrix"),
        ("register in.ply --save-transform out.ply", 1, "the same file"),
        ("downsample --voxel 0", 2, "--voxel"),
        ("downsample --voxel 1e-30", 1, "voxels along a side"),
        ("downsample --every 0", 2, "--every"),
        ("downsample --voxel 1 --farthest 5", 2, "cannot be used with"),
        ("filter --min 1 --max 0,2,2", 1, "`--min` is above `--max` in x"),
        ("filter --min nan", 2, "--min"),
        ("filter --min-neighbors 3", 2, "--radius"),
        ("normals --neighbors 2", 2, "--neighbors"),
        ("normals --along 0,0,0", 2, "no direction"),
        ("cluster --radius nan", 2, "--radius"),
        ("plane --iterations 99999999999", 1, "the limit is"),
        ("plane --rest out.ply", 1, "the same file"),
        ("sample", 1, "in.ply: there are no faces"),
        ("normals --device abacus", 1, "abacus"),
    ] {
        folder.assert_fails(&format!("{command} -o out.ply in.ply"), status, words);
    }
}

#[test]
fn files_that_cannot_be_read_or_written_are_named_and_nothing_is_lost() {
    let folder = folder();
    fs::write(folder.path("cut.ply"), &fs::read(folder.path("in.ply")).unwrap()[..900]).unwrap();
    fs::create_dir(folder.path("folder.ply")).unwrap();
    for command in ["register in.ply", "downsample", "filter", "normals", "cluster", "plane", "sample"] {
        for input in ["missing.ply", "cut.ply"] {
            folder.assert_fails(&format!("{command} {input} -o empty.ply"), 1, input);
        }
        for output in ["nowhere/out.ply", "folder.ply", "out.png"] {
            folder.assert_fails(&format!("{command} in.ply -o {output}"), 1, output);
        }
    }
    folder.assert_fails("plane in.ply -o out.ply --rest out.las --ascii", 1, "out.las");
    folder.assert_fails("register in.ply in.ply -o out.ply --save-transform nowhere/pose.txt", 1, "nowhere");
}
