//! The three methods, and the layouts of their rows.

use any3d::splat::{Depth, Method, Renderer, SigmaPoints};

use super::case::{Case, placed, uniform};
use super::outcome::IMAGES;
use super::{check, methods, reference};

#[test]
fn each_method_across_several_cells() {
    for (name, renderer) in methods() {
        let case = Case::new(renderer, 60, 2).on_backgrounds();
        let expected = check(name, &case.with(|case| case.wanted.sizes = !renderer.follows_rays));
        assert!(expected.early_pixels > 50 && expected.seen() < 110, "{name} is too easy");
    }
}

#[test]
fn tiles_of_eight_pixels_with_depth() {
    for (name, renderer) in methods() {
        let case = Case::new(renderer, 40, 1).viewed([70, 21], 45.0).with_depth(Depth::Accumulated);
        check(name, &case.with(|case| case.renderer.tile = 8));
    }
}

#[test]
fn expected_depth_after_colours_and_alone() {
    for (name, renderer) in methods() {
        let case = Case::new(renderer, 30, 1).small().with_depth(Depth::Expected);
        check(name, &case.clone().on_backgrounds());
        check(&format!("{name} with no colour"), &case.colored(0, None));
    }
}

#[test]
fn each_image_of_surfels_has_its_own_gradients() {
    // In one loss, the largest gradients would hide errors in the others.
    for name in IMAGES {
        let mut case = Case::new(Renderer::surfels(), 30, 1).small().with_depth(Depth::Accumulated);
        case.in_loss = IMAGES.map(|image| image == name);
        let expected = check(name, &case);
        assert!(expected.values["by means"].iter().any(|slope| slope.abs() > 0.1));
    }
}

#[test]
fn batches_with_dense_and_packed_rows() {
    for (name, renderer) in methods() {
        let case = Case::new(renderer, 2 * 37, 4).small().on_backgrounds().with(|case| case.batches = 2);
        check(name, &case);
        if !renderer.follows_rays {
            check(&format!("packed {name}"), &case.packed().with(|case| case.wanted.sizes = true));
        }
    }
}

#[test]
fn sparse_gradients_of_several_groups_of_splats() {
    for (name, renderer) in &methods()[..2] {
        let mut case = Case::new(*renderer, 2 * 270, 4).small().packed().colored(4, Some(1));
        (case.batches, case.wanted.is_sparse) = (2, true);
        // Whole waves see nothing, and light reaches the last splats.
        case.means[64..200].fill(placed([0.0, 0.0, -9.0]));
        case.opacities.iter_mut().for_each(|opacity| *opacity *= 0.15);
        check(name, &case);
    }
}

#[test]
fn antialiasing_and_culling() {
    for (name, renderer) in methods() {
        let mut case = Case::new(renderer, 60, 1).small();
        let projector = &mut case.renderer.projector;
        (projector.is_antialiased, projector.blur) = (!matches!(projector.method, Method::Surfel), 0.5);
        (projector.depths, projector.min_radius) = ([3.3, 4.7], 3.0);
        check(name, &case);
    }
}

#[test]
fn covariances_in_place_of_rotations_and_scales() {
    let mut case = Case::new(Renderer::default(), 40, 2).small();
    (case.covariances, case.quats, case.scales) = (reference::covariances(&case), Vec::new(), Vec::new());
    check("dense", &case);
    case.renderer.projector.is_antialiased = true;
    check("sparse", &case.packed().with(|case| case.wanted.is_sparse = true));
}

#[test]
fn either_half_of_3dgut_alone() {
    let mut case =
        Case::new(Renderer::default(), 40, 2).small().colored(4, Some(1)).with_depth(Depth::Accumulated);
    case.renderer.projector.is_antialiased = true;
    check("rays", &case.clone().with(|case| case.renderer.follows_rays = true));
    let points = SigmaPoints { alpha: 0.7, beta: 1.0, kappa: 0.5, margin: 0.4, needs_all: true };
    check(
        "sigma points",
        &case.packed().with(|case| case.renderer.projector.method = Method::Unscented(points)),
    );
}

#[test]
fn gradients_that_are_not_wanted_are_left_out() {
    for (name, renderer) in methods() {
        let case = Case::new(renderer, 20, 1).small().colored(4, Some(1)).on_backgrounds();
        let (mut shapes, mut colors) = (case.clone(), case);
        (shapes.wanted.colors, shapes.wanted.opacities, shapes.wanted.poses) = (false, false, false);
        (colors.wanted.means, colors.wanted.extents, colors.wanted.backgrounds) = (false, false, false);
        check(&format!("{name} for shapes"), &shapes);
        check(&format!("{name} for colours"), &colors);
    }
}

/// A wave sifts 32 entries in each lane at a time, so one of 64 takes 2048.
#[test]
fn a_cell_with_more_entries_than_a_wave_sifts_at_once() {
    const SPLATS: usize = 2200;
    for (name, renderer) in methods() {
        let mut case = Case::new(renderer, SPLATS, 1).viewed([15, 14], 20.0);
        let places = uniform(-1.0..1.0, 3 * SPLATS, 20);
        case.means = places.as_chunks().0.iter().map(|&[x, y, z]| placed([x, y, 0.3 * z])).collect();
        case.scales = uniform(0.05..0.1, 3 * SPLATS, 21).as_chunks().0.to_vec();
        case.opacities = uniform(0.02..0.06, SPLATS, 22);
        let expected = check(name, &case);
        assert!(expected.seen() > 2100 && expected.early_pixels == 0, "{name} has {}", expected.seen());
    }
}
