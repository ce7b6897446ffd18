//! What a step does with its gradients, against a plain Adam with gsplat's rates.

use any3d::train::{Method, Strategy};
use any3d_suite::devices;
use fastrand::Rng;

use super::groups::{GROUPS, filled, group, widened};
use super::setup::{EXTENT, GRID_POINTS, Setup, Shot};
use super::{METHODS, sigmoid};

const SPLATS: usize = 40;

/// Values and their two moments.
type State = [Vec<f64>; 3];

/// The gradients are read from the first moments, which other tests check.
fn assert_stepped(before: State, after: State, step: u32, rate: f64, label: &str) {
    for at in 0..before[0].len() {
        let ([value, first, second], found) =
            ([0, 1, 2].map(|it| before[it][at]), [0, 1, 2].map(|it| after[it][at]));
        let gradient = (found[1] - 0.9 * first) / 0.1;
        let second = 0.999 * second + 0.001 * gradient * gradient;
        assert!((found[2] - second).abs() <= 1e-4 * second + 1e-38, "second moment {at} of {label}");
        let [bias, second_bias] = [0.9_f64, 0.999].map(|beta| 1.0 - beta.powi(step as i32 + 1));
        let change = |epsilon: f64| rate * found[1] / bias / ((second / second_bias).sqrt() + epsilon);
        // Epsilon may stand under the root or beside it.
        let limit =
            1e-4 * change(1e-15).abs() + (change(1e-15) - change(1e-300)).abs() + 1.2e-7 * value.abs();
        let moved = value - found[0];
        assert!(
            (moved - change(1e-15)).abs() <= limit,
            "value {at} of {label} moved {moved}, not {}",
            change(1e-15)
        );
    }
}

fn check(setup: &Setup) {
    let (before, step) = (&setup.snapshot, setup.snapshot.step);
    let decay = 0.01_f64.powf(f64::from(step) / 30_000.0);
    let rates = [1.6e-4 * f64::from(EXTENT) * decay, 1e-3, 5e-3, 5e-2, 2.5e-3, 1.25e-4, 1.25e-4, 1.25e-4];
    let is_still = |&splat: &usize| {
        setup.settings.strategy != Strategy::Mcmc || sigmoid(before.splats.opacity_logits[splat]) > 0.25
    };
    for device in devices() {
        let after = setup.after(&device, 1);
        assert_eq!(after.step, step + 1);
        for (nth, name) in GROUPS.iter().enumerate() {
            let splats = (0..SPLATS).filter(|splat| nth > 0 || is_still(splat));
            let [before, after] = [before, &after].map(|state| {
                [&state.splats, &state.moments[0], &state.moments[1]]
                    .map(|table| group(table, nth, splats.clone()))
            });
            assert_stepped(before, after, step, rates[nth], &format!("{name} at step {step} on {device}"));
        }
        let warmth = 0.01 + 0.99 * f64::from(step.min(1000)) / 1000.0;
        let [before, after] =
            [before, &after].map(|state| state.grids.each_ref().map(|array| widened(array)));
        assert_stepped(
            before,
            after,
            step,
            2e-3 * warmth * decay,
            &format!("grids at step {step} on {device}"),
        );
    }
}

#[test]
fn the_first_step_is_as_long_as_the_rate() {
    for (method, strategy) in METHODS.into_iter().zip([Strategy::Default, Strategy::Mcmc, Strategy::Mcmc]) {
        let mut setup = Setup::new(method, strategy, SPLATS, 1);
        setup.snapshot.moments = [0, 1].map(|_| filled(&setup.snapshot.splats, || 0.0));
        check(&setup);
    }
}

#[test]
fn momentum_moves_all_splats_seen_or_not() {
    let mut rng = Rng::with_seed(1);
    for (step, degree, strategy) in
        [(7, 0, Strategy::Mcmc), (3001, 3, Strategy::Default), (29_998, 2, Strategy::Mcmc)]
    {
        let mut setup = Setup::new(Method::Gaussians, strategy, SPLATS, degree).at(step).graded();
        let splats = &setup.snapshot.splats;
        setup.snapshot.moments =
            [filled(splats, || 1e-3 * (rng.f32() - 0.5)), filled(splats, || 1e-7 * (0.1 + rng.f32()))];
        check(&setup);
    }
}

#[test]
fn every_tenth_step_moves_all_grids_alike_until_their_mean_is_the_identity() {
    let shots = [0, 1, 2].map(|nth| Shot::new(nth, [3, 2]));
    let mut setup = Setup::inert(Strategy::Default, 1, 19).showing(shots).graded();
    // Adam then leaves them alone.
    setup.snapshot.grids[2].fill(1e30);
    let (before, len) = (widened(&setup.snapshot.grids[0]), 12 * GRID_POINTS);
    for device in devices() {
        for (at, found) in widened(&setup.after(&device, 1).grids[0]).into_iter().enumerate() {
            let mean = before[at % len..].iter().step_by(len).sum::<f64>() / 3.0;
            let wanted = before[at] - mean + f64::from([0, 5, 10].contains(&(at % len / GRID_POINTS)));
            assert!((found - wanted).abs() < 1e-6, "value {at} is {found}, not {wanted}, on {device}");
        }
    }
}

#[test]
fn tallies_add_up() {
    let fresh = Setup::new(Method::Gaussians, Strategy::Default, SPLATS, 0).warm();
    let counted =
        fresh.clone().with(|setup| setup.snapshot.tallies = [vec![0.25; SPLATS], vec![3.0; SPLATS]]);
    for device in devices() {
        let [fresh, counted] = [&fresh, &counted].map(|setup| setup.after(&device, 1).tallies);
        for (nth, start) in [0.25, 3.0].into_iter().enumerate() {
            let is_sum = |(fresh, counted): (&f32, &f32)| (start + fresh - counted).abs() < 1e-5;
            assert!(fresh[nth].iter().zip(&counted[nth]).all(is_sum), "on {device}");
        }
    }
}
