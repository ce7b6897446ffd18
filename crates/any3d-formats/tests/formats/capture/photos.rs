//! Loading a view: its size, its downscaling and its mask.

use any3d_formats::ErrorKind;

use super::*;
use crate::image::{assert_pattern, opaque_pattern};
use crate::support::*;

const WHITE: [u8; 4] = [255; 4];

fn noise(x: u32, y: u32) -> [u8; 4] {
    (x * 31 + y * 977 + 1).wrapping_pow(2).wrapping_mul(2_654_435_761).to_le_bytes()
}

#[test]
fn a_pinhole_at_full_size_is_untouched() {
    let project = Project::new();
    let view = view(project.png("a.png", [7, 5], noise), [7, 5], 9.1);
    let pixels = (0..35).map(|n| noise(n % 7, n / 7)).collect();
    assert_eq!(view.load(1.0, true).unwrap(), any3d_formats::Photo::new(view.camera, pixels));
}

#[test]
fn downscaling_is_the_mean_over_the_area_weighted_by_alpha() {
    let project = Project::new();
    let view = view(project.png("a.png", [23, 17], noise), [23, 17], 30.0);
    for (downscale, [width, height]) in [(1.1, [21, 15]), (2.0, [12, 9]), (3.7, [6, 5]), (1e9, [1, 1])] {
        let photo = view.load(downscale, true).unwrap();
        let [w, h] = [width, height].map(f64::from);
        assert_eq!(photo.camera.size, [width, height]);
        assert_close(&photo.camera.focal, &[30.0 * w / 23.0, 30.0 * h / 17.0], 1e-12);
        assert_close(&photo.camera.centre, &[w / 2.0, h / 2.0], 1e-12);
        // On a grid that both sizes divide, a new pixel is a plain block.
        for (n, pixel) in (0..).zip(photo.pixels) {
            let cell = |k: u32| noise((n % width * 23 + k % 23) / width, (n / width * 17 + k / 23) / height);
            let cells: Vec<_> = (0..23 * 17).map(|k| cell(k).map(f64::from)).collect();
            let alpha: f64 = cells.iter().map(|cell| cell[3]).sum();
            let [r, g, b] =
                [0, 1, 2].map(|i| cells.iter().map(|cell| cell[i] * cell[3]).sum::<f64>() / alpha);
            assert_close(&pixel.map(f64::from), &[r, g, b, alpha / (23.0 * 17.0)], 0.501);
        }
    }
    for downscale in [0.5, f64::NAN, f64::INFINITY] {
        assert_error(view.load(downscale, true), ErrorKind::Invalid, "downscale");
    }
}

#[test]
fn a_resized_photo_scales_the_intrinsics_and_a_cropped_one_is_an_error() {
    let project = Project::new();
    let path = project.png("a.png", [24, 16], noise);
    let camera = view(path.clone(), [99, 63], 99.0).load(1.0, true).unwrap().camera;
    assert_close(&[camera.focal, camera.centre].concat(), &[24.0, 99.0 * 16.0 / 63.0, 12.0, 8.0], 1e-12);
    assert_error(
        view(path.clone(), [24, 20], 9.0).load(1.0, true),
        ErrorKind::Invalid,
        "a.png: the image is 24 x 16",
    );
    assert_error(view(path, [16, 24], 9.0).load(1.0, true), ErrorKind::Invalid, "turned");
}

#[test]
fn exif_turns_a_photo_and_its_mask_only_to_fit_the_camera() {
    let project = Project::new();
    let stored = view(fixture_path("images/turned.jpg"), [16, 24], 9.0).load(1.0, true).unwrap();
    assert_eq!(stored.camera.size, [16, 24]);

    let mut view = view(project.path("a.jpg"), [48, 32], 9.0);
    view.mask =
        Some(project.png("mask.png", [16, 24], |x, y| if (x, y) == (0, 23) { [0; 4] } else { WHITE }));
    for (orientation, mirrors_x, mirrors_y) in
        [(5, true, false), (6, false, false), (7, false, true), (8, true, true)]
    {
        let tag =
            |value: u8| [1, 0x12, 0, 3, 0, 0, 0, 1, 0, value].map(char::from).iter().collect::<String>();
        project.file("a.jpg", edited("images/turned.jpg", &tag(6), &tag(orientation)));
        let photo = view.load(1.0, true).unwrap();
        let place = |x, y| (if mirrors_x { 23 - x } else { x }, if mirrors_y { 15 - y } else { y });
        assert_pattern(&photo.pixels, 3, |x, y| opaque_pattern(place(x, y).0, place(x, y).1));
        let (x, y) = place(0, 0);
        assert!(!photo.mask.unwrap()[usize::from(y) * 24 + usize::from(x)]);
    }
}

#[test]
fn masks_of_any_kind_and_size_spare_no_pixel_that_they_touch() {
    let project = Project::new();
    let mut view = view(project.png("a.png", [8, 4], noise), [8, 4], 9.0);
    let first_row = |view: &View, downscale: usize| {
        let mask = view.load(downscale as f64, true).unwrap().mask.unwrap();
        mask[..8 / downscale].iter().map(|&counts| if counts { '#' } else { '.' }).collect::<String>()
    };
    let black = [0, 0, 0, 255];
    for (off, on) in [(black, WHITE), (black, [0, 1, 0, 255]), ([9, 9, 9, 255], WHITE), ([9, 9, 9, 0], black)]
    {
        view.mask = Some(project.png("mask.png", [8, 4], |x, _| if x < 3 { off } else { on }));
        assert_eq!([first_row(&view, 1), first_row(&view, 2)], ["...#####", "..##"]);
    }
    project.png("mask.png", [4, 2], |x, _| if x == 1 { black } else { WHITE });
    assert_eq!(first_row(&view, 1), "##..####");
    project.png("mask.png", [4, 2], |_, _| WHITE);
    assert_eq!(view.load(1.0, true).unwrap().mask, None);
    project.png("mask.png", [8, 8], |_, _| WHITE);
    assert_error(view.load(1.0, true), ErrorKind::Invalid, "mask.png");
}
