//! The image itself.

use std::fmt;
use std::sync::Arc;

use any3d_runtime::{Buffer, Device, Element, Error, In, Result};

/// The most pixels that an image can have.
pub const MAX_PIXELS: usize = 1 << 28;

/// Pixels on a device, by rows from the top, each with 1 to 4 channels. It never changes, so clones share its memory.
#[derive(Clone)]
pub struct Image<T> {
    samples: Arc<Buffer<T>>,
    width: usize,
    height: usize,
    channels: usize,
}

/// The number of pixels, if it is within the limit.
pub(crate) fn pixel_count(name: &'static str, width: usize, height: usize) -> Result<usize> {
    match width.max(1).saturating_mul(height.max(1)) <= MAX_PIXELS {
        true => Ok(width * height),
        false => Err(Error::argument(name, format!("has {width} x {height} pixels, and the limit is 2^28"))),
    }
}

impl<T: Element> Image<T> {
    /// An image of these samples. It may have no pixels.
    pub fn new(
        samples: impl Into<Arc<Buffer<T>>>,
        width: usize,
        height: usize,
        channels: usize,
    ) -> Result<Self> {
        let samples = samples.into();
        if !(1..=4).contains(&channels) {
            return Err(Error::argument("channels", format!("must be from 1 to 4, not {channels}")));
        }
        let (count, needed) = (samples.len(), pixel_count("image", width, height)? * channels);
        if count != needed {
            let problem =
                format!("has {count} samples, but {width} x {height} pixels of {channels} need {needed}");
            return Err(Error::argument("image", problem));
        }
        Ok(Self { samples, width, height, channels })
    }

    /// An image with a copy of the samples.
    pub fn upload(
        device: &Device,
        samples: &[T],
        width: usize,
        height: usize,
        channels: usize,
    ) -> Result<Self> {
        Self::new(device.upload(samples)?, width, height, channels)
    }

    /// The number of pixels in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// The width and the height.
    pub fn size(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    /// The number of samples in a pixel.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// The number of pixels.
    pub fn pixels(&self) -> usize {
        self.width * self.height
    }

    /// Whether there are no pixels.
    pub fn is_empty(&self) -> bool {
        self.samples.is_empty()
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.samples.device()
    }

    /// The samples.
    pub fn buffer(&self) -> &Arc<Buffer<T>> {
        &self.samples
    }

    /// The samples as a kernel takes them.
    pub fn view(&self) -> In<'_, T> {
        self.samples.view()
    }

    /// Copies the samples to the host.
    pub fn download(&self) -> Result<Vec<T>> {
        self.samples.download()
    }

    /// Fails unless a pixel has this many channels.
    pub fn check_channels(&self, name: &'static str, channels: usize) -> Result<()> {
        match self.channels {
            count if count == channels => Ok(()),
            count => Err(Error::argument(name, format!("must have {channels} samples a pixel, not {count}"))),
        }
    }

    /// Fails unless it has the size and the device of another image.
    pub fn check_matches<U: Element>(&self, name: &'static str, other: &Image<U>) -> Result<()> {
        other.device().check_owns(name, &self.view())?;
        match (self.size(), other.size()) {
            (own, wanted) if own == wanted => Ok(()),
            ([width, height], [across, down]) => {
                let problem =
                    format!("has {width} x {height} pixels, but the other image has {across} x {down}");
                Err(Error::argument(name, problem))
            }
        }
    }
}

impl<T> fmt::Debug for Image<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "Image<{}>({} x {} x {})",
            std::any::type_name::<T>(),
            self.width,
            self.height,
            self.channels
        )
    }
}
