//! `any3d::view` against closed forms and real scenes.

use any3d::formats::{Camera, SplatCloud, SplatKind, read_splats, write_splats};
use any3d::view::{Framing, Picture, Viewpoint};

use crate::data::real;
use crate::scenes::*;

const KINDS: [SplatKind; 4] =
    [SplatKind::Gaussians, SplatKind::Antialiased, SplatKind::Surfels, SplatKind::Unscented];

/// A camera at z = -4 with the world's axes and an off-centre principal point.
fn camera() -> Camera {
    let pose = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 4.0]];
    Camera::pinhole(pose, [160, 120], [200.0, 180.0], [76.0, 63.0])
}

/// The x and y of each of its rays at a depth of one.
fn slopes() -> impl Iterator<Item = [f32; 2]> {
    (0..120u8)
        .flat_map(|y| (0..160u8).map(move |x| [(f32::from(x) - 75.5) / 200.0, (f32::from(y) - 62.5) / 180.0]))
}

fn psnr(a: &Picture, b: &Picture) -> f64 {
    let pairs = a.colors.as_flattened().iter().zip(b.colors.as_flattened());
    let squares: f64 = pairs.map(|(a, b)| f64::from(a.min(1.0) - b.min(1.0)).powi(2)).sum();
    -10.0 * (squares / (3 * a.colors.len()) as f64).log10()
}

/// The share of the pixels that are red, and whether any lies on the border.
fn red_extent(picture: &Picture) -> (f64, bool) {
    let [width, height] = picture.size.map(|side| side as usize);
    let red = Vec::from_iter((0..width * height).filter(|&pixel| picture.colors[pixel][0] > 0.5));
    let is_on_border = |pixel: &usize| {
        [0, width - 1].contains(&(pixel % width)) || [0, height - 1].contains(&(pixel / width))
    };
    (red.len() as f64 / (width * height) as f64, red.iter().any(is_on_border))
}

#[test]
fn surfels_on_a_slanted_plane_have_its_exact_depth() {
    let mut plane = SplatCloud::default();
    plane.kind = SplatKind::Surfels;
    for [x, y] in (0..41 * 41).map(|nth| [nth % 41, nth / 41].map(|step| step as f32 / 5.0 - 4.0)) {
        add(&mut plane, [0.8 * x, y, -0.6 * x], [0.6, 0.0, 0.8], 0.15, [1.0; 3]);
    }
    for (depth, [x, _]) in on_cpu(&plane).render_depth(&camera()).unwrap().into_iter().zip(slopes()) {
        let expected = 4.0 * 0.8 / (0.6 * x + 0.8);
        assert!((depth - expected).abs() < 1e-4, "{depth} is not {expected}");
    }
}

#[test]
fn a_sphere_of_any_kind_has_its_color_and_depth() {
    for kind in KINDS {
        let scene = on_cpu(&ball(kind));
        let (picture, depths) = (scene.render(&camera()).unwrap(), scene.render_depth(&camera()).unwrap());
        let mut worst = 0f32;
        for (pixel, [x, y]) in slopes().enumerate() {
            let square = x * x + y * y + 1.0;
            let discriminant = 16.0 - 15.0 * square;
            assert_eq!(depths[pixel] == 0.0, picture.alphas[pixel] < 0.5);
            if discriminant > 0.3 {
                worst = worst.max((depths[pixel] - (4.0 - discriminant.sqrt()) / square).abs());
                assert!(picture.colors[pixel][0] > 0.99 && picture.colors[pixel][1] < 1e-4);
            } else if discriminant < -0.3 {
                assert_eq!(depths[pixel], 0.0);
            }
        }
        println!("{kind}: the depth is within {worst}");
        // The discs are tangents, so they stand a little off the sphere.
        assert!(worst < if kind == SplatKind::Surfels { 0.015 } else { 0.07 }, "{kind}: {worst}");
    }
}

#[test]
fn splats_that_are_not_finite_are_not_seen() {
    for kind in KINDS {
        let (mut cloud, clean) = (ball(kind), on_cpu(&ball(kind)).render(&camera()).unwrap());
        (0..4).for_each(|_| add(&mut cloud, [0.0, 0.0, -2.0], [0.0, 0.0, 1.0], 0.5, [1.0; 3]));
        cloud.harmonics[4000][1] = f32::NAN;
        cloud.means[4001][0] = f32::INFINITY;
        cloud.quats[4002] = [0.0; 4];
        cloud.log_scales[4003][0] = 1e9;
        assert!(on_cpu(&cloud).render(&camera()).unwrap() == clean, "{kind}");
    }
}

