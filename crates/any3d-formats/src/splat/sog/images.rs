//! Decodes a scene's images, after a check that they are no larger than its splats call for.

use std::io::Cursor;

use crate::Result;
use crate::error::{bail, error};
use crate::image::decode_image;

/// So many pixels may come from a file of any size. The largest palette has fewer.
pub(super) const SMALL_IMAGE_PIXELS: usize = 1 << 21;

/// Writers pad an image to a square or to a power of two.
fn max_pixels(count: usize) -> u64 {
    count.saturating_mul(4).max(SMALL_IMAGE_PIXELS) as u64
}

pub(super) fn max_file_bytes(count: usize) -> u64 {
    max_pixels(count).saturating_mul(5)
}

pub(super) fn bounded_pixels(bytes: &[u8], count: usize) -> Result<Vec<[u8; 4]>> {
    let [width, height] = image_size(bytes)?;
    if u64::from(width) * u64::from(height) > max_pixels(count) {
        bail!(Limit, "an image of {width} x {height} is past the limit of {} pixels", max_pixels(count));
    }
    Ok(decode_image(bytes)?.to_rgba8())
}

pub(super) fn splat_pixels(bytes: &[u8], count: usize) -> Result<Vec<[u8; 4]>> {
    let mut pixels = bounded_pixels(bytes, count)?;
    if pixels.len() < count {
        bail!(Invalid, "the image has {} pixels for {count} splats", pixels.len());
    }
    pixels.truncate(count);
    Ok(pixels)
}

/// The width and the height, from the header alone.
pub(super) fn image_size(bytes: &[u8]) -> Result<[u32; 2]> {
    let webp = || Some(image_webp::WebPDecoder::new(Cursor::new(bytes)).ok()?.dimensions());
    let png = || Some(png::Decoder::new(Cursor::new(bytes)).read_header_info().ok()?.size());
    webp()
        .or_else(png)
        .map(Into::into)
        .ok_or_else(|| error!(Invalid, "this is not a whole WebP or PNG image"))
}
