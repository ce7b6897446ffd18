//! Several steps: on each device, queued or one by one, and broken off or not.

use any3d::train::{Method, Snapshot, Strategy};
use any3d_suite::{cpu, devices};

use super::groups::{GROUPS, group, row, widened};
use super::setup::{Setup, Shot};
use super::{METHODS, on_one_thread};
use crate::splat::outcome::assert_near;

const SPLATS: usize = 40;

/// The values may differ by a tenth of the least rate.
fn assert_agrees(found: &Snapshot, wanted: &Snapshot, label: &str) {
    let len = wanted.splats.means.len();
    assert_eq!((found.step, found.splats.means.len()), (wanted.step, len), "{label}");
    let assert_values = |found: Vec<f64>, wanted: Vec<f64>, name: &str| {
        let error =
            found.iter().zip(wanted).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap_or(0.0);
        assert!(error < 1.25e-5, "{name} of {label} are off by {error}");
    };
    for (nth, name) in GROUPS.iter().enumerate() {
        assert_values(group(&found.splats, nth, 0..len), group(&wanted.splats, nth, 0..len), name);
        for (found, wanted) in found.moments.iter().zip(&wanted.moments) {
            assert_near(
                &group(found, nth, 0..len),
                &group(wanted, nth, 0..len),
                &format!("{name} of {label}"),
            );
        }
    }
    assert_values(widened(&found.grids[0]), widened(&wanted.grids[0]), "grids");
    assert_near(&widened(&found.grids[1]), &widened(&wanted.grids[1]), &format!("grids of {label}"));
    assert_near(&widened(&found.tallies[0]), &widened(&wanted.tallies[0]), &format!("pulls of {label}"));
    assert_eq!(found.tallies[1], wanted.tallies[1], "sightings of {label}");
}

fn mixed_shots() -> [Shot; 3] {
    [Shot::new(0, [24, 20]).with_alpha(), Shot::new(1, [35, 12]).masked_before(5), Shot::new(2, [9, 7])]
}

#[test]
fn steps_through_a_refinement_agree_with_the_cpu() {
    for (method, strategy) in METHODS.into_iter().zip([Strategy::Mcmc, Strategy::Mcmc, Strategy::Default]) {
        let setup = Setup::new(method, strategy, SPLATS, 2).at(7099).showing(mixed_shots()).warm();
        // Without huge splats, which would go.
        let setup = setup.with(|setup| setup.snapshot.extent = 10.0);
        let on_cpu = setup.after(&cpu(), 4);
        assert!(on_cpu.splats.means.len() > SPLATS);
        for device in &devices()[1..] {
            assert_agrees(&setup.after(device, 4), &on_cpu, &format!("{method:?} on {device}"));
        }
    }
}

#[test]
fn steps_that_find_too_little_room_are_taken_once_and_in_order() {
    // The first view has one cell, so an entry for each splat will do. In the second, most splats reach five.
    let shots = [Shot::new(0, [12, 11]), Shot::new(1, [130, 4])];
    let mut setup = Setup::new(Method::Gaussians, Strategy::Mcmc, SPLATS, 0).showing(shots).warm().graded();
    setup.snapshot.splats.log_scales.fill([0.3, 0.2, 0.1]);
    setup.snapshot.splats.opacity_logits.fill(-0.8);
    let (trainer, order) = (setup.trainer(&cpu()), [0, 1, 0, 1, 0, 0, 1]);
    let is_first = |&step: &u32| (step..).zip(order).all(|(step, view)| trainer.view_at(step) == view);
    let setup = setup.at((25_000..).find(is_first).unwrap());

    let mut trainer = setup.trainer(&cpu());
    for _ in order {
        setup.advance(&mut trainer, &cpu(), 1);
        trainer.finish().unwrap();
    }
    let wanted = trainer.snapshot().unwrap();
    assert_eq!(wanted.tallies[1].iter().copied().fold(0.0, f32::max), 7.0);
    for device in devices() {
        let mut queued = setup.trainer(&device);
        setup.advance(&mut queued, &device, 7);
        assert_agrees(&queued.snapshot().unwrap(), &wanted, &format!("queued steps on {device}"));
        assert_near(&[queued.loss().unwrap().into()], &[trainer.loss().unwrap().into()], "the loss");
    }
}

