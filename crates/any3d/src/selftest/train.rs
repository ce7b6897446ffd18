//! The work that checks the parts of splat training.

use super::{Answer, noise, signed_noise};
use crate::Device;
use crate::runtime::Result;
use crate::train::{Adam, StoredShapes, adam_step, add_position_noise, relocate};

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
