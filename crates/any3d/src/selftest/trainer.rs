//! The work that checks the trainer's steps and its refinement.

use super::{Answer, noise, signed_noise};
use crate::Device;
use crate::runtime::Result;
use crate::train::{Method, Parameters, Photo, Settings, Snapshot, Strategy, Trainer, View};

const SPLATS: usize = 45;
const SIZE: [u32; 2] = [19, 12];
const PIXELS: usize = (SIZE[0] * SIZE[1]) as usize;

/// Late enough for all harmonics and for the penalties of surfels. A refinement follows it.
const STEP: u32 = 7100;

/// The values of two bilateral grids.
const GRID_VALUES: usize = 2 * 12 * 8 * 16 * 16;

/// Translucent splats of middling colours about the origin.
fn snapshot(step: u32) -> Snapshot {
    let (noise, mut snapshot) = (signed_noise(11 * SPLATS), Snapshot::default());
    let (rows, splats) = (noise.as_chunks::<11>().0.iter(), &mut snapshot.splats);
    splats.means = rows.clone().map(|it| [2.5 * it[0], 1.5 * it[1], it[2]]).collect();
    splats.log_scales = rows.clone().map(|it| [it[3], it[4], it[5]].map(|value| 0.4 * value - 0.8)).collect();
    splats.quats = rows.clone().map(|it| [2.0, it[7], it[8], it[9]]).collect();
    splats.opacity_logits = rows.map(|it| it[10] - 0.5).collect();
    splats.harmonics =
        signed_noise(3 * 16 * SPLATS).as_chunks().0.iter().map(|term| term.map(|it| 0.15 * it)).collect();
    (snapshot.step, snapshot.extent) = (step, 40.0);
    snapshot
}

/// The state after one step, with two photos from a camera that has the origin so far before it.
fn stepped(device: &Device, mut settings: Settings, snapshot: &Snapshot, distance: f32) -> Result<Snapshot> {
    let pose = [[0.96, -0.28, 0.0, 0.0], [0.28, 0.96, 0.0, 0.0], [0.0, 0.0, 1.0, distance]];
    let view = View::pinhole(pose, SIZE, [14.0, 13.0], [9.0, 6.0]);
    // No rendered colour comes near these, so rounding turns no error's sign.
    let pixel = |word: u32| [word, word >> 1, word >> 2, 1].map(|bits| if bits & 1 == 1 { 255 } else { 0 });
    let mask: Vec<_> = (0..PIXELS).map(|pixel| pixel % 11 > 0).collect();
    let photo = Photo::upload(device, &noise(PIXELS).map(pixel).collect::<Vec<_>>(), Some(&mask))?;
    settings.background = [0.3, 0.5, 0.7];
    let mut trainer = Trainer::new(device, settings, &[view; 2], snapshot)?;
    trainer.step(&photo)?;
    trainer.snapshot()
}

/// First moments are linear in the gradients, while a stepped value takes the sign of the least error.
pub(super) fn steps(device: &Device) -> Result<Answer> {
    let (mut answer, mut settings) = (Answer::default(), Settings::default());
    for method in [Method::Gaussians, Method::Surfels, Method::Unscented] {
        settings.method = method;
        let Snapshot { moments: [first, _], tallies: [pulls, sightings], .. } =
            stepped(device, settings, &snapshot(STEP + 1), 4.0)?;
        answer.exact("sightings", &sightings);
        answer.rounded("pulls", pulls);
        answer.rounded("moments of means", first.means.into_flattened());
        answer.rounded("moments of rotations", first.quats.into_flattened());
        answer.rounded("moments of scales", first.log_scales.into_flattened());
        answer.rounded("moments of opacities", first.opacity_logits);
        answer.rounded("moments of colours", first.harmonics.into_flattened());
    }

    // Every tenth step centres the grids, which their vast second moments otherwise hold still.
    let (mut before, mut settings) = (snapshot(STEP + 9), Settings::default());
    before.grids = [signed_noise(GRID_VALUES), vec![0.0; GRID_VALUES], vec![1e30; GRID_VALUES]];
    settings.bilateral_grid = true;
    let [grids, ..] = stepped(device, settings, &before, -400.0)?.grids;
    answer.rounded("centred grids", grids);
    Ok(answer)
}

/// The camera sees nothing and the second moments are vast, so the step itself leaves nothing to rounding.
pub(super) fn refinements(device: &Device) -> Result<Answer> {
    let (mut answer, mut settings, mut before) = (Answer::default(), Settings::default(), snapshot(STEP));
    before.splats.opacity_logits.iter_mut().step_by(6).for_each(|dead| *dead = -6.0);
    before.splats.log_scales.iter_mut().step_by(2).for_each(|small| *small = small.map(|log| log - 1.0));
    before.moments = [before.splats.clone(), before.splats.clone()];
    let Parameters { means, quats, log_scales, opacity_logits, harmonics, .. } = &mut before.moments[1];
    [means, log_scales, harmonics].into_iter().for_each(|array| array.fill([1e30; 3]));
    quats.fill([1e30; 4]);
    opacity_logits.fill(1e30);
    before.tallies = [signed_noise(SPLATS).iter().map(|pull| 1e-3 * pull.abs()).collect(), vec![2.0; SPLATS]];
    for strategy in [Strategy::Mcmc, Strategy::Default] {
        settings.strategy = strategy;
        let Snapshot { splats, moments: [first, _], .. } = stepped(device, settings, &before, -400.0)?;
        answer.exact("means", &splats.means);
        answer.exact("scales", &splats.log_scales);
        answer.exact("opacities", &splats.opacity_logits);
        answer.exact("colours", &splats.harmonics);
        answer.exact("moments", &first.harmonics);
    }
    Ok(answer)
}
