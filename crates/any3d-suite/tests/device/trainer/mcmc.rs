//! MCMC's refinement and its noise, against the paper's formulas.

use any3d::train::{Snapshot, Strategy};
use any3d_suite::{cpu, devices};

use super::groups::{offset_in_scales, row};
use super::setup::{EXTENT, Setup, offspring};
use super::{assert_standard_normal, logit, sigmoid};

const REFINING_STEP: u32 = 1100;

fn setup(len: usize, step: u32, opacity: impl Fn(usize) -> f32) -> Setup {
    let logits = (0..len).map(|splat| logit(opacity(splat))).collect();
    Setup::inert(Strategy::Mcmc, len, step).with(|setup| setup.snapshot.splats.opacity_logits = logits)
}

/// Equation 9 of Kheradmand et al.: the opacity of each of so many copies, and the factor of their scales.
fn shared(opacity: f64, copies: usize) -> (f64, f64) {
    let new = 1.0 - (1.0 - opacity).powf(1.0 / copies as f64);
    let choose = |n: usize, k: usize| (0..k).map(|at| (n - at) as f64 / (at + 1) as f64).product::<f64>();
    let term = |i: usize, k: usize| choose(i - 1, k) * (-new).powi(k as i32) * new / ((k + 1) as f64).sqrt();
    (new, opacity / (1..=copies).flat_map(|i| (0..i).map(move |k| term(i, k))).sum::<f64>())
}

fn assert_relocated(before: &Snapshot, after: &Snapshot, label: &str) {
    for (parent, children) in offspring(before, after).iter().enumerate() {
        let (opacity, label) =
            (sigmoid(before.splats.opacity_logits[parent]), format!("splat {parent} {label}"));
        assert_eq!(children.is_empty(), opacity <= 0.005, "{label}");
        let (opacity, factor) = shared(opacity, children.len().min(51));
        for &child in children {
            let (found, old) = (row(&after.splats, child), row(&before.splats, parent));
            assert!((sigmoid(found[3][0]) / opacity.max(0.005) - 1.0).abs() < 1e-5, "{label}");
            let has_grown =
                |axis: usize| (f64::from(found[2][axis] - old[2][axis]) - factor.ln()).abs() < 1e-5;
            assert!((0..3).all(has_grown), "{label}");
            // Faint ones have had their noise.
            assert!((0..3).all(|axis| (found[0][axis] - old[0][axis]).abs() < 0.01), "{label}");
            let is_kept = |nth: usize| found[nth].iter().zip(old[nth]).all(|(a, b)| (a - b).abs() < 1e-9);
            assert!([1, 4, 5].into_iter().all(is_kept), "{label}");
            for (moments, kept) in after.moments.iter().zip([0.9, 0.999e30]) {
                let wanted = if children.len() == 1 { kept } else { 0.0 };
                assert!(
                    row(moments, child).concat().iter().all(|it| (it - wanted).abs() <= 1e-4 * wanted),
                    "{label}"
                );
            }
        }
    }
}

#[test]
fn dead_splats_and_five_percent_more_share_the_living() {
    let setup = setup(100, REFINING_STEP, |splat| [0.0049, 0.9, 0.0051, 0.3, 0.99, 0.001, 0.05][splat % 7]);
    for (cap, len) in [(1000, 105), (102, 102), (100, 100), (50, 100)] {
        let setup = setup.clone().with(|setup| setup.settings.max_splats = cap);
        let on_cpu = setup.after(&cpu(), 1);
        for device in devices().iter().take(if cap == 1000 { usize::MAX } else { 1 }) {
            let after = setup.after(device, 1);
            assert_eq!(after.splats.means.len(), len);
            assert_relocated(&setup.snapshot, &after, &format!("under {cap} on {device}"));
            assert!(offspring(&setup.snapshot, &after) == offspring(&setup.snapshot, &on_cpu), "on {device}");
        }
    }
}

#[test]
fn a_lone_survivor_takes_all_the_others() {
    for (survivor, opacity) in [(0, 0.9), (59, 0.02)] {
        let setup = setup(60, REFINING_STEP, |splat| if splat == survivor { opacity } else { 0.001 });
        for device in devices() {
            assert_relocated(&setup.snapshot, &setup.after(&device, 1), &format!("on {device}"));
        }
    }
}

#[test]
fn parents_are_drawn_in_proportion_to_their_opacity() {
    // Their sum passes 2^32 in the kernels' units.
    let (len, opacities) = (40_000, [0.001, 0.1, 0.001, 0.3, 0.6]);
    let setup = setup(len, REFINING_STEP, |splat| opacities[splat % 5]);
    let offspring = offspring(&setup.snapshot, &setup.after(&cpu(), 1));
    for (quarter, offspring) in offspring.chunks(len / 4).enumerate() {
        for kind in [1, 3, 4] {
            let draws: usize =
                offspring.iter().skip(kind).step_by(5).map(|children| children.len() - 1).sum();
            let wanted = (0.4 + 0.05) * len as f32 * opacities[kind] / 4.0;
            assert!(
                (draws as f32 - wanted).abs() < 5.0 * wanted.sqrt(),
                "{draws} of {wanted} in quarter {quarter}"
            );
        }
    }
}

/// Each splat's move in a step, over the covariance, the gate and the rate that the paper gives it.
fn whitened_moves(setup: &Setup, after: &Snapshot) -> Vec<[f64; 3]> {
    let (before, extent) = (&setup.snapshot.splats, f64::from(EXTENT));
    let rate = 1.6e-4 * extent * 0.01_f64.powf(f64::from(after.step) / 30_000.0);
    let whitened = |splat: usize| {
        let gate = 1.0 / (1.0 + (-100.0 * (1.0 - sigmoid(before.opacity_logits[splat]) - 0.995)).exp());
        let moved = offset_in_scales(before, splat, after.splats.means[splat], 2.0);
        moved.map(|part| part / (gate * rate * 5e5 / (extent * extent)))
    };
    (0..setup.splat_count()).map(whitened).collect()
}

fn faint(len: usize, step: u32) -> Setup {
    let mut setup = setup(len, step, |splat| [0.001, 0.01, 0.03][splat % 3]);
    setup.snapshot.splats.log_scales.as_flattened_mut().iter_mut().for_each(|log| *log += 3.0);
    setup
}

#[test]
fn faint_splats_walk_by_their_covariance() {
    let setups =
        [faint(20_000, 1), faint(20_000, 15_001), faint(20_000, 1).with(|it| it.settings.seed = 1 << 40)];
    let moves = setups.map(|setup| whitened_moves(&setup, &setup.after(&cpu(), 1)));
    moves.iter().for_each(|moves| assert_standard_normal(moves));
    // Neither steps, seeds nor neighbours share their noise.
    assert_standard_normal(&Vec::from_iter((0..20_000).map(|splat| moves.each_ref().map(|it| it[splat][0]))));
    assert_standard_normal(&Vec::from_iter(
        moves[0].as_chunks().0.iter().map(|splats| splats.map(|it| it[1])),
    ));
}

#[test]
fn the_noise_is_the_same_on_every_device_and_is_only_mcmcs() {
    let setup = faint(70, 1);
    let on_cpu = setup.after(&cpu(), 1).splats.means;
    for device in devices() {
        assert!(setup.after(&device, 1).splats.means == on_cpu, "on {device}");
    }
    let setup = setup.with(|setup| setup.settings.strategy = Strategy::Default);
    assert!(setup.after(&cpu(), 1).splats.means == setup.snapshot.splats.means);
}
