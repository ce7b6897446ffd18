//! The default strategy's refinement, against its rules.

use any3d::train::{Snapshot, Strategy};
use any3d_suite::{cpu, devices};

use super::groups::{offset_in_scales, row};
use super::setup::{EXTENT, Setup, offspring};
use super::{assert_standard_normal, logit};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Goes,
    Stays,
    IsCopied,
    IsSplit,
}

/// Splats with these opacities, greatest scales in extents, and mean pulls.
fn setup(step: u32, splats: &[[f32; 3]]) -> Setup {
    let mut setup = Setup::inert(Strategy::Default, splats.len(), step);
    let Snapshot { splats: stored, tallies: [pulls, sightings], .. } = &mut setup.snapshot;
    for (splat, &[opacity, scale, pull]) in splats.iter().enumerate() {
        stored.opacity_logits[splat] = logit(opacity);
        stored.log_scales[splat][splat % 3] = (scale * EXTENT).ln();
        sightings[splat] = (1 + splat % 7) as f32;
        pulls[splat] = pull * sightings[splat];
    }
    setup
}

/// Every mix of values on either side of each threshold.
fn mixes() -> Vec<[f32; 3]> {
    let with_pulls = |opacity, scale| [0.0, 1.9e-4, 2.1e-4].map(|pull| [opacity, scale, pull]);
    let with_scales =
        |opacity| [0.009, 0.011, 0.09, 0.11, 0.15, 0.17].map(|scale| with_pulls(opacity, scale));
    [0.0049, 0.0051, 0.7].map(with_scales).as_flattened().as_flattened().to_vec()
}

/// gsplat grows first, and then prunes.
fn fate(step: u32, [opacity, scale, pull]: [f32; 3]) -> Fate {
    let (fate, scale) = match (pull > 2e-4, scale > 0.01) {
        (false, _) => (Fate::Stays, scale),
        (true, false) => (Fate::IsCopied, scale),
        (true, true) => (Fate::IsSplit, scale / 1.6),
    };
    if opacity < 0.005 || (step > 3000 && scale > 0.1) { Fate::Goes } else { fate }
}

fn assert_fates(before: &Snapshot, after: &Snapshot, fates: &[Fate], label: &str) {
    let resets = before.step.is_multiple_of(3000);
    assert!(after.tallies.iter().flatten().all(|&tally| tally == 0.0), "{label}");
    for ((parent, children), &fate) in offspring(before, after).iter().enumerate().zip(fates) {
        let label = format!("splat {parent}, which {fate:?}, {label}");
        let (count, heirs) = [(0, 0), (1, 1), (2, 1), (2, 0)][fate as usize];
        assert_eq!(children.len(), count, "{label}");
        let is_heir = |child: usize| after.moments[0].means[child][0] != 0.0;
        assert_eq!(children.iter().filter(|&&child| is_heir(child)).count(), heirs, "{label}");
        for &child in children {
            let mut wanted = row(&before.splats, parent).map(<[f32]>::to_vec);
            if fate == Fate::IsSplit {
                let offset = offset_in_scales(&before.splats, parent, after.splats.means[child], 1.0);
                assert!(offset.iter().all(|part| part.abs() < 6.0) && offset != [0.0; 3], "{label}");
                wanted[0] = after.splats.means[child].to_vec();
                wanted[2].iter_mut().for_each(|log| *log -= 1.6_f32.ln());
            }
            wanted[3][0] = wanted[3][0].min(if resets { logit(0.01) } else { f32::MAX });
            let found = row(&after.splats, child).concat();
            assert!(found.iter().zip(wanted.concat()).all(|(a, b)| (a - b).abs() < 2e-6), "{label}");
            for (moments, kept) in after.moments.iter().zip([0.9, 0.999e30]) {
                for (nth, values) in row(moments, child).iter().enumerate() {
                    let wanted = if is_heir(child) && !(resets && nth == 3) { kept } else { 0.0 };
                    assert!(values.iter().all(|value| (value - wanted).abs() <= 1e-6 * wanted), "{label}");
                }
            }
        }
    }
}