#[test]
fn a_resumed_run_equals_an_unbroken_one() {
    for method in METHODS {
        for strategy in [Strategy::Mcmc, Strategy::Default] {
            let mut setup = Setup::new(method, strategy, SPLATS, 2).showing(mixed_shots()).at(140);
            (setup.settings.steps, setup.settings.bilateral_grid) = (400, true);
            let unbroken = setup.exactly_after(45);
            assert!(unbroken.splats.means.len() > SPLATS);
            // Just before a refinement, just after it, and between two.
            for steps in [10, 1, 7, 27] {
                setup.snapshot = setup.exactly_after(steps);
            }
            assert!(setup.snapshot == unbroken, "{method:?} by {strategy:?}");
        }
    }
}

#[test]
fn a_snapshot_comes_back_from_a_device_unchanged() {
    for degree in 0..4 {
        let mut setup = Setup::new(Method::Gaussians, Strategy::Mcmc, 33, degree).graded();
        setup.snapshot = setup.clone().at(3001).after(&cpu(), 2);
        for device in devices() {
            assert!(setup.after(&device, 0) == setup.snapshot, "degree {degree} on {device}");
        }
    }
}

#[test]
fn looking_at_the_splats_does_not_change_the_run() {
    let setup = Setup::new(Method::Surfels, Strategy::Mcmc, SPLATS, 1).at(7098);
    let (device, other) = (cpu(), Shot::new(3, [70, 40]));
    let watched = on_one_thread(|| {
        let mut trainer = setup.trainer(&device);
        for _ in 0..5 {
            setup.advance(&mut trainer, &device, 1);
            trainer.score(&other.view, &other.photo(&device)).unwrap();
        }
        trainer.snapshot().unwrap()
    });
    assert!(watched == setup.exactly_after(5));
}

#[test]
fn each_view_has_its_share_of_the_steps_in_an_order_that_the_seed_sets() {
    let order = |seed| {
        let setup = Setup::new(Method::Gaussians, Strategy::Mcmc, 1, 0).showing(mixed_shots());
        let trainer = setup.with(|setup| setup.settings.seed = seed).trainer(&cpu());
        Vec::from_iter((0..9000).map(|step| trainer.view_at(step)))
    };
    let first = order(0);
    assert!((0..3).all(|view| first.iter().filter(|&&it| it == view).count().abs_diff(3000) < 225));
    assert!(first == order(0) && first != order(1) && first != order(1 << 32));
}

#[test]
fn broken_splats_harm_no_others_and_go_at_the_next_refinement() {
    for (method, strategy) in METHODS.into_iter().zip([Strategy::Mcmc, Strategy::Default, Strategy::Mcmc]) {
        let mut setup = Setup::new(method, strategy, SPLATS, 1).at(7099).warm().graded();
        let splats = &mut setup.snapshot.splats;
        (splats.means[0][0], splats.means[1][2]) = (f32::NAN, f32::INFINITY);
        (splats.quats[3][1], splats.quats[4][0]) = (f32::NAN, f32::INFINITY);
        (splats.log_scales[6][0], splats.log_scales[8][1], splats.log_scales[9][0]) =
            (f32::NAN, f32::INFINITY, 200.0);
        (splats.opacity_logits[10], splats.harmonics[4 * 12][0]) = (f32::NAN, f32::NAN);
        splats.harmonics[4 * 16][1] = f32::INFINITY;
        for device in devices() {
            let (mut trainer, label) = (setup.trainer(&device), format!("{method:?} on {device}"));
            setup.advance(&mut trainer, &device, 3);
            let after = trainer.snapshot().unwrap();
            for table in [&after.splats, &after.moments[0], &after.moments[1]] {
                let broken = (0..table.means.len())
                    .find(|&it| !row(table, it).concat().iter().all(|it| it.is_finite()));
                assert_eq!(broken.map(|splat| row(table, splat)), None, "{label}");
            }
            assert!(after.grids.iter().flatten().all(|value| value.is_finite()), "grids of {label}");
            assert!(
                trainer.loss().unwrap().is_finite() && after.tallies[0].iter().any(|&pull| pull > 0.0),
                "{label}"
            );
        }
    }
}
