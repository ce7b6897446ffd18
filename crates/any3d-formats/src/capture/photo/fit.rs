//! Checks that an image has the shape of its camera, and turns it if that is what it takes.

use crate::error::bail;
use crate::{Image, Result};

/// The pixels and their size, with the aspect ratio of `expected`.
///
/// COLMAP ignores the EXIF orientation, so it is applied only if the stored shape does not fit.
pub(super) fn pixels(image: Image, orientation: u8, expected: [u32; 2]) -> Result<(Vec<[u8; 4]>, [u32; 2])> {
    let [width, height] = image.size;
    if has_shape([width, height], expected) {
        return Ok((image.to_rgba8(), image.size));
    }
    let fits_turned = has_shape([height, width], expected);
    if fits_turned && orientation >= 5 {
        return Ok((turned(&image.to_rgba8(), image.size, orientation), [height, width]));
    }
    let cause = if fits_turned { "turned" } else { "cropped or undistorted" };
    let [expected_width, expected_height] = expected;
    bail!(
        Invalid,
        "the image is {width} x {height}, which is not the shape of its camera's {expected_width} x \
         {expected_height}; it may have been {cause} since the model was made"
    )
}

/// Resizing tools round each side their own way, so a pixel on each, or 1%, may differ.
fn has_shape(a: [u32; 2], b: [u32; 2]) -> bool {
    let ([aw, ah], [bw, bh]) = (a.map(u64::from), b.map(u64::from));
    (aw * bh).abs_diff(ah * bw) <= (aw + ah).max(bw + bh).max(aw * bh / 100)
}

/// Applies one of the four orientations that swap the axes.
fn turned(pixels: &[[u8; 4]], size: [u32; 2], orientation: u8) -> Vec<[u8; 4]> {
    let [width, height] = size.map(|side| side as usize);
    let (mirrors_x, mirrors_y) = (matches!(orientation, 7 | 8), matches!(orientation, 6 | 7));
    let mut out = Vec::with_capacity(pixels.len());
    for row in 0..width {
        let x = if mirrors_x { width - 1 - row } else { row };
        out.extend((0..height).map(|y| pixels[if mirrors_y { height - 1 - y } else { y } * width + x]));
    }
    out
}
