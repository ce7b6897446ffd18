//! Files that once made a reader panic, or take far too much time or memory.

use std::fs;

use any3d_formats::*;

use super::{patched, png_of_size};
use crate::support::*;

fn with_files<T>(files: &[(&str, &[u8])], read: impl FnOnce(std::path::PathBuf) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    read(folder.path().join(files[0].0))
}

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3\n";

#[test]
fn deeply_nested_elements_are_passed_once() {
    let (open, close) = ("<material>".repeat(200_000), "</material>".repeat(200_000));
    let file = format!("<robot>{open}<link name='inner'/>{close}<link name='outer'/></robot>");
    let robot = with_files(&[("a.urdf", file.as_bytes())], read_urdf).unwrap();
    assert_eq!(Vec::from_iter(robot.links.iter().map(|link| &link.name)), ["outer"]);
}

#[test]
fn a_library_that_is_named_many_times_is_read_once() {
    let obj = format!("mtllib {}\n{TRIANGLE}", "a.mtl ".repeat(5000));
    let mtl = format!("newmtl {}\n{}newmtl a\nKd 1 0 0\n", "b".repeat(1 << 20), "d 1\n".repeat(100_000));
    let scene = with_files(&[("a.obj", obj.as_bytes()), ("a.mtl", mtl.as_bytes())], read_scene).unwrap();
    assert_eq!(scene.materials[0].color.factor, [1.0, 0.0, 0.0]);
}

#[test]
fn a_path_of_many_parts_is_tried_by_its_last_ones() {
    let name = format!("\"{}/photo.png\", \"mask", "/none".repeat(200_000));
    let file = edited("samples/transforms.json", "\"./photo.png\", \"mask", &name);
    let files = [("transforms.json", &file[..]), ("photo.png", &fixture("samples/photo.png"))];
    assert_eq!(with_files(&files, read_capture).unwrap().views.len(), 2);
}

#[test]
fn textures_share_one_limit() {
    // Either alone is within it. The first turns out to be cut short.
    let (obj, png) = (format!("mtllib a.mtl\n{TRIANGLE}"), png_of_size(16_000));
    let mtl = b"newmtl a\nmap_Kd a.png\nmap_Ks b.png\n";
    let files = [("a.obj", obj.as_bytes()), ("a.mtl", mtl), ("a.png", &png), ("b.png", &png)];
    let scene = with_files(&files, read_scene).unwrap();
    assert!(scene.warnings[1].contains("the textures would take"), "{:?}", scene.warnings);
}

#[test]
fn a_panic_of_the_laz_decoder_becomes_an_error() {
    let mut bytes = patched(fixture("geometry/v14_f8.laz"), 953, &[0xff; 4]);
    (bytes[1047], bytes[1049]) = (0, 0);
    let read = with_files(&[("a.laz", &bytes)], read_geometry);
    assert_error(read, ErrorKind::Invalid, "the compressed data is damaged");
}
