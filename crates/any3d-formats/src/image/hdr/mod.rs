//! Images of linear light: Radiance HDR and OpenEXR.

mod open_exr;
mod radiance;

use std::io::BufRead;
use std::path::Path;

pub use open_exr::write_exr;

use super::read_image;
use crate::Result;
use crate::io::Input;

/// An image of linear light, by rows from the top.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HdrImage {
    /// The width and the height.
    pub size: [u32; 2],
    /// Red, green, blue and alpha. The colours are already times the alpha.
    pub pixels: Vec<[f32; 4]>,
    /// Further channels, each with its name and a sample for each pixel.
    pub extras: Vec<(String, HdrSamples)>,
}

/// One further channel of an [`HdrImage`].
#[derive(Clone, Debug, PartialEq)]
pub enum HdrSamples {
    /// Measures.
    F32(Vec<f32>),
    /// Ids.
    U32(Vec<u32>),
}

impl HdrImage {
    /// One with no further channels.
    pub fn new(size: [u32; 2], pixels: Vec<[f32; 4]>) -> Self {
        Self { size, pixels, extras: Vec::new() }
    }
}

/// Reads Radiance HDR, or the first layer of OpenEXR, whatever the file's extension.
///
/// What [`read_image`] reads is taken to be sRGB, and loses its alpha.
pub fn read_hdr_image(path: impl AsRef<Path>) -> Result<HdrImage> {
    let path = path.as_ref();
    read_by_content(path).map_err(|error| error.in_file(path))
}

fn read_by_content(path: &Path) -> Result<HdrImage> {
    let mut input = Input::open(path)?;
    let head = input.fill_buf()?;
    let is_radiance = head.starts_with(b"#?");
    if is_radiance || head.starts_with(b"\x76\x2f\x31\x01") {
        let bytes = input.read_up_to(u64::MAX)?;
        return if is_radiance { radiance::decode(&bytes) } else { open_exr::decode(&bytes) };
    }
    let image = read_image(path)?;
    let linear = |[red, green, blue, _]: [u8; 4]| {
        [red, green, blue, 255].map(|byte| srgb_to_linear(f32::from(byte) / 255.0))
    };
    Ok(HdrImage::new(image.size, image.to_rgba8().into_iter().map(linear).collect()))
}

/// The light, from zero to one, of a level of sRGB.
pub fn srgb_to_linear(level: f32) -> f32 {
    match level {
        1.0.. => 1.0,
        0.04045.. => ((level + 0.055) / 1.055).powf(2.4),
        0.0.. => level / 12.92,
        _ => 0.0,
    }
}
