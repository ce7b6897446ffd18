//! Images: JPEG, PNG, WebP, Radiance HDR, OpenEXR and ROS's messages.

mod exif;
mod hdr;
mod jpeg;
mod png;
mod read;
mod ros;
mod webp;

use std::path::Path;

pub use self::png::write_png;
pub use hdr::{HdrImage, HdrSamples, read_hdr_image, srgb_to_linear, write_exr};
pub use jpeg::write_jpeg;
pub use read::read_image;
pub(crate) use read::{decode_image, read_image_bytes, read_image_size, stated_size};
pub use ros::RosImage;

use crate::Result;
use crate::error::{bail, error};
use crate::io::{has_suffix, try_with_capacity};

/// An image as its file stores it, with no rotation and no colour profile applied.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// The width and the height.
    pub size: [u32; 2],
    /// What each pixel holds.
    pub channels: Channels,
    /// The channels of each pixel, by rows from the top.
    pub samples: ImageSamples,
    /// How a viewer would turn or mirror the image, from 1 (not at all) to 8. It is read but not written.
    pub exif_orientation: u8,
}

/// The channels of a pixel, in order. Colours are not multiplied by alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channels {
    /// Grey.
    Grey,
    /// Grey and alpha.
    GreyAlpha,
    /// Red, green and blue.
    Rgb,
    /// Red, green, blue and alpha.
    Rgba,
}

/// The samples of an [`Image`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageSamples {
    /// 8 bits each.
    U8(Vec<u8>),
    /// 16 bits each.
    U16(Vec<u16>),
}

impl Channels {
    /// Those of a pixel with this many samples, from 1 to 4.
    pub fn from_count(count: usize) -> Option<Self> {
        [Self::Grey, Self::GreyAlpha, Self::Rgb, Self::Rgba].get(count.wrapping_sub(1)).copied()
    }

    /// The number of samples in a pixel.
    pub fn count(self) -> usize {
        match self {
            Self::Grey => 1,
            Self::GreyAlpha => 2,
            Self::Rgb => 3,
            Self::Rgba => 4,
        }
    }
}

impl From<Vec<u8>> for ImageSamples {
    fn from(samples: Vec<u8>) -> Self {
        Self::U8(samples)
    }
}

impl From<Vec<u16>> for ImageSamples {
    fn from(samples: Vec<u16>) -> Self {
        Self::U16(samples)
    }
}

impl Image {
    /// An upright image of `Vec<u8>` or `Vec<u16>` samples.
    pub fn new(size: [u32; 2], channels: Channels, samples: impl Into<ImageSamples>) -> Self {
        Self { size, channels, samples: samples.into(), exif_orientation: 1 }
    }

    /// The pixels as 8-bit RGBA, by rows. 16-bit samples are rounded, and a missing alpha is 255.
    pub fn to_rgba8(&self) -> Vec<[u8; 4]> {
        match &self.samples {
            ImageSamples::U8(samples) => to_rgba8(samples, self.channels, |sample| sample),
            ImageSamples::U16(samples) => {
                to_rgba8(samples, self.channels, |sample| ((u32::from(sample) + 128) / 257) as u8)
            }
        }
    }

    fn check_size(&self) -> Result<()> {
        let ([width, height], needed) = (self.size, checked_pixel_count(self.size)? * self.channels.count());
        let count = match &self.samples {
            ImageSamples::U8(samples) => samples.len(),
            ImageSamples::U16(samples) => samples.len(),
        };
        if count != needed {
            bail!(Invalid, "the image has {count} samples, but {width} x {height} pixels need {needed}");
        }
        Ok(())
    }
}

/// Writes an image as [PNG](write_png), or as [JPEG](write_jpeg) of quality 90, as the file's extension says.
pub fn write_image(path: impl AsRef<Path>, image: &Image) -> Result<()> {
    match path.as_ref() {
        path if has_suffix(path, ".png") => write_png(path, image),
        path if has_suffix(path, ".jpg") || has_suffix(path, ".jpeg") => write_jpeg(path, image, 90),
        path => Err(error!(UnknownFormat, "the name does not end in .png, .jpg or .jpeg").in_file(path)),
    }
}

fn to_rgba8<T: Copy>(samples: &[T], channels: Channels, narrow: impl Fn(T) -> u8) -> Vec<[u8; 4]> {
    fn map<T: Copy, const N: usize>(samples: &[T], rgba: impl Fn([T; N]) -> [u8; 4]) -> Vec<[u8; 4]> {
        samples.as_chunks().0.iter().map(|&pixel| rgba(pixel)).collect()
    }
    match channels {
        Channels::Grey => map(samples, |[v]| [narrow(v), narrow(v), narrow(v), 255]),
        Channels::GreyAlpha => map(samples, |[v, a]| [v, v, v, a].map(&narrow)),
        Channels::Rgb => map(samples, |[r, g, b]| [narrow(r), narrow(g), narrow(b), 255]),
        Channels::Rgba => map(samples, |pixel: [T; 4]| pixel.map(&narrow)),
    }
}

/// Room for a phone's 200 megapixels.
const MAX_PIXELS: u64 = 1 << 28;
const MAX_SIDE: u32 = 65_535;

/// The number of pixels, if the size is within the limits.
pub(crate) fn checked_pixel_count([width, height]: [u32; 2]) -> Result<usize> {
    let count = u64::from(width) * u64::from(height);
    if count == 0 {
        bail!(Invalid, "an image of {width} x {height} has no pixels");
    }
    if count > MAX_PIXELS || width.max(height) > MAX_SIDE {
        bail!(Limit, "an image of {width} x {height} is past the limit of 2^28 pixels and {MAX_SIDE} a side");
    }
    Ok(count as usize)
}

/// The number of pixels, if the size is within the limits and a file of so many bytes can hold it.
fn backed_pixel_count(size @ [width, height]: [u32; 2], bytes: usize, most_per_byte: u64) -> Result<usize> {
    let count = checked_pixel_count(size)?;
    if count as u64 > bytes as u64 * most_per_byte {
        bail!(Truncated, "the file is truncated: {bytes} bytes cannot hold an image of {width} x {height}");
    }
    Ok(count)
}

fn zeroed(size: [u32; 2], bytes_per_pixel: usize) -> Result<Vec<u8>> {
    let length = checked_pixel_count(size)? * bytes_per_pixel;
    let mut bytes = try_with_capacity(length)?;
    bytes.resize(length, 0);
    Ok(bytes)
}
