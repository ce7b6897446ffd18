//! The types of sample that kernels can compute with.

use any3d_device::Divisor;
use any3d_image_kernels::samples::{Samples, SamplesOut, Shape};
use any3d_runtime::{Element, In, Out, Result};

use crate::Image;

/// `u8`, `u16` or `f32`. Integer results are rounded to the nearest in their range.
pub trait Sample: Element + Into<f32> {
    /// The value of full brightness.
    const WHITE: f32;

    #[doc(hidden)]
    fn to_read(view: In<'_, Self>) -> Samples<'_>;

    #[doc(hidden)]
    fn to_write(view: Out<'_, Self>) -> SamplesOut<'_>;
}

macro_rules! samples {
    ($($type:ty: $field:ident, $white:expr;)*) => {$(
        impl Sample for $type {
            const WHITE: f32 = $white;

            fn to_read($field: In<'_, Self>) -> Samples<'_> {
                Samples { $field, ..Samples::EMPTY }
            }

            fn to_write($field: Out<'_, Self>) -> SamplesOut<'_> {
                SamplesOut { $field, ..SamplesOut::EMPTY }
            }
        }
    )*};
}

samples! {
    u8: bytes, 255.0;
    u16: words, 65535.0;
    f32: floats, 1.0;
}

/// No kernel runs on an empty image, so any shape will do for it.
pub(crate) fn shape([width, height]: [usize; 2], channels: usize) -> Shape {
    Shape {
        width: Divisor::new(width.max(1) as u32),
        height: height as u32,
        channels: Divisor::new(channels as u32),
    }
}

impl<T: Sample> Image<T> {
    pub(crate) fn samples(&self) -> Samples<'_> {
        T::to_read(self.view())
    }

    pub(crate) fn shape(&self) -> Shape {
        shape(self.size(), self.channels())
    }

    /// A new image on the same device, all of whose samples `fill` writes.
    pub(crate) fn derive<U: Sample>(
        &self,
        [width, height]: [usize; 2],
        channels: usize,
        fill: impl FnOnce(Out<'_, U>) -> Result<()>,
    ) -> Result<Image<U>> {
        let mut samples = self.device().allocate(width * height * channels)?;
        fill(samples.out())?;
        Image::new(samples, width, height, channels)
    }
}
