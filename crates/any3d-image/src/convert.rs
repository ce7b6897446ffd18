//! Changes of an image's type, scale and channels.

use any3d_cloud::check;
use any3d_image_kernels::convert::{Convert, MixChannels};
use any3d_runtime::{Device, Error, In, Out, Result};

use crate::{Image, KERNELS, Sample};

const UNBOUNDED: [f32; 2] = [f32::NEG_INFINITY, f32::INFINITY];

/// How red, green and blue make a brightness.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Weights {
    /// 0.299, 0.587 and 0.114, as in ITU-R BT.601.
    #[default]
    Luma,
    /// A third each.
    Equal,
}

fn convert<T: Sample, U: Sample>(
    device: &Device,
    input: In<T>,
    [scale, offset]: [f32; 2],
    [low, high]: [f32; 2],
    output: Out<U>,
) -> Result<()> {
    let kernel = Convert { input: T::to_read(input), scale, offset, low, high, output: U::to_write(output) };
    device.map(&KERNELS, input.len(), kernel)
}

/// Writes the values times a factor.
pub(crate) fn copy_scaled(device: &Device, input: In<f32>, scale: f32, output: Out<f32>) -> Result<()> {
    convert(device, input, [scale, 0.0], UNBOUNDED, output)
}

/// The ends of a closed interval, which may be infinite.
pub(crate) fn interval(name: &'static str, low: f64, high: f64) -> Result<[f32; 2]> {
    match low <= high {
        true => Ok([low as f32, high as f32]),
        false => Err(Error::argument(name, format!("must be in ascending order, not {low} and {high}"))),
    }
}

impl<T: Sample> Image<T> {
    /// Each sample times `scale` plus `offset`, in any type.
    pub fn converted<U: Sample>(&self, scale: f64, offset: f64) -> Result<Image<U>> {
        let line = [scale as f32, offset as f32];
        check::finite("scale and offset", &line.map(f64::from))?;
        self.derive(self.size(), self.channels(), |output| {
            convert(self.device(), self.view(), line, UNBOUNDED, output)
        })
    }

    /// Each sample, or the nearer bound if it is not between them. NaN stays.
    pub fn clamped(&self, min: f64, max: f64) -> Result<Self> {
        let bounds = interval("min and max", min, max)?;
        self.derive(self.size(), self.channels(), |output| {
            convert(self.device(), self.view(), [1.0, 0.0], bounds, output)
        })
    }

    /// Each pixel's brightness, with the type's white as 1. Alpha is ignored.
    pub fn to_intensity(&self, weights: Weights) -> Result<Image<f32>> {
        let weights = match weights {
            Weights::Luma => [0.299, 0.587, 0.114].into(),
            Weights::Equal => [1.0 / 3.0; 3].into(),
        };
        self.derive(self.size(), 1, |output| {
            let kernel = MixChannels {
                input: self.samples(),
                channels: self.channels(),
                weights,
                white: T::WHITE,
                output,
            };
            self.device().map(&KERNELS, output.len(), kernel)
        })
    }
}
