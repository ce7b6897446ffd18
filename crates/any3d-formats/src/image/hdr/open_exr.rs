//! OpenEXR.

use std::io::Cursor;
use std::path::Path;

use exr::prelude::{
    AnyChannel, AnyChannels, Encoding, FlatSamples, MetaData, ReadChannels, ReadLayers, Text, WritableImage,
};

use super::{HdrImage, HdrSamples};
use crate::error::{bail, error, quoted};
use crate::image::checked_pixel_count;
use crate::io::{check_expansion, write_unsynced};
use crate::{Error, Result};

const NAMES: [&str; 4] = ["R", "G", "B", "A"];
const MAX_SAMPLES: usize = 1 << 30;

fn explain(cause: exr::error::Error) -> Error {
    match cause {
        exr::error::Error::NotSupported(what) => {
            error!(Unsupported, "this kind of OpenEXR is not read: {what}")
        }
        other => error!(Invalid, "this is not valid OpenEXR: {other}"),
    }
}

pub(super) fn decode(bytes: &[u8]) -> Result<HdrImage> {
    let side = |side: usize| side.try_into().unwrap_or(u32::MAX);
    for header in MetaData::read_from_buffered(bytes, false).map_err(explain)?.headers {
        let pixels = checked_pixel_count([header.layer_size.0, header.layer_size.1].map(side))?;
        if pixels.saturating_mul(header.channels.list.len()) > MAX_SAMPLES {
            bail!(Limit, "the image is past the limit of 2^30 samples");
        }
        let floats = pixels * header.channels.list.len().max(NAMES.len());
        check_expansion("the image", 4 * floats as u64, bytes.len() as u64)?;
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
    let image = reader.first_valid_layer().all_attributes().from_buffered(Cursor::new(bytes));
    let layer = image.map_err(explain)?.layer_data;
    let pixels = vec![[0.0, 0.0, 0.0, 1.0]; layer.size.area()];
    let mut image = HdrImage::new([layer.size.0, layer.size.1].map(side), pixels);
    let is_grey = !layer.channel_data.list.iter().any(|channel| channel.name.eq("R"));
    for AnyChannel { name, sample_data, .. } in layer.channel_data.list {
        let name = name.to_string();
        let own = NAMES.iter().position(|&own| own == name).map(|at| at..at + 1);
        match (own.or((is_grey && name == "Y").then_some(0..3)), sample_data) {
            (Some(parts), samples) => {
                let pairs = image.pixels.iter_mut().zip(samples.values_as_f32());
                pairs.for_each(|(pixel, value)| pixel[parts.clone()].fill(value));
            }
            (None, FlatSamples::U32(ids)) => image.extras.push((name, HdrSamples::U32(ids))),
            (None, samples) => image.extras.push((name, HdrSamples::F32(samples.values_as_f32().collect()))),
        }
    }
    Ok(image)
}

/// Writes OpenEXR of 32-bit samples, with ZIP compression. The file appears complete or not at all.
pub fn write_exr(path: impl AsRef<Path>, image: &HdrImage) -> Result<()> {
    let path = path.as_ref();
    let write = |bytes: Vec<u8>| write_unsynced(path, |out| out.write_all(&bytes));
    encode(image).and_then(write).map_err(|error| error.in_file(path))
}

fn encode(image: &HdrImage) -> Result<Vec<u8>> {
    let count = checked_pixel_count(image.size)?;
    let colors =
        (0..4).map(|at| (NAMES[at], FlatSamples::F32(image.pixels.iter().map(|pixel| pixel[at]).collect())));
    let extras = image.extras.iter().map(|(name, samples)| match samples.clone() {
        HdrSamples::F32(samples) => (&name[..], FlatSamples::F32(samples)),
        HdrSamples::U32(samples) => (&name[..], FlatSamples::U32(samples)),
    });
    let channels = colors.chain(extras).map(|(name, samples)| match Text::new_or_none(name) {
        _ if samples.len() != count => {
            bail!(Invalid, "the channel {} has {} samples for {count} pixels", quoted(name), samples.len())
        }
        Some(name) => Ok(AnyChannel::new(name, samples)),
        None => bail!(Invalid, "{} cannot be the name of a channel", quoted(name)),
    });
    let channels = AnyChannels::sort(channels.collect::<Result<_>>()?);
    let (size, mut bytes) = ((image.size[0] as usize, image.size[1] as usize), Cursor::new(Vec::new()));
    let image = exr::prelude::Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, channels);
    image.write().to_buffered(&mut bytes).map_err(explain)?;
    Ok(bytes.into_inner())
}
