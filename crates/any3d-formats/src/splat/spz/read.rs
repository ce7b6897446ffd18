//! Decodes the arrays of SPZ versions 1 to 4.

use std::array::from_fn;
use std::f32::consts::FRAC_1_SQRT_2;

use half::f16;

use super::axes::Flip;
use super::{ANTIALIASED, COLOR_SCALE, LOG_SCALES, container};
use crate::Result;
use crate::io::Input;
use crate::splat::{SplatCloud, SplatKind, quantise, terms};

pub(in crate::splat) fn read(input: Input) -> Result<SplatCloud> {
    let (header, [means, opacities, colors, scales, rotations, rest]) = container::open(input)?;
    let mut cloud = SplatCloud::with_capacity(header.count, header.degree)?;
    if header.flags & ANTIALIASED != 0 {
        cloud.kind = SplatKind::Antialiased;
    }

    if header.version == 1 {
        cloud.means.extend(triples(means.as_chunks().0, |bytes| f16::from_le_bytes(bytes).to_f32()));
    } else {
        let step = 0.5f32.powi(header.fraction_bits.into());
        let coordinate =
            |[low, middle, high]: [u8; 3]| (i32::from_le_bytes([0, low, middle, high]) >> 8) as f32 * step;
        cloud.means.extend(triples(means.as_chunks().0, coordinate));
    }
    if header.version < 3 {
        let vectors = triples(&rotations, |byte| f32::from(byte) / 127.5 - 1.0);
        cloud.quats.extend(vectors.map(|vector| quantise::completed(0, vector)));
    } else {
        cloud.quats.extend(rotations.as_chunks().0.iter().map(|&word| rotation(u32::from_le_bytes(word))));
    }
    cloud.opacity_logits.extend(opacities.into_iter().map(quantise::opacity_logit));
    cloud.log_scales.extend(triples(&scales, |byte| f32::from(byte) / 16.0 + LOG_SCALES.start()));
    let mut rest = triples(&rest, |byte| f32::from(byte) / 128.0 - 1.0);
    for constant in triples(&colors, |byte| (quantise::unit(byte) - 0.5) / COLOR_SCALE) {
        cloud.harmonics.push(constant);
        cloud.harmonics.extend(rest.by_ref().take(terms(header.degree) - 1));
    }
    turn_upright(&mut cloud, header.system);
    Ok(cloud)
}

/// Brings a cloud to a PLY's axes. One whose z is vertical stays as it is, and says so.
fn turn_upright(cloud: &mut SplatCloud, system: Option<u32>) {
    // The bits of one less than a system's number say: x is right, the vertical axis points up, z is forward.
    let sign = |system: u32, bit: u32| if (system - 1) >> bit & 1 == 1 { 1.0 } else { -1.0 };
    let flip = Flip::new(match system {
        Some(system @ 1..=8) => [sign(system, 0), -sign(system, 1), sign(system, 2)],
        Some(system @ 9..=16) => {
            cloud.up = Some([0.0, 0.0, sign(system, 1)]);
            return;
        }
        _ => Flip::USUAL,
    });
    cloud.means.iter_mut().for_each(|mean| *mean = flip.mean(*mean));
    cloud.quats.iter_mut().for_each(|quat| *quat = flip.quat(*quat));
    for harmonics in cloud.harmonics.chunks_mut(terms(cloud.degree)) {
        harmonics.iter_mut().enumerate().for_each(|(nth, term)| *term = flip.term(nth, *term));
    }
}

fn triples<T: Copy>(stored: &[T], decode: impl Fn(T) -> f32) -> impl Iterator<Item = [f32; 3]> {
    stored.as_chunks().0.iter().map(move |triple| triple.map(&decode))
}

/// From the top: which of x, y, z and w is the largest, then a sign and 9 bits for each of the others.
fn rotation(word: u32) -> [f32; 4] {
    let others = from_fn(|nth| {
        let field = word >> (20 - 10 * nth);
        let size = (field & 511) as f32 / 511.0 * FRAC_1_SQRT_2;
        if field & 512 == 0 { size } else { -size }
    });
    let [x, y, z, w] = quantise::completed(word as usize >> 30, others);
    [w, x, y, z]
}
