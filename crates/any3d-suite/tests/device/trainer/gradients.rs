//! After one step from no momentum, the first moments are a tenth of the whole loss's gradients.

use any3d::train::Method::{Gaussians, Surfels, Unscented};
use any3d::train::{Lens, Strategy};
use any3d_suite::{cpu, devices};

use super::METHODS;
use super::groups::{GROUPS, filled, group, widened};
use super::recipe::{self, Expected};
use super::setup::{GRID_POINTS, Setup, Shot};
use crate::splat::outcome::assert_near;

/// More than one tile of a table.
const SPLATS: usize = 40;

fn tenfold(values: Vec<f64>) -> Vec<f64> {
    values.into_iter().map(|value| 10.0 * value).collect()
}

fn check_on(background: [f32; 3], setup: &Setup) -> Expected {
    let (Setup { settings, snapshot, .. }, nth) = (setup, setup.trainer(&cpu()).view_at(setup.snapshot.step));
    let expected = recipe::step(setup, nth, background);
    // Apart, as the others have only the penalties, which are small.
    let (seen, unseen): (Vec<_>, Vec<_>) = (0..SPLATS).partition(|&splat| expected.is_seen[splat]);
    assert!(seen.len() > 5 && !unseen.is_empty(), "{} are seen", seen.len());
    for device in devices() {
        let label =
            format!("{:?} by {:?} at step {} on {device}", settings.method, settings.strategy, snapshot.step);
        let mut trainer = setup.trainer(&device);
        setup.advance(&mut trainer, &device, 1);
        let after = trainer.snapshot().unwrap();
        for (nth, name) in GROUPS.iter().enumerate() {
            for (kind, splats) in [("seen", &seen), ("unseen", &unseen)] {
                let [found, wanted] =
                    [&after.moments[0], &expected.gradients].map(|it| group(it, nth, splats.clone()));
                assert_near(&tenfold(found), &wanted, &format!("{kind} {name} of {label}"));
            }
        }
        let by_grids = tenfold(widened(&after.grids[1]));
        assert_eq!(by_grids.len(), expected.by_grids.len());
        for (found, wanted) in
            by_grids.chunks(12 * GRID_POINTS).zip(expected.by_grids.chunks(12 * GRID_POINTS))
        {
            assert_near(found, wanted, &format!("a grid of {label}"));
        }
        if let Some(pulls) = &expected.pulls {
            assert_near(&widened(&after.tallies[0]), pulls, &format!("pulls of {label}"));
        }
        assert!(
            after.tallies[1].iter().copied().eq(expected.is_seen.iter().map(|&it| f32::from(it))),
            "{label}"
        );
        assert_near(&[trainer.loss().unwrap().into()], &[expected.loss], &format!("the loss of {label}"));
    }
    expected
}

fn check(setup: &Setup) -> Expected {
    check_on(setup.settings.background, setup)
}

#[test]
fn each_method_and_strategy_as_the_degree_rises() {
    for (nth, method) in METHODS.into_iter().enumerate() {
        for degree in 0..4 {
            let strategy = [Strategy::Mcmc, Strategy::Default][(nth + degree as usize) % 2];
            let expected = check(&Setup::new(method, strategy, SPLATS, 3).at(1000 * degree + 999));
            let is_pulled = |band: u32| {
                group(&expected.gradients, 4 + band as usize, 0..SPLATS).iter().any(|&by| by != 0.0)
            };
            assert!((0..4).all(|band| is_pulled(band) == (band <= degree)));
        }
    }
}

#[test]
fn tables_of_lower_degrees() {
    for (degree, method) in (0..).zip(METHODS) {
        check(&Setup::new(method, Strategy::Mcmc, SPLATS, degree).at(29_999));
    }
}

#[test]
fn the_penalties_of_surfels_begin_in_turn() {
    // A small extent makes the distortion weigh more.
    let setup = Setup::new(Surfels, Strategy::Default, SPLATS, 1).with(|setup| setup.snapshot.extent = 0.1);
    let setup = setup.showing([Shot::new(0, [24, 20])]);
    let by_means =
        [2999, 3001, 7001].map(|step| group(&check(&setup.clone().at(step)).gradients, 0, 0..SPLATS));
    for [before, after] in by_means.array_windows() {
        let change: f64 = before.iter().zip(after).map(|(a, b)| (a - b).powi(2)).sum();
        assert!(
            change > 1e-3 * before.iter().map(|by| by * by).sum::<f64>(),
            "a penalty is too weak to show"
        );
    }
}

