//! Files that other programs wrote.

use std::fs;

use any3d_formats::{ErrorKind, SplatFormat, read_splats};

use crate::splat_support::*;
use crate::support::{assert_error, shared_data};

#[test]
fn four_splats_from_playcanvas_in_five_files() {
    for name in [".splat", "-raw.spz", "-v2.spz", "-v3.spz", "-v4.spz"] {
        let Some(path) = shared_data(&format!("formats/splat/minimal{name}")) else { return };
        let cloud = read_splats(&path).unwrap();
        // Version 2's files were made without the change of axes.
        let z = if ["-raw.spz", "-v2.spz"].contains(&name) { 1.0 } else { -1.0 };
        assert_eq!(cloud.means[0], [-1.0, 0.0, z]);
        assert_eq!((cloud.len(), cloud.degree), (4, 0));
        assert_near(&cloud.log_scales[3].map(f32::exp), &[0.1; 3], 2e-3);
        assert_near(&[opacity(cloud.opacity_logits[3])], &[0.9], 2e-3);
        assert!(axis_error(cloud.quats[3], [1.0, 0.0, 0.0, 0.0]) < 0.02);
        assert_damage_is_handled(name, &fs::read(path).unwrap());
    }
}

#[test]
fn biker_is_the_same_as_spz_and_as_compressed_ply() {
    let Some(folder) = shared_data("splat/trained") else { return };
    let [spz, ply] =
        ["biker.spz", "biker.compressed.ply"].map(|name| read_splats(folder.join(name)).unwrap());
    assert_eq!((spz.len(), ply.len()), (152_746, 152_746));
    assert!(distance(spz.means.as_flattened(), ply.means.as_flattened()) < 1.3e-4);
    assert!(distance(spz.harmonics.as_flattened(), ply.harmonics.as_flattened()) < 0.014);
    for splat in 0..spz.len() {
        assert_near(&spz.log_scales[splat], &ply.log_scales[splat].map(|scale| scale.max(-10.0)), 0.032);
        assert_near(&[opacity(spz.opacity_logits[splat])], &[opacity(ply.opacity_logits[splat])], 1e-6);
        assert!(axis_error(spz.quats[splat], ply.quats[splat]) < 0.01);
    }
}

#[test]
fn playbot() {
    let Some(folder) = shared_data("splat/trained/playbot_sog") else { return };
    assert_eq!(SplatFormat::for_reading(&folder).unwrap(), SplatFormat::Sog);
    let cloud = read_splats(folder).unwrap();
    assert_eq!((cloud.len(), cloud.degree), (125_000, 2));
    assert!((0..cloud.len()).all(|splat| cloud.is_drawable(splat)));
}

#[test]
fn meshes_and_point_clouds_hold_no_splats() {
    for folder in ["formats/assimp", "formats/lox", "cloud/lidar_pair"] {
        let Some(folder) = shared_data(folder) else { return };
        let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "ply")) {
            assert_error(read_splats(path), ErrorKind::Mislabelled, "holds no splats");
        }
    }
}
