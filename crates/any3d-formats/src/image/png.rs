//! PNG, read and written.

use std::borrow::Cow;
use std::io::Cursor;
use std::path::Path;

use png::{
    BitDepth, ColorType, Compression, Decoder, DecodingError, Encoder, EncodingError, Transformations, Writer,
};

use super::{Channels, Image, ImageSamples, backed_pixel_count, exif, zeroed};
use crate::error::error;
use crate::io::{MAX_DEFLATE_RATIO, write_unsynced};
use crate::{Error, Result};

pub(super) fn size(bytes: &[u8]) -> Result<[u32; 2]> {
    Ok(Decoder::new(Cursor::new(bytes)).read_header_info().map_err(explain)?.size().into())
}

pub(super) fn decode(bytes: &[u8]) -> Result<Image> {
    let mut header = Decoder::new(Cursor::new(bytes));
    let header = header.read_header_info().map_err(explain)?;
    let size = header.size().into();
    backed_pixel_count(size, bytes.len(), (8 * MAX_DEFLATE_RATIO).div_ceil(header.bits_per_pixel() as u64))?;
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let mut reader = decoder.read_info().map_err(explain)?;
    let (color, depth) = reader.output_color_type();
    let channels = match color {
        ColorType::Grayscale => Channels::Grey,
        ColorType::GrayscaleAlpha => Channels::GreyAlpha,
        ColorType::Rgb | ColorType::Indexed => Channels::Rgb,
        ColorType::Rgba => Channels::Rgba,
    };
    let is_wide = depth == BitDepth::Sixteen;
    let mut data = zeroed(size, channels.count() * if is_wide { 2 } else { 1 })?;
    reader.next_frame(&mut data).map_err(explain)?;
    reader.finish().map_err(explain)?;
    let samples = if is_wide {
        ImageSamples::U16(data.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair)).collect())
    } else {
        ImageSamples::U8(data)
    };
    let exif_orientation = exif::orientation(reader.info().exif_metadata.as_deref());
    Ok(Image { size, channels, samples, exif_orientation })
}

fn explain(cause: DecodingError) -> Error {
    match cause {
        // The bytes are in memory, so only their end can fail a read.
        DecodingError::IoError(_) => error!(Truncated, "the PNG file is truncated"),
        _ => error!(Invalid, "the PNG file is damaged: {cause}"),
    }
}

/// Writes an image as PNG, with its own channels and depth, whatever the file's extension.
///
/// The file appears complete or not at all, and an existing one survives any failure.
pub fn write_png(path: impl AsRef<Path>, image: &Image) -> Result<()> {
    let path = path.as_ref();
    write(path, image).map_err(|error| error.in_file(path))
}

fn write(path: &Path, image: &Image) -> Result<()> {
    let [width, height] = image.size;
    image.check_size()?;
    let (depth, data) = match &image.samples {
        ImageSamples::U8(samples) => (BitDepth::Eight, Cow::from(samples)),
        ImageSamples::U16(samples) => {
            (BitDepth::Sixteen, samples.iter().flat_map(|v| v.to_be_bytes()).collect())
        }
    };
    write_unsynced(path, |out| {
        let mut encoder = Encoder::new(out, width, height);
        encoder.set_color(match image.channels {
            Channels::Grey => ColorType::Grayscale,
            Channels::GreyAlpha => ColorType::GrayscaleAlpha,
            Channels::Rgb => ColorType::Rgb,
            Channels::Rgba => ColorType::Rgba,
        });
        encoder.set_depth(depth);
        encoder.set_compression(Compression::Fast);
        let finish = |mut writer: Writer<_>| writer.write_image_data(&data).and_then(|()| writer.finish());
        // The crate's own conversion would lose the kind of error, such as a full disk.
        encoder.write_header().and_then(finish).map_err(|cause| match cause {
            EncodingError::IoError(cause) => cause,
            other => other.into(),
        })
    })
}
