//! Downscaling by area: each new pixel is the mean of what it covers.

use std::ops::Range;

use super::mask::{self, Mask};
use super::{Blend, Photo};

/// The old pixels under a new one, along one axis.
pub(super) struct Span {
    pub pixels: Range<usize>,
    /// How much of each is covered.
    shares: Vec<f32>,
}

pub(super) fn spans(from: u32, to: u32) -> Vec<Span> {
    // In units of 1 / `to` of an old pixel, every edge is a whole number.
    let (from, to) = (from as usize, to as usize);
    let span = |index: usize| {
        let (start, end) = (index * from, (index + 1) * from);
        let pixels = start / to..end.div_ceil(to);
        let share = |old: usize| (end.min((old + 1) * to) - start.max(old * to)) as f32 / to as f32;
        Span { shares: pixels.clone().map(share).collect(), pixels }
    };
    (0..to).map(span).collect()
}

pub(super) fn photo(photo: Photo, size: [u32; 2]) -> Photo {
    let from = photo.camera.size;
    if from == size {
        return photo;
    }
    Photo {
        camera: photo.camera.resized(size),
        pixels: pixels(&photo.pixels, from, size),
        mask: photo.mask.map(|counts| mask::resized(&Mask { counts, size: from }, size)),
    }
}

fn pixels(pixels: &[[u8; 4]], from: [u32; 2], to: [u32; 2]) -> Vec<[u8; 4]> {
    let width = from[0] as usize;
    let area = (from[0] as f32 / to[0] as f32) * (from[1] as f32 / to[1] as f32);
    let columns = spans(from[0], to[0]);
    let mut out = Vec::with_capacity(to[0] as usize * to[1] as usize);
    let mut merged = vec![Blend::default(); width];
    for rows in spans(from[1], to[1]) {
        merged.fill(Blend::default());
        for (row, &share) in pixels.chunks_exact(width).skip(rows.pixels.start).zip(&rows.shares) {
            merged.iter_mut().zip(row).for_each(|(blend, &pixel)| blend.add_pixel(pixel, share));
        }
        out.extend(columns.iter().map(|span| {
            let mut blend = Blend::default();
            for (&column, &share) in merged[span.pixels.clone()].iter().zip(&span.shares) {
                blend.add(column, share);
            }
            blend.mean(area)
        }));
    }
    out
}
