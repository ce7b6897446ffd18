//! The work that checks the parts of splat training.

use super::{Answer, noise, signed_noise};
use crate::Device;
use crate::runtime::Result;
use crate::train::{
    Adam, BilateralSlice, Images, Layout, Padding, Positions, Ssim, StoredShapes, adam_step,
    add_position_noise, relocate, total_variation, total_variation_gradients,
};

const SPLATS: usize = 301;

/// Fixed values from 0 to 1.
fn unit_noise(len: usize) -> Vec<f32> {
    signed_noise(len).iter().map(|value| value.abs()).collect()
}

pub(super) fn updates(device: &Device) -> Result<Answer> {
    let mut answer = Answer::default();
    let triples = |extra: usize| device.upload(signed_noise(3 * SPLATS + extra).as_chunks::<3>().0);
    let (mut means, scales, shifts) = (triples(0)?, triples(1)?, triples(2)?);

    let (mut first, mut second) = (device.zeros(3 * SPLATS)?, device.upload(&unit_noise(3 * SPLATS))?);
    let selected = device.upload(&noise(SPLATS).map(|word| word as u8 % 3).collect::<Vec<_>>())?;
    let adam = Adam { learning_rate: 0.01, betas: [0.9, 0.999], epsilon: 1e-15 };
    let moments = [first.out(), second.out()];
    adam_step(device, adam, means.out().cast(), shifts.view().cast(), moments, Some(selected.view()))?;
    answer.exact("stepped values", &means.download()?);
    answer.exact("moments", &[first.download()?, second.download()?].concat());

    let quats = device.upload(signed_noise(4 * SPLATS).as_chunks().0)?;
    let logits = device.upload(&signed_noise(SPLATS).iter().map(|value| 8.0 * value).collect::<Vec<_>>())?;
    let shapes =
        StoredShapes { quats: quats.view(), log_scales: scales.view(), opacity_logits: logits.view() };
    add_position_noise(device, means.out(), shapes, shifts.view(), 0.5)?;
    answer.exact("moved means", &means.download()?);

    let opacities = device.upload(&unit_noise(SPLATS))?;
    let copies = device.upload(&noise(SPLATS).map(|word| word.cast_signed() % 9).collect::<Vec<_>>())?;
    let relocated = relocate(device, opacities.view(), scales.view(), copies.view(), 6)?;
    answer.exact("relocated opacities", &relocated.opacities.download()?);
    answer.exact("relocated scales", &relocated.scales.download()?);
    Ok(answer)
}

pub(super) fn similarity(device: &Device) -> Result<Answer> {
    let shape = [1, 3, 13, 60];
    let len = shape.iter().product();
    let (images, targets) = (device.upload(&unit_noise(len))?, device.upload(&unit_noise(len + 1)[1..])?);
    let images = Images::new(images.view(), shape, Layout::Interleaved)?;
    let ssim = Ssim::new(images, Images::new(targets.view(), shape, Layout::Planar)?, Padding::Valid);
    let (result, upstream) = (ssim.derivatives(true).run(device)?, device.upload(&[-0.2])?);
    let derivatives = result.derivatives.expect("the derivatives were asked for");
    let mut answer = Answer::default();
    answer.exact("mean", &result.mean.download()?);
    answer.exact("gradients", &ssim.backward(device, derivatives.view(), upstream.view())?.download()?);
    Ok(answer)
}

pub(super) fn bilateral_grids(device: &Device) -> Result<Answer> {
    let (size, width, height) = ([8, 3, 4], 50, 6);
    let grids = device.upload(&signed_noise(2 * 12 * size.iter().product::<usize>()))?;
    let colours = device.upload(unit_noise(2 * 3 * width * height).as_chunks().0)?;
    let weights = device.upload(signed_noise(3 * colours.len() + 1).as_chunks().0)?;
    let (grids, positions) = (grids.view(), Positions::Raster { width, height });
    let slice = BilateralSlice { grids, size, indices: None, colours: colours.view(), positions };
    let mut answer = Answer::default();
    answer.exact("colours", &slice.run(device)?.download()?);
    answer.exact(
        "colour gradients",
        &slice.pixel_gradients(device, weights.view(), false)?.colours.download()?,
    );
    answer.rounded("grid gradients", slice.grid_gradients(device, weights.view())?.download()?);

    let variation = total_variation(device, grids, size)?;
    answer.exact("total variation", &variation.download()?);
    answer.exact(
        "its gradients",
        &total_variation_gradients(device, grids, size, variation.view())?.download()?,
    );
    Ok(answer)
}
