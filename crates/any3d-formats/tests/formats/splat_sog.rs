//! SOG scenes of one splat, made of PNG images.

use std::f32::consts::{E, FRAC_1_SQRT_2};
use std::fs;
use std::io::Write;

use any3d_formats::{Channels, ErrorKind, Image, Result, SplatCloud, SplatKind, read_splats, write_png};
use flate2::write::DeflateEncoder;
use serde_json::{Value, json};

use crate::splat_support::*;
use crate::support::assert_error;

type Files = Vec<(&'static str, Vec<u8>)>;

fn png(size: [u32; 2], last_pixels: &[[u8; 4]]) -> Vec<u8> {
    let mut pixels = vec![[0; 4]; (size[0] * size[1]) as usize - last_pixels.len()];
    pixels.extend(last_pixels);
    let file = tempfile::Builder::new().suffix(".png").tempfile().unwrap();
    write_png(file.path(), &Image::new(size, Channels::Rgba, pixels.concat())).unwrap();
    fs::read(file.path()).unwrap()
}

/// In both versions a byte stands for a hundredth of itself.
fn meta(version: u32) -> Value {
    let mut meta = json!({
        "means": { "shape": [1, 3], "mins": [-1, 0, 0], "maxs": [1, 1, 65535.0 / 258.0], "files": ["l", "u"] },
        "quats": { "files": ["q"] },
        "scales": { "mins": [0, 0, 0], "maxs": [2.55, 2.55, 2.55], "files": ["s"] },
        "sh0": { "mins": [0, 0, 0, 0], "maxs": [2.55, 2.55, 2.55, 2.55], "files": ["c"] },
        "shN": { "mins": 0, "maxs": 2.55, "files": ["palette", "labels"] },
    });
    if version > 1 {
        (meta["version"], meta["count"], meta["antialias"]) = (version.into(), 1.into(), true.into());
        for part in ["scales", "sh0", "shN"] {
            let codebook = Value::from_iter((0..256).map(|byte| byte as f32 / 100.0));
            meta[part] = json!({ "codebook": codebook, "files": meta[part]["files"] });
        }
    }
    meta
}

fn files(meta: &Value) -> Files {
    let pixel = |pixel| png([1, 1], &[pixel]);
    vec![
        ("meta.json", meta.to_string().into_bytes()),
        ("l", pixel([0, 0, 2, 255])),
        ("u", pixel([0, 0, 1, 255])),
        ("q", pixel([255, 128, 128, 254])),
        ("s", pixel([10, 20, 30, 255])),
        ("c", pixel([40, 50, 60, 51])),
        ("palette", png([192, 2], &[[1, 2, 3, 255], [4, 5, 6, 255], [7, 8, 9, 255]])),
        ("labels", pixel([127, 0, 0, 255])),
    ]
}

fn read_folder(files: &Files, name: &str) -> Result<SplatCloud> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    read_splats(folder.path().join(name))
}

/// An archive in which the metadata is deflated and the images are stored.
fn zip(files: &Files, prefix: &str) -> Vec<u8> {
    let (mut archive, mut directory) = (Vec::new(), Vec::new());
    for (name, bytes) in files {
        let mut deflated = DeflateEncoder::new(Vec::new(), flate2::Compression::fast());
        deflated.write_all(bytes).unwrap();
        let (method, stored) =
            if *name == "meta.json" { (8, deflated.finish().unwrap()) } else { (0, bytes.clone()) };
        let (name, mut checksum) = (format!("{prefix}{name}").into_bytes(), flate2::Crc::new());
        checksum.update(bytes);
        let sizes = [checksum.sum(), stored.len() as u32, bytes.len() as u32, name.len() as u32];
        let common =
            [&[20, 0, 0, 0, method, 0, 0, 0, 0, 0], sizes.map(u32::to_le_bytes).as_flattened()].concat();
        let start = (archive.len() as u32).to_le_bytes();
        directory.extend([&b"PK\x01\x02\x14\0"[..], &common, &[0; 10], &start, &name].concat());
        archive.extend([&b"PK\x03\x04"[..], &common, &name, &stored].concat());
    }
    let end =
        [0, files.len() * 0x10001, directory.len(), archive.len()].map(|field| (field as u32).to_le_bytes());
    [&archive[..], &directory, b"PK\x05\x06", end.as_flattened(), &[0, 0]].concat()
}

#[test]
fn both_versions_in_every_container() {
    for (version, alpha, kind) in [(1, opacity(0.51), SplatKind::Gaussians), (2, 0.2, SplatKind::Antialiased)]
    {
        let files = files(&meta(version));
        let cloud = read_folder(&files, "").unwrap();
        assert_near(&cloud.means[0], &[1.0 - E, 0.0, E - 1.0], 1e-5);
        assert_near(&cloud.quats[0], &[FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2, 0.0], 3e-3);
        assert_near(&cloud.log_scales[0], &[0.1, 0.2, 0.3], 1e-6);
        let harmonics = [0.4, 0.5, 0.6, 0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.08, 0.09];
        assert_near(cloud.harmonics.as_flattened(), &harmonics, 1e-6);
        assert_near(&[opacity(cloud.opacity_logits[0])], &[alpha], 1e-6);
        assert_eq!((cloud.degree, cloud.kind), (1, kind));
        assert_eq!(read_folder(&files, "meta.json").unwrap(), cloud);
        for prefix in ["", "scene/"] {
            assert_eq!(read("a.sog", zip(&files, prefix)).unwrap(), cloud);
        }
    }
}

#[test]
fn wrong_metadata_is_explained() {
    for (pointer, value, kind, words) in [
        ("/version", json!(3), ErrorKind::Unsupported, "SOG version 3"),
        ("/count", json!(2), ErrorKind::Invalid, "`l`: the image has 1 pixels for 2 splats"),
        ("/count", json!(u64::MAX), ErrorKind::Limit, "limit of compression"),
        ("/means/mins", json!([0]), ErrorKind::Invalid, "`means.mins[1]` is missing"),
        ("/sh0/codebook", json!(null), ErrorKind::Invalid, "`sh0.codebook` is missing"),
        ("/quats/files/0", json!("../q"), ErrorKind::Invalid, "outside the scene's folder"),
        ("/quats/files/0", json!("absent"), ErrorKind::Io(std::io::ErrorKind::NotFound), "`absent`"),
        ("/quats/files/0", json!("c"), ErrorKind::Invalid, "an alpha of 51"),
        ("/shN/files/0", json!("c"), ErrorKind::Invalid, "fits no degree"),
        ("/shN/files/1", json!("c"), ErrorKind::Invalid, "past the end of the palette"),
    ] {
        let mut meta = meta(2);
        *meta.pointer_mut(pointer).unwrap() = value;
        assert_error(read_folder(&files(&meta), ""), kind, words);
    }
    assert_error(read_folder(&Vec::new(), ""), ErrorKind::UnknownFormat, "no meta.json");
}

#[test]
fn an_image_far_larger_than_the_scene_is_refused() {
    let mut files = files(&meta(2));
    files[2].1 = png([2048, 2048], &[]);
    assert_error(read_folder(&files, ""), ErrorKind::Limit, "2048 x 2048");
}

#[test]
fn damaged_archives_never_panic() {
    assert_damage_is_handled("a.sog", &zip(&files(&meta(1)), ""));
}
