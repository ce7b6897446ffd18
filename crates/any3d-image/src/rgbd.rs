//! Depth with its colour.

use any3d_runtime::{Device, Result};

use crate::Image;

/// What a frame shows at each pixel.
#[derive(Clone, Debug)]
pub enum Color {
    /// Red, green and blue.
    Rgb(Image<u8>),
    /// One channel, from 0 to 1.
    Intensity(Image<f32>),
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
}
