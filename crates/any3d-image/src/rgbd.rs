//! Depth with its colour.

use any3d_runtime::{Device, Result};

use crate::depth::limit;
use crate::resample::levels;
use crate::{Bilateral, Image, Sample, Weights};

/// What a frame shows at each pixel.
#[derive(Clone, Debug)]
pub enum Color {
    /// Red, green and blue.
    Rgb(Image<u8>),
    /// One channel, from 0 to 1.
    Intensity(Image<f32>),
}

impl Color {
    /// Any image as 8-bit red, green and blue.
    pub fn rgb<T: Sample>(image: &Image<T>) -> Result<Self> {
        Ok(Self::Rgb(image.to_rgb()?.converted(255.0 / f64::from(T::WHITE), 0.0)?))
    }

    /// Any image as its brightness.
    pub fn intensity<T: Sample>(image: &Image<T>) -> Result<Self> {
        Ok(Self::Intensity(image.to_intensity(Weights::Luma)?))
    }

    /// Its brightness, from 0 to 1.
    pub fn to_intensity(&self) -> Result<Image<f32>> {
        match self {
            Self::Rgb(image) => image.to_intensity(Weights::Luma),
            Self::Intensity(image) => Ok(image.clone()),
        }
    }
}

/// A depth image, and perhaps a colour image of the same size from the same camera.
#[derive(Clone, Debug)]
pub struct Rgbd {
    depth: Image<f32>,
    color: Option<Color>,
}

impl Rgbd {
    /// A frame of depths along the optical axis, in metres. One that is not positive and finite is no depth.
    pub fn new(depth: Image<f32>, color: Option<Color>) -> Result<Self> {
        depth.check_channels("depth", 1)?;
        match &color {
            Some(Color::Rgb(image)) => {
                image.check_channels("color", 3).and(image.check_matches("color", &depth))?
            }
            Some(Color::Intensity(image)) => {
                image.check_channels("color", 1).and(image.check_matches("color", &depth))?
            }
            None => {}
        }
        Ok(Self { depth, color })
    }

    /// The depths, in metres.
    pub fn depth(&self) -> &Image<f32> {
        &self.depth
    }

    /// The colour.
    pub fn color(&self) -> Option<&Color> {
        self.color.as_ref()
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.depth.device()
    }

    /// The same frame with its depth smoothed. Holes neither grow, shrink nor pull at their rims.
    pub fn smoothed(&self, filter: Bilateral) -> Result<Self> {
        Ok(Self { depth: self.depth.bilateral_above(0.0, filter)?, color: self.color.clone() })
    }

    /// The frame of the [halved](crate::Intrinsics::halved) camera, with its colour blurred against aliasing.
    ///
    /// Of each two by two depths, it averages those at most `max_jump` behind the nearest, so that none floats between
    /// two surfaces.
    pub fn halved(&self, max_jump: f64) -> Result<Self> {
        let color = self.color.as_ref().map(|color| match color {
            Color::Rgb(image) => image.blurred_and_halved().map(Color::Rgb),
            Color::Intensity(image) => image.blurred_and_halved().map(Color::Intensity),
        });
        Ok(Self { depth: self.depth.depth_halved(limit("max_jump", max_jump)?)?, color: color.transpose()? })
    }

    /// This frame and its [halves](Self::halved), `count` in all.
    pub fn pyramid(&self, count: usize, max_jump: f64) -> Result<Vec<Self>> {
        levels(self, count, |frame| frame.halved(max_jump))
    }
}
