//! WebP, lossy and lossless.

use std::io::Cursor;

use image_webp::{DecodingError, WebPDecoder};

use super::{Channels, Image, exif, zeroed};
use crate::error::{bail, error};
use crate::{Error, Result};

type Decoder<'a> = WebPDecoder<Cursor<&'a [u8]>>;

pub(super) fn decode(bytes: &[u8]) -> Result<Image> {
    let (mut decoder, size) = open(bytes)?;
    let channels = if decoder.has_alpha() { Channels::Rgba } else { Channels::Rgb };
    let mut samples = zeroed(size, channels.count())?;
    decoder.read_image(&mut samples).map_err(explain)?;
    let exif_orientation = exif::orientation(decoder.exif_metadata().ok().flatten().as_deref());
    Ok(Image { exif_orientation, ..Image::new(size, channels, samples) })
}

pub(super) fn open(bytes: &[u8]) -> Result<(Decoder<'_>, [u32; 2])> {
    // The decoder pads lossy data that ends early.
    let stated = bytes.as_chunks().0.get(1).map_or(0, |&length| u32::from_le_bytes(length));
    if (bytes.len() as u64) < u64::from(stated) + 8 {
        bail!(Truncated, "the WebP file is truncated");
    }
    let mut decoder = WebPDecoder::new(Cursor::new(bytes)).map_err(explain)?;
    // This bounds the metadata, which cannot be longer than the file.
    decoder.set_memory_limit(bytes.len());
    let size = decoder.dimensions().into();
    Ok((decoder, size))
}

fn explain(cause: DecodingError) -> Error {
    error!(Invalid, "the WebP file is damaged: {cause}")
}
