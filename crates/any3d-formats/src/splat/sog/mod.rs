//! PlayCanvas's SOG: lossless images with a pixel for each splat, and a `meta.json` that says what they mean.

mod images;
mod meta;
mod source;

use std::array::from_fn;
use std::path::Path;

use images::{SMALL_IMAGE_PIXELS, bounded_pixels, image_size, max_file_bytes, splat_pixels};
use meta::{Codebook, Meta};
pub(super) use source::META;
use source::Source;

use super::{SplatCloud, quantise, terms};
use crate::Result;
use crate::error::{bail, quoted};

const MAX_META_BYTES: u64 = 16 << 20;
/// The low bytes of real means are noise, and take about three bytes a splat.
const MAX_SPLATS_PER_BYTE: usize = 16;
const PALETTE_ENTRIES_PER_ROW: usize = 64;

pub(super) fn read(path: &Path) -> Result<SplatCloud> {
    let (mut source, name) = Source::open(path)?;
    let meta = source.decode(&name, MAX_META_BYTES, Meta::parse)?;
    let count = meta.count;
    source.archive_bytes().map_or(Ok(()), |bytes| check_compression(count, bytes as usize))?;
    let ([low_bytes, high_bytes], bounds) = &meta.means;
    let low_bytes = source.decode(low_bytes, max_file_bytes(count), |bytes| {
        check_compression(count, bytes.len())?;
        splat_pixels(bytes, count)
    })?;
    let palette = meta.rest.as_ref().map(|([name, _], codebook)| {
        source.decode(name, max_file_bytes(0), |bytes| Palette::decode(bytes, codebook))
    });
    let palette = palette.transpose()?;
    let mut pixels =
        |name: &str| source.decode(name, max_file_bytes(count), |bytes| splat_pixels(bytes, count));

    let mut cloud = SplatCloud::with_capacity(count, palette.as_ref().map_or(0, |palette| palette.degree))?;
    cloud.kind = meta.kind;
    cloud.means.extend(low_bytes.into_iter().zip(pixels(high_bytes)?).map(|(low, high)| {
        from_fn(|axis| {
            let share = f32::from(u16::from_le_bytes([low[axis], high[axis]])) / 65535.0;
            let logarithm = quantise::lerp(bounds[axis][0], bounds[axis][1], share);
            logarithm.abs().exp_m1().copysign(logarithm)
        })
    }));
    for (splat, [a, b, c, tag]) in pixels(&meta.quats)?.into_iter().enumerate() {
        let Some(largest) = tag.checked_sub(252) else {
            bail!(Invalid, "{}: splat {splat} has an alpha of {tag}, not 252 to 255", quoted(&meta.quats));
        };
        cloud.quats.push(quantise::from_smallest_three(largest.into(), [a, b, c].map(quantise::unit)));
    }
    cloud.log_scales.extend(pixels(&meta.scales.0)?.into_iter().map(|pixel| look_up(&meta.scales.1, pixel)));

    let labels = meta.rest.as_ref().map_or(Ok(Vec::new()), |([_, name], _)| pixels(name))?;
    for (splat, pixel) in pixels(&meta.colors.0)?.into_iter().enumerate() {
        let [red, green, blue, opacity] = look_up(&meta.colors.1, pixel);
        cloud.opacity_logits.push(opacity);
        cloud.harmonics.push([red, green, blue]);
        if let Some(palette) = &palette {
            let label = u16::from_le_bytes([labels[splat][0], labels[splat][1]]);
            let Some(rest) = palette.terms.chunks(terms(palette.degree) - 1).nth(label.into()) else {
                bail!(Invalid, "splat {splat} has the label {label}, which is past the end of the palette");
            };
            cloud.harmonics.extend(rest);
        }
    }
    Ok(cloud)
}

fn check_compression(count: usize, bytes: usize) -> Result<()> {
    if count > (bytes * MAX_SPLATS_PER_BYTE).max(SMALL_IMAGE_PIXELS) {
        bail!(Limit, "{count} splats in {bytes} bytes are past the limit of compression");
    }
    Ok(())
}

/// The terms after the constant one that splats choose among.
struct Palette {
    degree: u32,
    terms: Vec<[f32; 3]>,
}

impl Palette {
    fn decode(bytes: &[u8], codebook: &Codebook) -> Result<Self> {
        let width = image_size(bytes)?[0] as usize;
        let has_width = |&degree: &u32| PALETTE_ENTRIES_PER_ROW * (terms(degree) - 1) == width;
        let Some(degree) = (1..=SplatCloud::MAX_DEGREE).find(has_width) else {
            bail!(Invalid, "a palette that is {width} pixels wide fits no degree");
        };
        let term = |pixel: [u8; 4]| from_fn(|channel| codebook[usize::from(pixel[channel])]);
        Ok(Self { degree, terms: bounded_pixels(bytes, 0)?.into_iter().map(term).collect() })
    }
}

fn look_up<const N: usize>(codebooks: &[Codebook; N], pixel: [u8; 4]) -> [f32; N] {
    from_fn(|channel| codebooks[channel][usize::from(pixel[channel])])
}
