//! The parameters in the groups that have rates, or sizes of gradients, of their own.

use any3d::train::Parameters;

use crate::splat::reference::linear::{axes, constants, minus, times};

pub const GROUPS: [&str; 8] =
    ["means", "quats", "scales", "opacities", "band 0", "band 1", "band 2", "band 3"];

/// The values of one splat in each group. Bands past the degree are empty.
pub fn row(parameters: &Parameters, splat: usize) -> [&[f32]; 8] {
    let terms = parameters.harmonics.len() / parameters.means.len();
    let band = |band: usize| {
        let own = &parameters.harmonics[splat * terms..][..terms];
        own.get(band * band..(band + 1).pow(2)).unwrap_or_default().as_flattened()
    };
    [
        &parameters.means[splat],
        &parameters.quats[splat],
        &parameters.log_scales[splat],
        &parameters.opacity_logits[splat..=splat],
        band(0),
        band(1),
        band(2),
        band(3),
    ]
}

/// The values of some splats in one group.
pub fn group(parameters: &Parameters, nth: usize, splats: impl IntoIterator<Item = usize>) -> Vec<f64> {
    splats.into_iter().flat_map(|splat| widened(row(parameters, splat)[nth])).collect()
}

pub fn widened(values: &[f32]) -> Vec<f64> {
    values.iter().map(|&value| value.into()).collect()
}

/// Parameters of the same sizes.
pub fn filled(like: &Parameters, mut value: impl FnMut() -> f32) -> Parameters {
    let mut filled = like.clone();
    let Parameters { means, quats, log_scales, opacity_logits, harmonics, .. } = &mut filled;
    let triples = [means, log_scales, harmonics].into_iter().flatten().flatten();
    triples.chain(quats.as_flattened_mut()).chain(opacity_logits).for_each(|place| *place = value());
    filled
}

/// A point's offset from a splat along the splat's axes, over a power of its scales.
pub fn offset_in_scales(parameters: &Parameters, splat: usize, point: [f32; 3], power: f64) -> [f64; 3] {
    let offset = minus(constants(point), constants(parameters.means[splat]));
    let local = times(axes(constants(parameters.quats[splat])), offset);
    [0, 1, 2].map(|axis| local[axis].value / (power * f64::from(parameters.log_scales[splat][axis])).exp())
}
