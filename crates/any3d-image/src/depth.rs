//! Depths in metres, from what sensors and stereo matchers store.

use any3d_cloud::check;
use any3d_image_kernels::depth::{DecodeDepth, Packing};
use any3d_runtime::{Error, Result};

use crate::{Image, Intrinsics, KERNELS, Sample};

/// How an image stores depth, and how far it is trusted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DepthEncoding {
    packing: Packing,
    scale: f64,
    max_depth: f64,
}

impl DepthEncoding {
    /// Millimetres, below 4 m.
    pub const REDWOOD: Self = Self::scaled(1000.0).max_depth(4.0);

    /// Fifths of a millimetre, below 4 m.
    pub const TUM: Self = Self::scaled(5000.0).max_depth(4.0);

    /// SUN3D's millimetres, in 16 bits that are rotated left by three, below 7 m.
    pub const SUN: Self = Self { packing: Packing::Sun, ..Self::scaled(1000.0).max_depth(7.0) };

    /// NYU Depth's raw Kinect disparities, in 16 bits with their bytes swapped, below 7 m.
    pub const NYU: Self = Self { packing: Packing::Nyu, ..Self::SUN };

    /// So many steps to the metre, at any distance.
    pub const fn scaled(scale: f64) -> Self {
        Self { packing: Packing::Plain, scale, max_depth: f64::INFINITY }
    }

    /// Drops the depths from this one on, in metres.
    pub const fn max_depth(self, max_depth: f64) -> Self {
        Self { max_depth, ..self }
    }
}

/// A positive distance, which may be infinite.
pub(crate) fn limit(name: &'static str, value: f64) -> Result<f32> {
    match value > 0.0 {
        true => Ok(value as f32),
        false => Err(Error::argument(name, format!("must be positive, not {value}"))),
    }
}

impl<T: Sample> Image<T> {
    /// The depths that this image stores, in metres, and 0 where there is none.
    pub fn to_depth(&self, encoding: DepthEncoding) -> Result<Image<f32>> {
        self.check_channels("depth", 1)?;
        if encoding.packing != Packing::Plain && size_of::<T>() != 2 {
            return Err(Error::argument("depth", "must have 16-bit samples for the SUN and NYU encodings"));
        }
        let scale = check::positive("depth_scale", encoding.scale)?;
        self.decode(encoding.packing, scale, 0.0, limit("max_depth", encoding.max_depth)?)
    }

    /// The depths of these disparities, in pixels of the left image of a rectified pair, in the baseline's units.
    ///
    /// The cameras may differ in `cx`. A disparity that is not positive and finite gives 0, which is no depth.
    pub fn disparity_to_depth(
        &self,
        left: &Intrinsics,
        right: &Intrinsics,
        baseline: f64,
    ) -> Result<Image<f32>> {
        self.check_channels("disparity", 1)?;
        let (left, right) = (left.checked_for(self)?, right.checked()?);
        let scale = left.fx * check::positive("baseline", baseline)?;
        self.decode(Packing::Disparity, scale, right.cx - left.cx, f32::INFINITY)
    }

    fn decode(&self, packing: Packing, scale: f64, offset: f64, limit: f32) -> Result<Image<f32>> {
        let (input, scale, offset) = (self.samples(), scale as f32, offset as f32);
        self.derive(self.size(), 1, |output| {
            self.device().map(
                &KERNELS,
                output.len(),
                DecodeDepth { input, packing, scale, offset, limit, output },
            )
        })
    }
}

impl Image<f32> {
    /// These depths in 16 bits, with so many steps to the metre. No depth is 0, as is one past the range.
    pub fn to_depth_steps(&self, depth_scale: f64) -> Result<Image<u16>> {
        let end = (f64::from(u16::MAX) + 0.5) / check::positive("depth_scale", depth_scale)?;
        self.to_depth(DepthEncoding::scaled(1.0).max_depth(end))?.converted(depth_scale, 0.0)
    }
}