#[test]
fn an_empty_cloud_shows_nothing() {
    for kind in KINDS {
        let mut cloud = SplatCloud::default();
        cloud.kind = kind;
        let (scene, camera) = (on_cpu(&cloud), Framing::new([9, 5]).splats(&cloud).camera().unwrap());
        assert_eq!(scene.render(&camera).unwrap().alphas, [0.0; 45]);
        assert_eq!(scene.render_depth(&camera).unwrap(), [0.0; 45]);
    }
}

#[test]
fn an_object_fills_the_picture_whatever_its_size_and_its_floaters() {
    for (radius, size) in [(1e-3, [80, 60]), (1.0, [60, 80]), (1e3, [80, 60])] {
        let (mut cloud, centre) = (SplatCloud::default(), [7.0 * radius, 0.0, -radius]);
        add_sphere(&mut cloud, centre, radius, 4000, [1.0, 0.0, 0.0]);
        add_sphere(&mut cloud, [0.0; 3], 300.0 * radius, 300, [0.0, 0.0, 1.0]);
        let scene = on_cpu(&cloud);
        for elevation in [-90.0, 15.0, 60.0] {
            let mut framing = Framing::new(size);
            framing.elevation = elevation;
            let camera = framing.splats(&cloud).orbited(100.0).camera().unwrap();
            let (share, is_cut) = red_extent(&scene.render(&camera).unwrap());
            assert!(share > 0.25 && !is_cut, "{radius}, {elevation}: {share}");
        }
    }
}

#[test]
fn a_room_is_seen_from_inside() {
    let mut room = SplatCloud::default();
    add_sphere(&mut room, [0.0; 3], 0.5, 3000, [1.0, 0.0, 0.0]);
    add_sphere(&mut room, [0.0; 3], 4.0, 7000, [0.0, 0.0, 1.0]);
    let camera = Framing::new([80, 60]).splats(&room).camera().unwrap();
    let (share, is_cut) = red_extent(&on_cpu(&room).render(&camera).unwrap());
    assert!(share > 0.1 && !is_cut, "{share}");
}

#[test]
fn up_is_up_and_an_orbit_goes_to_the_right() {
    let view = Viewpoint::new([0.0, -4.0, 0.0], [0.0; 3], [0.0, 0.0, 2.0], 90.0, [200, 100]);
    let [x, y] = view.camera().unwrap().project([2.0, 0.0, 4.0]).unwrap();
    assert!((x - 125.0).abs() < 1e-9 && y.abs() < 1e-9, "{x}, {y}");
    assert!((view.orbited(90.0).eye[0] - 4.0).abs() < 1e-9);

    let (mut cloud, mut framing) = (ball(SplatKind::Gaussians), Framing::new([9, 9]));
    assert!(framing.splats(&cloud).eye[1] < -0.3);
    cloud.up = Some([1.0, 0.0, 0.0]);
    let orbited = framing.splats(&cloud).orbited(70.0).eye;
    framing.azimuth = 70.0;
    let turned = framing.splats(&cloud).eye;
    assert!(turned[0] > 0.3 && (0..3).all(|axis| (turned[axis] - orbited[axis]).abs() < 1e-9));
}

/// The least PSNR of four views round `reference`.
fn agreement(reference: &SplatCloud, other: &SplatCloud) -> f64 {
    let (view, scenes) = (Framing::new([640, 480]).splats(reference), [reference, other].map(on_cpu));
    let from = |azimuth| {
        let [a, b] =
            scenes.each_ref().map(|scene| scene.render(&view.orbited(azimuth).camera().unwrap()).unwrap());
        assert!(a.alphas.iter().sum::<f32>() > 0.03 * a.alphas.len() as f32);
        psnr(&a, &b)
    };
    [0.0, 90.0, 180.0, 270.0].map(from).into_iter().fold(f64::INFINITY, f64::min)
}

#[test]
fn biker_looks_the_same_as_spz_and_as_compressed_ply() {
    let Some(folder) = real("splat/trained") else { return };
    let [spz, ply] =
        ["biker.spz", "biker.compressed.ply"].map(|name| read_splats(folder.join(name)).unwrap());
    let psnr = agreement(&ply, &spz);
    println!("biker: {psnr:.1} dB");
    assert!(psnr > 40.0, "{psnr}");
}

#[test]
fn playbot_looks_the_same_in_every_written_format() {
    let Some(path) = real("splat/trained/playbot_sog") else { return };
    let (cloud, folder) = (read_splats(path).unwrap(), tempfile::tempdir().unwrap());
    for (name, least) in [("a.compressed.ply", 50.0), ("a.spz", 45.0), ("a.splat", 30.0)] {
        let path = folder.path().join(name);
        write_splats(&path, &cloud).unwrap();
        let psnr = agreement(&cloud, &read_splats(&path).unwrap());
        println!("{name}: {psnr:.1} dB in {} bytes", path.metadata().unwrap().len());
        assert!(psnr > least, "{name}: {psnr}");
    }
}
