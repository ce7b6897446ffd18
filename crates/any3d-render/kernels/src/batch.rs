//! The paths that are on their way together: some samples of each of some pixels.

use any3d_device::linear::Vec3;
use any3d_device::{Random, arguments};
use bytemuck::{Pod, Zeroable};

use crate::sampler::Sampler;

/// The rows of a strip. Pixels are numbered down each column of a strip, so that a wave's are near each other.
pub const STRIP: u32 = 4;

arguments! {
    /// See the module. A pixel's paths follow each other.
    pub struct Batch {
        /// The frame's width and height.
        pub size: [u32; 2],
        /// The number of its first pixel.
        pub first_pixel: u32,
        /// The number of samples that each pixel has had before.
        pub first_sample: u32,
        /// The number of its paths for each pixel.
        pub samples: u32,
        /// Sets all that is random.
        pub seed: Random,
    }
}

impl Batch {
    /// The column and the row of one of its pixels.
    #[inline(always)]
    pub fn pixel(&self, pixel: u32) -> (u32, u32) {
        let ([width, height], number) = (self.size, self.first_pixel + pixel);
        let top = number / (STRIP * width) * STRIP;
        let (within, rows) = (number - top * width, STRIP.min(height - top));
        (within / rows, top + within % rows)
    }

    /// The place in the frame of one of its pixels.
    #[inline(always)]
    pub fn place(&self, pixel: u32) -> usize {
        let (column, row) = self.pixel(pixel);
        (row * self.size[0] + column) as usize
    }

    /// The numbers for a vertex of a path. The camera is vertex zero.
    #[inline(always)]
    pub fn sampler(&self, path: u32, vertex: u32) -> Sampler {
        let key = self.seed.at(vertex).at(self.first_pixel + path / self.samples);
        Sampler { key, sample: self.first_sample + path % self.samples }
    }
}

/// What a path carries with a ray.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Carried {
    /// The share of the light along the ray that reaches the pixel.
    pub weight: Vec3,
    /// The density, per solid angle, with which the ray's direction was drawn.
    pub density: f32,
}

/// What a path has gathered.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Gathered {
    /// Its radiance.
    pub color: Vec3,
    /// One if it hides the background, and else zero.
    pub coverage: f32,
}
