//! Renderings and their scores, against float64.

use any3d::train::{Score, Strategy};
use any3d_suite::{cpu, devices};

use super::groups::widened;
use super::loss::{Pair, mean};
use super::setup::{Setup, Shot};
use super::{METHODS, recipe};
use crate::splat::outcome::assert_image;
use crate::splat::reference::linear::{constants, minus};
use crate::splat::reference::render_weighted;

#[test]
fn scores_follow_their_definitions() {
    let shots =
        [Shot::new(2, [21, 17]), Shot::new(2, [24, 13]).with_alpha().masked_before(9), Shot::new(2, [9, 12])];
    for (method, shot) in METHODS.into_iter().zip(shots) {
        // The grids have no part in it.
        let setup = Setup::new(method, Strategy::Mcmc, 40, 3).at(30_000).graded();
        let background = setup.settings.background;
        let images =
            render_weighted(&recipe::case(&setup, &shot.view, background), &Default::default()).images;
        let colors: Vec<_> = images["colors"].chunks(4).map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect();
        assert!(colors.as_flattened().iter().any(|&channel| channel > 1.0), "nothing is clamped");
        let clamped = colors.iter().map(|color| constants(color.map(|channel| channel.min(1.0))));
        let pair = Pair::new(&shot, background, clamped.collect());
        let counts = |&pixel: &usize| shot.mask.as_ref().is_none_or(|mask| mask[pixel]);
        let errors = (0..colors.len())
            .filter(counts)
            .flat_map(|at| minus(pair.colors[at], constants(pair.targets[at])));
        let psnr = -10.0 * mean(errors.map(|error| error.squared())).value.log10();
        let ssim = mean(pair.windowed().filter(counts).map(|pixel| pair.similarity(pixel))).value;
        for device in devices() {
            let (mut trainer, label) = (setup.trainer(&device), format!("{method:?} on {device}"));
            assert_image(
                &widened(trainer.render(&shot.view).unwrap().as_flattened()),
                colors.as_flattened(),
                &label,
            );
            let score = trainer.score(&shot.view, &shot.photo(&device)).unwrap().unwrap();
            assert!((score.psnr - psnr).abs() < 1e-3, "{label} has {score:?}, not {psnr} dB");
            assert!((score.ssim - ssim).abs() < 1e-4, "{label} has {score:?}, not {ssim}");
        }
    }
}

#[test]
fn a_perfect_rendering_scores_100_db_and_a_hidden_photo_nothing() {
    let (device, mut shot) = (cpu(), Shot::new(0, [12, 12]));
    let mut trainer = Setup::inert(Strategy::Mcmc, 1, 0).trainer(&device);
    let mut score = |shot: &Shot| trainer.score(&shot.view, &shot.photo(&device)).unwrap();
    let noisy = score(&shot).unwrap();
    shot.pixels.fill([255, 255, 255, 0]);
    let perfect = score(&shot).unwrap();
    assert!(perfect.psnr == 100.0 && (perfect.ssim - 1.0).abs() < 1e-6, "{perfect:?}");
    assert_eq!(score(&shot.masked_before(12)), None);

    let mean = Score::mean(&[noisy, perfect]).unwrap();
    assert_eq!([mean.psnr, mean.ssim], [(noisy.psnr + 100.0) / 2.0, (noisy.ssim + perfect.ssim) / 2.0]);
    assert_eq!(Score::mean(&[]), None);
}
