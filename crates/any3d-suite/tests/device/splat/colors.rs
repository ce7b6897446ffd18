//! Channels and spherical harmonics.

use any3d::splat::{Colors, Columns, Depth, Renderer, harmonics, harmonics_backward};
use any3d_suite::devices;

use super::case::{Case, uniform};
use super::outcome::assert_near;
use super::run::floats;
use super::{check, methods, reference};

/// Degrees and stored terms. Terms are read four at a time if their number is a multiple of that.
const HARMONICS: [(u32, usize); 12] =
    [(0, 16), (1, 16), (2, 16), (3, 16), (4, 28), (0, 1), (0, 9), (1, 9), (2, 9), (2, 25), (3, 25), (4, 25)];

#[test]
fn any_number_of_channels() {
    for (name, renderer) in methods() {
        for channels in [1, 4, 5, 33] {
            let case = Case::new(renderer, 24, 1).small().colored(channels, None).on_backgrounds();
            check(&format!("{name} with {channels} channels"), &case);
        }
    }
}

#[test]
fn depth_in_a_later_pass_than_the_first_colours() {
    for (name, renderer) in methods() {
        // A pass takes 16 channels, or 12 of a surface, so one depth is alone in its pass and one is not.
        for channels in [if name == "2DGS" { 12 } else { 16 }, 22] {
            let case = Case::new(renderer, 24, 2).small().colored(channels, None).with_depth(Depth::Expected);
            check(&format!("{name} with {channels} channels"), &case.on_backgrounds());
        }
    }
}

#[test]
fn harmonics_of_each_degree() {
    for (degree, terms) in HARMONICS {
        let case = Case::new(Renderer::default(), 20, 2).viewed([8, 7], 8.0).colored(terms, Some(degree));
        check(&format!("degree {degree} of {terms} terms"), &case);
    }
}

#[test]
fn colours_of_each_image_and_of_each_batch() {
    let blank = Case::new(Renderer::default(), 2 * 70, 4).viewed([8, 7], 8.0).with(|case| {
        case.batches = 2;
        case.opacities.iter_mut().for_each(|opacity| *opacity *= 0.3);
    });
    for (width, degree, is_per_image) in [(5, None, true), (9, Some(2), true), (16, Some(3), false)] {
        let case = Case { is_per_image, ..blank.clone() }.colored(width, degree);
        check(&format!("dense rows of width {width}"), &case);
        check(&format!("packed rows of width {width}"), &case.packed());
    }
}

#[test]
fn bare_harmonics() {
    const LEN: usize = 270;
    let (directions, by_sums) = (uniform(-2.0..2.0, 3 * LEN, 1), uniform(-1.0..1.0, 3 * LEN, 2));
    // With a float to skip, no vector of terms is aligned.
    for (degree, terms, skipped) in [(0, 1, 0), (1, 4, 0), (2, 9, 0), (3, 16, 0), (3, 16, 1), (4, 25, 0)] {
        let values = uniform(-1.0..1.0, skipped + 3 * terms * LEN, 3);
        let expected = reference::harmonics(degree, &values[skipped..], &directions, &by_sums);
        for device in devices() {
            let [values, directions, by_sums] =
                [&values, &directions, &by_sums].map(|it| device.upload(it).unwrap());
            let colors = Colors::harmonics(values.view().slice(skipped..values.len()), terms, degree);
            let (directions, by_sums) =
                (directions.view().cast(), Columns { values: by_sums.view(), stride: 3 });
            let sums = harmonics(&device, colors, directions).unwrap();
            let (by_terms, by_directions) = harmonics_backward(&device, colors, directions, by_sums).unwrap();
            for (found, expected) in
                [floats(&sums), floats(&by_terms), floats(&by_directions)].iter().zip(&expected)
            {
                assert_near(found, expected, &format!("degree {degree} of {terms} terms on {device}"));
            }
        }
    }
}
