//! Frames as JPEG and PNG.
//!
//! A JPEG's restart marker makes the decoder forget all that came before. So strips are encoded side by side, each as
//! a file of its own, and their data are joined with those markers into one ordinary file.

use std::io;

use jpeg_encoder::{ColorType, Encoder, SamplingFactor};
use rayon::prelude::*;

/// Whole blocks, with or without halved chroma.
const STRIP_ROWS: usize = 16;

const START_OF_FRAME: u8 = 0xc0;
const FIRST_RESTART: u8 = 0xd0;
const END_OF_IMAGE: u8 = 0xd9;
const START_OF_SCAN: u8 = 0xda;

/// How much of a frame its JPEG keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    /// For a frame that is soon replaced: colour has half the resolution.
    Moving,
    /// For one that stays.
    Still,
}

/// Where the header's segment with this marker lies.
fn segment(file: &[u8], marker: u8) -> std::ops::Range<usize> {
    let at =
        |start: usize| start..start + 2 + usize::from(u16::from_be_bytes([file[start + 2], file[start + 3]]));
    let mut found = at(2);
    while file[found.start + 1] != marker {
        found = at(found.end);
    }
    found
}

fn checked(pixels: &[[u8; 4]], size: [u32; 2]) -> io::Result<[u16; 2]> {
    match size.map(u16::try_from) {
        [Ok(width @ 1..), Ok(height @ 1..)] if pixels.len() == usize::from(width) * usize::from(height) => {
            Ok([width, height])
        }
        _ => Err(io::Error::other(format!("{} pixels make no frame of the size {size:?}", pixels.len()))),
    }
}

/// Encodes RGBA rows on all cores, without the alpha.
pub fn encode_jpeg(pixels: &[[u8; 4]], size: [u32; 2], quality: Quality) -> io::Result<Vec<u8>> {
    let [width, height] = checked(pixels, size)?;
    let (level, sampling, block) = match quality {
        Quality::Moving => (80, SamplingFactor::F_2_2, 16),
        Quality::Still => (94, SamplingFactor::F_1_1, 8),
    };
    let encode = |strip: &[[u8; 4]]| {
        let mut file = Vec::with_capacity(strip.len());
        let mut encoder = Encoder::new(&mut file, level);
        encoder.set_sampling_factor(sampling);
        encoder.set_restart_interval(width.div_ceil(block) * (STRIP_ROWS as u16 / block));
        let rows = (strip.len() / usize::from(width)) as u16;
        encoder.encode(strip.as_flattened(), width, rows, ColorType::Rgba).map_err(io::Error::other)?;
        Ok(file)
    };
    let strips: Vec<_> =
        pixels.par_chunks(STRIP_ROWS * usize::from(width)).map(encode).collect::<io::Result<_>>()?;

    let (header, frame) = (segment(&strips[0], START_OF_SCAN).end, segment(&strips[0], START_OF_FRAME).start);
    let mut file = Vec::with_capacity(strips.iter().map(Vec::len).sum());
    file.extend_from_slice(&strips[0][..header]);
    file[frame + 5..frame + 7].copy_from_slice(&height.to_be_bytes());
    for (nth, strip) in strips.iter().enumerate() {
        file.extend_from_slice(&strip[header..strip.len() - 1]);
        file.push(if nth + 1 == strips.len() { END_OF_IMAGE } else { FIRST_RESTART + (nth % 8) as u8 });
    }
    Ok(file)
}

/// Encodes RGBA rows without loss, and without the alpha.
pub fn encode_png(pixels: &[[u8; 4]], size: [u32; 2]) -> io::Result<Vec<u8>> {
    checked(pixels, size)?;
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size[0], size[1]);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let colors = Vec::from_iter(pixels.iter().map(|&[red, green, blue, _]| [red, green, blue]));
    let mut writer = encoder.write_header()?;
    writer.write_image_data(colors.as_flattened())?;
    writer.finish()?;
    Ok(file)
}
