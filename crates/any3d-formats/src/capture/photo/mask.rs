//! Masks: which pixels of a photo count.

use std::path::Path;

use super::fit;
use super::shrink::spans;
use crate::{Result, read_image};

pub(super) struct Mask {
    pub counts: Vec<bool>,
    pub size: [u32; 2],
}

/// A mask with no orientation of its own is turned as its photo would be.
pub(super) fn read(path: &Path, photo_orientation: u8, photo_size: [u32; 2]) -> Result<Mask> {
    let image = read_image(path)?;
    let orientation = if image.exif_orientation == 1 { photo_orientation } else { image.exif_orientation };
    let (pixels, size) = fit::pixels(image, orientation, photo_size).map_err(|error| error.in_file(path))?;
    let is_cut_out = pixels.iter().any(|pixel| pixel[3] == 0);
    let level = |&[r, g, b, a]: &[u8; 4]| if is_cut_out { a } else { r.max(g).max(b) };
    // Relative, so that masks of 0 and 1 work, and above the noise of a JPEG's black.
    let black = pixels.iter().map(level).max().unwrap_or(0) / 4;
    Ok(Mask { counts: pixels.iter().map(|pixel| level(pixel) > black).collect(), size })
}

/// A new pixel counts only if all those under it do: no masked colour may leak into it.
pub(super) fn resized(mask: &Mask, size: [u32; 2]) -> Vec<bool> {
    let width = mask.size[0] as usize;
    let columns = spans(mask.size[0], size[0]);
    let mut out = Vec::with_capacity(size[0] as usize * size[1] as usize);
    let mut merged = vec![true; width];
    for rows in spans(mask.size[1], size[1]) {
        merged.fill(true);
        for row in mask.counts.chunks_exact(width).skip(rows.pixels.start).take(rows.pixels.len()) {
            merged.iter_mut().zip(row).for_each(|(all, &counts)| *all &= counts);
        }
        out.extend(columns.iter().map(|span| !merged[span.pixels.clone()].contains(&false)));
    }
    out
}
