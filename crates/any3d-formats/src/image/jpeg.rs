//! JPEG, read and written. Missing or broken pixel data is an error, never a grey area.

use std::path::Path;

use jpeg_encoder::{ColorType, Encoder};
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{Channels, Image, ImageSamples, backed_pixel_count, exif, zeroed};
use crate::error::{bail, error};
use crate::io::write_unsynced;
use crate::{Error, Result};

/// A block takes at least a bit, and no sampling has fewer than one for 128 pixels.
const MAX_PIXELS_PER_BYTE: u64 = 1024;

type Decoder<'a> = JpegDecoder<ZCursor<&'a [u8]>>;

pub(super) fn decode(bytes: &[u8]) -> Result<Image> {
    let (mut decoder, size) = open(bytes)?;
    backed_pixel_count(size, bytes.len(), MAX_PIXELS_PER_BYTE)?;
    let (channels, space) = match decoder.input_colorspace() {
        Some(ColorSpace::Luma) => (Channels::Grey, ColorSpace::Luma),
        _ => (Channels::Rgb, ColorSpace::RGB),
    };
    // Only now strict: some cameras leave stray bytes between the headers, which harm no pixel.
    decoder.set_options(options().set_strict_mode(true).jpeg_set_out_colorspace(space));
    let mut samples = zeroed(size, channels.count())?;
    decoder.decode_into(&mut samples).map_err(explain)?;
    let exif_orientation = exif::orientation(decoder.exif().map(Vec::as_slice));
    Ok(Image { exif_orientation, ..Image::new(size, channels, samples) })
}

fn options() -> DecoderOptions {
    DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX)
}

pub(super) fn open(bytes: &[u8]) -> Result<(Decoder<'_>, [u32; 2])> {
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options().set_strict_mode(false));
    decoder.decode_headers().map_err(explain)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    Ok((decoder, [width as u32, height as u32]))
}

fn explain(cause: DecodeErrors) -> Error {
    match cause {
        _ if cause.is_recoverable_eof() => error!(Truncated, "the JPEG file is truncated"),
        DecodeErrors::Unsupported(scheme) => {
            error!(Unsupported, "this kind of JPEG is not read; save it as ordinary JPEG or PNG ({scheme:?})")
        }
        _ => error!(Invalid, "the JPEG file is damaged: {}", cause.to_string().trim()),
    }
}

/// Writes 8-bit grey or RGB as JPEG with a quality from 1 to 100, whatever the file's extension.
///
/// The file appears complete or not at all, and an existing one survives any failure.
pub fn write_jpeg(path: impl AsRef<Path>, image: &Image, quality: u8) -> Result<()> {
    let path = path.as_ref();
    let write = |bytes: Vec<u8>| write_unsynced(path, |out| out.write_all(&bytes));
    encode(image, quality).and_then(write).map_err(|error| error.in_file(path))
}

fn encode(image: &Image, quality: u8) -> Result<Vec<u8>> {
    image.check_size()?;
    if !(1..=100).contains(&quality) {
        bail!(Invalid, "the quality must be from 1 to 100, not {quality}");
    }
    let (samples, color) = match (&image.samples, image.channels) {
        (ImageSamples::U8(samples), Channels::Grey) => (samples, ColorType::Luma),
        (ImageSamples::U8(samples), Channels::Rgb) => (samples, ColorType::Rgb),
        _ => bail!(Unsupported, "JPEG holds neither alpha nor 16-bit samples; write the image as PNG"),
    };
    let ([width, height], mut bytes) = (image.size.map(|side| side as u16), Vec::new());
    let outcome = Encoder::new(&mut bytes, quality).encode(samples, width, height, color);
    outcome.map_err(|cause| error!(Invalid, "the image cannot be written as JPEG: {cause}"))?;
    Ok(bytes)
}
