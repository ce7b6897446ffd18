//! What a camera saw.

use crate::color::byte;
use crate::formats::{Channels, Image};

/// A rendering on the host, by rows from the top.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Picture {
    /// The width and the height.
    pub size: [u32; 2],
    /// Red, green and blue on black, encoded as the scene's photos were. White is 1, and they may pass it.
    pub colors: Vec<[f32; 3]>,
    /// How much of a background each pixel hides.
    pub alphas: Vec<f32>,
}

impl Picture {
    /// An 8-bit RGB image, on a background whose channels run from 0 to 1.
    pub fn over(&self, background: [f32; 3]) -> Image {
        let blend = |(color, alpha): (&[f32; 3], &f32)| {
            [0, 1, 2].map(|channel| byte(color[channel] + (1.0 - alpha) * background[channel]))
        };
        let samples: Vec<u8> = self.colors.iter().zip(&self.alphas).flat_map(blend).collect();
        Image::new(self.size, Channels::Rgb, samples)
    }

    /// An 8-bit RGBA image, with no background.
    pub fn to_rgba(&self) -> Image {
        let divide = |(color, &alpha): (&[f32; 3], &f32)| {
            let [red, green, blue] = color.map(|channel| if alpha > 0.0 { channel / alpha } else { 0.0 });
            [red, green, blue, alpha].map(byte)
        };
        let samples: Vec<u8> = self.colors.iter().zip(&self.alphas).flat_map(divide).collect();
        Image::new(self.size, Channels::Rgba, samples)
    }
}