#[test]
fn splats_are_copied_split_pruned_and_reset() {
    for step in [1100, 3000, 3100] {
        let (setup, fates) =
            (setup(step, &mixes()), Vec::from_iter(mixes().into_iter().map(|it| fate(step, it))));
        for device in devices() {
            assert_fates(
                &setup.snapshot,
                &setup.after(&device, 1),
                &fates,
                &format!("at {step} on {device}"),
            );
        }
    }
}

#[test]
fn the_hardest_pulled_fill_the_room_under_the_cap() {
    // The first four are faint and leave room, though they are pulled hardest.
    let rank = |splat: usize| if splat < 4 { 50 } else { splat * 7 % 36 };
    let splats =
        (0..40).map(|splat| [if splat < 4 { 0.001 } else { 0.5 }, 0.005, 3e-4 + 1e-5 * rank(splat) as f32]);
    let setup = setup(1100, &splats.collect::<Vec<_>>());
    // A cap below the number of splats only stops growth.
    for (cap, copies) in [(45, 9), (40, 4), (71, 35), (72, 36), (10, 4)] {
        let fate = |splat| match rank(splat) {
            50 => Fate::Goes,
            rank if rank >= 36 - copies => Fate::IsCopied,
            _ => Fate::Stays,
        };
        let (setup, fates) =
            (setup.clone().with(|it| it.settings.max_splats = cap), Vec::from_iter((0..40).map(fate)));
        for device in devices().iter().take(if cap == 45 { usize::MAX } else { 1 }) {
            assert_fates(
                &setup.snapshot,
                &setup.after(device, 1),
                &fates,
                &format!("under {cap} on {device}"),
            );
        }
    }
}

#[test]
fn equal_pulls_do_not_break_the_cap() {
    let setup = setup(1100, &[[0.5, 0.005, f32::INFINITY]; 30]).with(|setup| setup.settings.max_splats = 40);
    assert!((30..=40).contains(&setup.after(&cpu(), 1).splats.means.len()));
}

#[test]
fn the_halves_of_a_split_are_drawn_from_the_splat() {
    let setup = setup(1100, &[[0.5, 0.05, 1.0]; 5000]);
    let (before, after) = (&setup.snapshot, setup.after(&cpu(), 1));
    let offsets = offspring(before, &after).into_iter().enumerate().map(|(parent, children)| {
        [0, 1].map(|nth| offset_in_scales(&before.splats, parent, after.splats.means[children[nth]], 1.0))
    });
    let offsets: Vec<_> = offsets.collect();
    assert_standard_normal(offsets.as_flattened());
    assert_standard_normal(&Vec::from_iter(offsets.iter().map(|[a, b]| [a[0], b[0], b[1]])));
}

#[test]
fn refinement_keeps_to_its_schedule() {
    let grows = |strategy, steps, step| {
        let mut setup = Setup::inert(strategy, 1, step).with(|setup| setup.settings.steps = steps);
        setup.snapshot.tallies[0][0] = 1.0;
        setup.after(&cpu(), 1).splats.means.len() == 2
    };
    for (strategy, steps, refining, others) in [
        (Strategy::Default, 30_000, [600, 700, 14_900], [0, 500, 650, 15_000]),
        (Strategy::Mcmc, 30_000, [600, 15_000, 24_900], [500, 599, 601, 25_000]),
        (Strategy::Mcmc, 3500, [300, 350, 2900], [250, 325, 2950, 3499]),
        (Strategy::Mcmc, 500, [150, 175, 400], [100, 125, 160, 425]),
    ] {
        assert_eq!(refining.map(|step| grows(strategy, steps, step)), [true; 3], "{strategy:?} in {steps}");
        assert_eq!(others.map(|step| grows(strategy, steps, step)), [false; 4], "{strategy:?} in {steps}");
    }
}

#[test]
fn if_all_are_dead_all_stay() {
    for strategy in [Strategy::Default, Strategy::Mcmc] {
        let setup =
            Setup::inert(strategy, 33, 1100).with(|setup| setup.snapshot.splats.opacity_logits.fill(-9.0));
        for device in devices() {
            let after = setup.after(&device, 2);
            assert_eq!(after.splats.opacity_logits, [-9.0; 33], "{strategy:?} on {device}");
        }
    }
}
