//! Undistortion, against lenses whose inverses have closed forms.

use any3d_formats::{Lens, Photo};

use super::*;

const SIZE: [u32; 2] = [160, 120];

/// The scene, as a smooth function of the ray through (x, y, 1).
fn scene(x: f64, y: f64) -> [f64; 2] {
    [128.0 + 100.0 * (5.0 * x.atan()).sin(), 128.0 + 100.0 * (4.0 * y.atan() + x.atan()).cos()]
}

fn ray(camera: &Camera, n: u32) -> [f64; 2] {
    let pixel = [n % camera.size[0], n / camera.size[0]];
    [0, 1].map(|i| (f64::from(pixel[i]) + 0.5 - camera.centre[i]) / camera.focal[i])
}

/// Photographs the scene through a lens. `straighten` maps a pixel's distance from the axis to its ray's.
fn shoot(project: &Project, lens: Lens, focal: f64, straighten: impl Fn(f64) -> f64) -> View {
    let mut view = view(project.path("a.png"), SIZE, focal);
    (view.camera.lens, view.camera.centre) = (lens, [78.0, 61.25]);
    project.png("a.png", SIZE, |column, row| {
        let [x, y] = ray(&view.camera, row * SIZE[0] + column);
        let factor = straighten(x.hypot(y)) / x.hypot(y);
        let [red, green] = scene(x * factor, y * factor).map(|level| level.round() as u8);
        [red, green, 0, 255]
    });
    view
}

#[track_caller]
fn assert_shows_scene(photo: &Photo, tolerance: f64) {
    assert_eq!((photo.camera.lens, &photo.mask), (Lens::Pinhole, &None));
    for (n, pixel) in (0..).zip(&photo.pixels) {
        let [x, y] = ray(&photo.camera, n);
        assert_close(&[pixel[0], pixel[1]].map(f64::from), &scene(x, y), tolerance);
    }
}

fn radial(k1: f64, k4: f64) -> Lens {
    Lens::Distorted { radial: [k1, 0.0, 0.0, k4, 0.0, 0.0], tangential: [0.0; 2], prism: [0.0; 4] }
}

#[test]
fn barrel_and_pincushion_fill_the_widest_frame() {
    let project = Project::new();
    for k in [0.2, -0.2] {
        // d = r / (1 + k r²)
        let view =
            shoot(&project, radial(0.0, k), 120.0, |d| 2.0 * d / (1.0 + (1.0 - 4.0 * k * d * d).sqrt()));
        let photo = view.load(1.0, true).unwrap();
        assert_shows_scene(&photo, 1.2);
        assert_shows_scene(&view.load(3.0, true).unwrap(), 1.5);
        let margin = |n| {
            let [x, y] = ray(&photo.camera, n);
            let [u, v] = view.camera.project([x, y, 1.0]).unwrap();
            u.min(v).min(160.0 - u).min(120.0 - v)
        };
        assert!((0..160 * 120).map(margin).any(|margin| margin < 1.0));
        assert_eq!(view.load(2.0, false).unwrap().camera, view.camera.resized([80, 60]));
    }
}

#[test]
fn a_wide_fisheye_becomes_120_degrees() {
    let project = Project::new();
    let view = shoot(&project, Lens::Fisheye { radial: [0.0; 4] }, 60.0, f64::tan);
    let photo = view.load(1.0, true).unwrap();
    assert_shows_scene(&photo, 1.5);
    assert_close(&[(80.0 / photo.camera.focal[0]).atan().to_degrees()], &[60.0], 1e-3);
    assert_eq!(view.load(1.0, false).unwrap().camera, view.camera);
}

#[test]
fn other_lenses_are_undistorted_unasked() {
    let project = Project::new();
    let view = shoot(&project, Lens::Division { k: -0.2 }, 120.0, |d| d / (1.0 - 0.2 * d * d));
    assert_shows_scene(&view.load(1.0, false).unwrap(), 1.2);
}

#[test]
fn nothing_is_taken_from_beyond_a_fold() {
    let project = Project::new();
    // r (1 + k r²) turns back at r² = -1 / 3k: for the second lens, too early to fill a frame.
    for (k, is_masked) in [(-0.6, false), (-4.0, true)] {
        let photo = shoot(&project, radial(k, 0.0), 120.0, |d| d).load(1.0, true).unwrap();
        assert_eq!(photo.mask.is_some(), is_masked);
        for n in 0..160 * 120 {
            let counts = photo.mask.as_ref().is_none_or(|mask| mask[n as usize]);
            let [x, y] = ray(&photo.camera, n);
            let share = (x * x + y * y) * -3.0 * k;
            assert!(if counts { share < 1.0 } else { share > 0.9 });
        }
    }
}

#[test]
fn the_mask_moves_with_the_pixels() {
    let project = Project::new();
    let spot = |x: u32, y: u32| if x / 20 == 6 && y / 20 == 1 { [0, 0, 0, 255] } else { [255; 4] };
    let mut view = view(project.png("a.png", SIZE, spot), SIZE, 70.0);
    (view.camera.lens, view.mask) = (Lens::Fisheye { radial: [0.0; 4] }, Some(view.photo.clone()));
    for downscale in [1.0, 3.0] {
        let photo = view.load(downscale, true).unwrap();
        let mask = photo.mask.unwrap();
        assert!(photo.pixels.iter().zip(&mask).all(|(pixel, counts)| !counts || pixel[0] == 255));
        assert!(mask.iter().filter(|counts| !**counts).count() < mask.len() / 10);
    }
}
