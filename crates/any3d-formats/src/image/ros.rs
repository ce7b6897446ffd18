//! The `sensor_msgs/Image` message of ROS 1 and 2.

use std::borrow::Cow;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::{Channels, MAX_PIXELS};
use crate::error::{bail, error, quoted};
use crate::io::try_with_capacity;
use crate::{Result, Values};

/// Each encoding's name, bytes a sample and samples a pixel. The first that fits an image is its default.
const ENCODINGS: [(&str, usize, usize); 22] = [
    ("mono8", 1, 1),
    ("rgb8", 1, 3),
    ("bgr8", 1, 3),
    ("rgba8", 1, 4),
    ("bgra8", 1, 4),
    ("8UC1", 1, 1),
    ("8UC2", 1, 2),
    ("8UC3", 1, 3),
    ("8UC4", 1, 4),
    ("rgb16", 2, 3),
    ("bgr16", 2, 3),
    ("rgba16", 2, 4),
    ("bgra16", 2, 4),
    ("16UC1", 2, 1),
    ("16UC2", 2, 2),
    ("16UC3", 2, 3),
    ("16UC4", 2, 4),
    ("mono16", 2, 1),
    ("32FC1", 4, 1),
    ("32FC2", 4, 2),
    ("32FC3", 4, 3),
    ("32FC4", 4, 4),
];

/// A `sensor_msgs/Image` without its `header`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RosImage<'a> {
    /// The number of rows.
    pub height: u32,
    /// The number of pixels in a row.
    pub width: u32,
    /// `mono`, `rgb`, `bgr`, `rgba` or `bgra` and then 8 or 16; or `8UC`, `16UC` or `32FC` and then 1 to 4.
    pub encoding: String,
    /// The byte order of `data`.
    pub is_bigendian: bool,
    /// The bytes from one row to the next.
    pub step: u32,
    /// The pixels, borrowed or owned.
    pub data: Cow<'a, [u8]>,
}

impl RosImage<'_> {
    /// The samples by rows, as `U8`, `U16` or `F32`, with red before blue where the encoding names them.
    pub fn decode(&self) -> Result<(Channels, Values)> {
        let (bytes, count) = layout(&self.encoding)?;
        let values = match bytes {
            1 => Values::U8(self.samples(count)?),
            2 => Values::U16(self.samples(count)?),
            _ => Values::F32(self.samples(count)?),
        };
        Ok((Channels::from_count(count).expect("each encoding has 1 to 4 channels"), values))
    }

    /// A message of this width and height, with no padding. The encoding must suit the samples, and by default is
    /// `mono8`, `rgb` or `rgba` where one does.
    pub fn encode(
        [width, height]: [u32; 2],
        channels: Channels,
        values: &Values,
        encoding: Option<&str>,
    ) -> Result<RosImage<'static>> {
        let (bytes, samples): (_, &[u8]) = match values {
            Values::U8(values) => (1, values),
            Values::U16(values) => (2, cast_slice(values)),
            Values::F32(values) => (4, cast_slice(values)),
            _ => bail!(Unsupported, "the samples must be u8, u16 or f32"),
        };
        let (count, needed) = (channels.count(), pixel_count(width, height)? * channels.count());
        if values.len() != needed {
            bail!(
                Invalid,
                "the image has {} samples, but {width} x {height} pixels need {needed}",
                values.len()
            );
        }
        let usual = ENCODINGS.iter().find(|known| (known.1, known.2) == (bytes, count));
        let usual = usual.expect("each layout has an encoding").0;
        let encoding = encoding.unwrap_or(usual);
        if layout(encoding)? != (bytes, count) {
            bail!(Invalid, "the encoding `{encoding}` does not suit the image, as `{usual}` does");
        }
        let step = width as usize * bytes * count;
        let total = step * height.max(1) as usize;
        if u32::try_from(total).is_err() {
            bail!(Limit, "{total} bytes are past a ROS message's limit of 4 GiB");
        }
        let mut data = try_with_capacity(samples.len())?;
        data.extend_from_slice(samples);
        swap_red_and_blue(encoding, &mut data, bytes, count);
        let (encoding, is_bigendian) = (encoding.to_owned(), cfg!(target_endian = "big"));
        Ok(RosImage { height, width, encoding, is_bigendian, step: step as u32, data: data.into() })
    }

    fn samples<T: Pod>(&self, channels: usize) -> Result<Vec<T>> {
        let (count, bytes) = (pixel_count(self.width, self.height)? * channels, size_of::<T>());
        if count == 0 {
            return Ok(Vec::new());
        }
        let (step, row_bytes) = (self.step as usize, self.width as usize * channels * bytes);
        if step < row_bytes {
            bail!(Invalid, "step {step} is less than the {row_bytes} bytes of a row");
        }
        let wanted = (self.height as usize - 1) * step + row_bytes;
        if self.data.len() < wanted {
            bail!(Truncated, "the message calls for {wanted} bytes of data, but has {}", self.data.len());
        }
        let mut samples = try_with_capacity(count)?;
        samples.resize(count, T::zeroed());
        let packed: &mut [u8] = cast_slice_mut(&mut samples);
        for (row, padded) in packed.chunks_exact_mut(row_bytes).zip(self.data.chunks(step)) {
            row.copy_from_slice(&padded[..row_bytes]);
        }
        if self.is_bigendian != cfg!(target_endian = "big") {
            packed.chunks_exact_mut(bytes).for_each(<[u8]>::reverse);
        }
        swap_red_and_blue(&self.encoding, packed, bytes, channels);
        Ok(samples)
    }
}

/// The bytes of a sample and the samples of a pixel.
fn layout(encoding: &str) -> Result<(usize, usize)> {
    let found = ENCODINGS.iter().find(|known| known.0 == encoding);
    found.map(|&(_, bytes, channels)| (bytes, channels)).ok_or_else(|| {
        let names = ENCODINGS.map(|known| known.0).join(", ");
        error!(Unsupported, "the encoding {} is not one of {names}", quoted(encoding))
    })
}

fn pixel_count(width: u32, height: u32) -> Result<usize> {
    match u64::from(width) * u64::from(height) {
        count @ ..=MAX_PIXELS => Ok(count as usize),
        _ => bail!(Limit, "an image of {width} x {height} is past the limit of 2^28 pixels"),
    }
}

/// Does nothing unless the encoding has blue first.
fn swap_red_and_blue(encoding: &str, data: &mut [u8], bytes: usize, channels: usize) {
    if encoding.starts_with("bgr") {
        for pixel in data.chunks_exact_mut(bytes * channels) {
            (0..bytes).for_each(|at| pixel.swap(at, 2 * bytes + at));
        }
    }
}
