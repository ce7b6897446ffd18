//! A picture to paste and write on. Places are in the layout's units, from the top left.

use std::collections::HashMap;

use super::font;
use super::shell::mix;
use crate::color::byte;
use crate::formats::{Channels, Image};

pub(super) struct Canvas {
    /// Pixels for each unit.
    zoom: f32,
    size: [usize; 2],
    pixels: Vec<[f32; 3]>,
}

fn distance([x, y]: [f32; 2], [from, to]: [[f32; 2]; 2]) -> f32 {
    let ([x, y], [run, rise]) = ([x - from[0], y - from[1]], [to[0] - from[0], to[1] - from[1]]);
    let share = ((x * run + y * rise) / (run * run + rise * rise).max(1e-12)).clamp(0.0, 1.0);
    (x - share * run).hypot(y - share * rise)
}

impl Canvas {
    pub fn new(size: [f32; 2], zoom: f32, color: [f32; 3]) -> Self {
        let size = size.map(|side| (side * zoom) as usize);
        Self { zoom, size, pixels: vec![color; size[0] * size[1]] }
    }

    pub fn pixels_in(&self, length: f32) -> u32 {
        (length * self.zoom).round() as u32
    }

    fn blend(&mut self, [x, y]: [usize; 2], color: [f32; 3], alpha: f32) {
        if x < self.size[0] && y < self.size[1] {
            let pixel = &mut self.pixels[y * self.size[0] + x];
            *pixel = mix(*pixel, color, alpha);
        }
    }

    /// Covers a rectangle with the colour and the alpha that `shade` gives for shares of its width and height.
    pub fn paint(&mut self, corner: [f32; 2], size: [f32; 2], shade: impl Fn([f32; 2]) -> ([f32; 3], f32)) {
        let [[left, top], [width, height]] =
            [corner, size].map(|pair| pair.map(|length| self.pixels_in(length) as usize));
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            let (color, alpha) = shade([(x as f32 + 0.5) / width as f32, (y as f32 + 0.5) / height as f32]);
            self.blend([left + x, top + y], color, alpha);
        }
    }

    /// Pastes an image at a width, times the alpha that `mask` gives. A pixel is the mean of those that it covers.
    pub fn paste(&mut self, image: &Image, corner: [f32; 2], width: f32, mask: impl Fn([f32; 2]) -> f32) {
        let (pixels, size) = (image.to_rgba8(), image.size.map(|side| side as f32));
        let covered = size[0] / self.pixels_in(width) as f32;
        let taps = covered.ceil() as usize;
        self.paint(corner, [width, width * size[1] / size[0]], |place| {
            let (mut color, mut alpha) = ([0.0; 3], 0.0);
            for tap in (0..taps * taps).map(|tap| [tap % taps, tap / taps]) {
                let [x, y] = [0, 1].map(|axis| {
                    let offset = ((tap[axis] as f32 + 0.5) / taps as f32 - 0.5) * covered;
                    (place[axis] * size[axis] + offset).min(size[axis] - 1.0) as usize
                });
                let [own @ .., weight] = pixels[y * size[0] as usize + x].map(|byte| f32::from(byte) / 255.0);
                alpha += weight;
                color = mix(color, own, weight / alpha.max(1e-6));
            }
            (color, alpha / (taps * taps) as f32 * mask(place))
        });
    }

    /// Draws lines with a round pen.
    pub fn stroke(&mut self, segments: impl IntoIterator<Item = [[f32; 2]; 2]>, width: f32, color: [f32; 3]) {
        let (reach, mut alphas) = (0.5 * width * self.zoom + 0.5, HashMap::new());
        for ends in segments.into_iter().map(|ends| ends.map(|end| end.map(|part| part * self.zoom))) {
            let [columns, rows] = [0, 1].map(|axis| {
                let [from, to] = ends.map(|end| end[axis]);
                (from.min(to) - reach) as usize..=(from.max(to) + reach) as usize
            });
            for pixel in rows.flat_map(|y| columns.clone().map(move |x| [x, y])) {
                let alpha: &mut f32 = alphas.entry(pixel).or_default();
                *alpha = alpha.max(reach - distance(pixel.map(|part| part as f32 + 0.5), ends));
            }
        }
        alphas.into_iter().for_each(|(pixel, alpha)| self.blend(pixel, color, alpha));
    }

    /// Writes from the start of a baseline, with an x of this height.
    pub fn write(&mut self, text: &str, [left, baseline]: [f32; 2], height: f32, color: [f32; 3]) {
        let scale = height / font::X_HEIGHT;
        let placed = |ends: [[f32; 2]; 2]| ends.map(|[x, y]| [left + scale * x, baseline - scale * y]);
        self.stroke(font::segments(text).into_iter().map(placed), 0.19 * height, color);
    }

    pub fn image(&self) -> Image {
        let bytes = Vec::from_iter(self.pixels.as_flattened().iter().copied().map(byte));
        Image::new(self.size.map(|side| side as u32), Channels::Rgb, bytes)
    }
}