#[test]
fn each_view_has_its_own_lens() {
    let distorted = Lens::Distorted {
        radial: [0.12, -0.04, 0.01, 0.03, 0.02, -0.005],
        tangential: [0.01, -0.02],
        prism: [0.01, -0.004, -0.015, 0.006],
    };
    let mut setup = Setup::new(Unscented, Strategy::Mcmc, SPLATS, 0);
    (setup.shots[0].view.lens, setup.shots[1].view.lens) =
        (distorted, Lens::Fisheye { radial: [0.08, -0.02, 0.006, 0.001] });
    let trainer = setup.trainer(&cpu());
    for nth in 0..2 {
        check(&setup.clone().at((0..).find(|&step| trainer.view_at(step) == nth).unwrap()));
    }
}

#[test]
fn bilateral_grids_learn_with_the_splats() {
    let setups = [Gaussians, Surfels].map(|method| Setup::new(method, Strategy::Mcmc, SPLATS, 1).graded());
    let trainer = setups[0].trainer(&cpu());
    for (nth, setup) in setups.into_iter().enumerate() {
        check(&setup.at((25_000..).find(|&step| trainer.view_at(step) == nth).unwrap()));
    }
}

#[test]
fn images_too_small_for_a_window() {
    for (method, size) in [(Gaussians, [10, 14]), (Surfels, [15, 2]), (Unscented, [11, 11])] {
        check(&Setup::new(method, Strategy::Mcmc, SPLATS, 0).at(7001).showing([Shot::new(0, size)]));
    }
}

#[test]
fn a_first_step_with_too_little_room_counts_once() {
    let setup = Setup::new(Gaussians, Strategy::Mcmc, SPLATS, 0).showing([Shot::new(0, [130, 11])]).graded();
    check(&setup.with(|setup| setup.snapshot.splats.log_scales.iter_mut().for_each(|logs| logs[0] = 0.5)));
}

/// What a step has behind the splats. With none in view, that is the ratio of a grid's gradients by factors and by offsets.
fn background_at(step: u32, shot: Shot) -> [f32; 3] {
    let setup =
        Setup::inert(Strategy::Default, 1, step).showing([shot]).with(|it| it.settings.bilateral_grid = true);
    let [_, by_grid, _] = setup.after(&cpu(), 1).grids;
    let sums: Vec<_> =
        by_grid.chunks(GRID_POINTS).map(|points| widened(points).iter().sum::<f64>()).collect();
    [0, 1, 2].map(|channel| (sums[channel] / sums[3]) as f32)
}

#[test]
fn photos_with_alpha_lie_on_a_random_colour() {
    let (opaque, setup) = (Shot::new(0, [24, 20]), Setup::new(Gaussians, Strategy::Default, SPLATS, 0));
    assert_near(
        &widened(&background_at(1, opaque.clone())),
        &widened(&setup.settings.background),
        "no alpha",
    );
    let colors: Vec<_> = (0..40).map(|step| background_at(step, opaque.clone().with_alpha())).collect();
    for channel in 0..3 {
        assert!(
            colors.iter().any(|color| color[channel] < 0.2)
                && colors.iter().any(|color| color[channel] > 0.8)
        );
    }
    check_on(colors[1], &setup.at(1).showing([opaque.with_alpha()]));
}

#[test]
fn masked_pixels_pull_nothing() {
    let shot = Shot::new(0, [24, 20]).masked_before(11);
    let setup = Setup::new(Gaussians, Strategy::Default, SPLATS, 0).showing([shot]);
    check(&setup);
    check(&setup.clone().graded());

    let mut painted = setup.clone();
    painted.shots[0].pixels.iter_mut().step_by(24).for_each(|pixel| *pixel = [255, 0, 255, 7]);
    assert!(painted.exactly_after(1) == setup.exactly_after(1));

    // Adam would make whole steps of the least rounding error.
    let hidden = setup.showing([Shot::new(0, [24, 20]).masked_before(24)]);
    for device in devices() {
        let after = hidden.after(&device, 1);
        assert!(after.splats == hidden.snapshot.splats, "on {device}");
        assert!(after.moments[0] == filled(&after.splats, || 0.0), "on {device}");
    }
}
