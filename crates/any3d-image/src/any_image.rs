//! An image whose type of sample a file or a message decides.

use any3d_runtime::Result;

use crate::{Color, DepthEncoding, Image, Weights};

/// An image of any type of [sample](crate::Sample).
#[derive(Clone, Debug)]
pub enum AnyImage {
    /// 8 bits a sample.
    U8(Image<u8>),
    /// 16 bits.
    U16(Image<u16>),
    /// Floats.
    F32(Image<f32>),
}

macro_rules! each {
    ($any:expr, $image:ident => $work:expr) => {
        match $any {
            AnyImage::U8($image) => $work,
            AnyImage::U16($image) => $work,
            AnyImage::F32($image) => $work,
        }
    };
}

impl AnyImage {
    /// The width and the height.
    pub fn size(&self) -> [usize; 2] {
        each!(self, image => image.size())
    }

    /// The number of samples in a pixel.
    pub fn channels(&self) -> usize {
        each!(self, image => image.channels())
    }

    /// As [`Image::to_depth`].
    pub fn to_depth(&self, encoding: DepthEncoding) -> Result<Image<f32>> {
        each!(self, image => image.to_depth(encoding))
    }

    /// As [`Image::to_intensity`].
    pub fn to_intensity(&self, weights: Weights) -> Result<Image<f32>> {
        each!(self, image => image.to_intensity(weights))
    }

    /// As [`Color::rgb`].
    pub fn to_color(&self) -> Result<Color> {
        match self {
            Self::U8(image) => image.to_rgb().map(Color::Rgb),
            Self::U16(image) => Color::rgb(image),
            Self::F32(image) => Color::rgb(image),
        }
    }
}

macro_rules! from_images {
    ($($variant:ident: $type:ty),*) => {$(
        impl From<Image<$type>> for AnyImage {
            fn from(image: Image<$type>) -> Self {
                Self::$variant(image)
            }
        }
    )*};
}

from_images!(U8: u8, U16: u16, F32: f32);
