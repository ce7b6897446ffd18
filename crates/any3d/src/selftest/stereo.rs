//! The work that checks stereo matching.

use super::{Answer, noise};
use crate::Device;
use crate::image::Image;
use crate::runtime::Result;
use crate::stereo::{Sample, SemiGlobalMatching};

/// The disparities of a wall, with -1 for a hole.
fn of_wall<T: Sample>(
    device: &Device,
    matching: SemiGlobalMatching,
    sample: fn(u8) -> T,
) -> Result<Vec<f32>> {
    let (width, height, shift) = (26, 6, 5);
    let wall: Vec<_> = noise(width * height + shift).map(|word| sample(word as u8)).collect();
    let left = Image::upload(device, &wall[..width * height], width, height, 1)?;
    let right = Image::upload(device, &wall[shift..], width, height, 1)?;
    Ok(matching.compute(&left, &right)?.download()?.into_iter().map(|value| value.max(-1.0)).collect())
}

pub(super) fn disparities(device: &Device) -> Result<Answer> {
    let (usual, mut answer) = (SemiGlobalMatching::new(), Answer::default());
    answer.exact("8 bits", &of_wall(device, usual, u8::from)?);
    answer.exact("16 bits", &of_wall(device, usual.disparities(48).paths(4), u16::from)?);
    answer.exact("floats", &of_wall(device, usual.disparities(16).paths(4), f32::from)?);
    Ok(answer)
}
