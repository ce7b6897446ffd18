//! A batch of images on a device.

use any3d_runtime::{In, Result};
use any3d_train_kernels::ssim::{Pixels, Strides};

use crate::check::check_shape;

/// The order of an image's values in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// By channel, row and column.
    Planar,
    /// By row, column and channel.
    Interleaved,
}

/// Images of one size, one after another.
#[derive(Clone, Copy, Debug)]
pub struct Images<'a> {
    pub(crate) pixels: Pixels<'a>,
    pub(crate) shape: [usize; 4],
}

impl<'a> Images<'a> {
    /// `shape` is the number of images, channels, rows and columns, in either layout. There are fewer than 2^31 values.
    pub fn new(values: In<'a, f32>, shape: [usize; 4], layout: Layout) -> Result<Self> {
        check_shape("images", values.len(), &shape)?;
        // The sides of an empty batch may be of any size.
        let [_, channels, height, width] =
            if values.is_empty() { [0; 4] } else { shape.map(|side| side as u32) };
        let image = channels * height * width;
        let strides = match layout {
            Layout::Planar => Strides { image, channel: height * width, row: width, column: 1 },
            Layout::Interleaved => Strides { image, channel: 1, row: width * channels, column: channels },
        };
        Ok(Self { pixels: Pixels { values, strides }, shape })
    }

    pub(crate) fn len(&self) -> usize {
        self.pixels.values.len()
    }
}
