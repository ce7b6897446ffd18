//! Changes the type, the scale or the channels of each pixel.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::{MapKernel, Out, arguments, entry_point, math};

use crate::samples::{Samples, SamplesOut};

arguments! {
    /// Scales, shifts and clamps each sample. NaN stays.
    pub struct Convert<'a> {
        /// The input.
        pub input: Samples<'a>,
        /// The factor.
        pub scale: f32,
        /// What is then added.
        pub offset: f32,
        /// The least result.
        pub low: f32,
        /// The greatest.
        pub high: f32,
        /// The result.
        pub output: SamplesOut<'a>,
    }
}

impl MapKernel for Convert<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let value = math::fma(self.input.get(index), self.scale, self.offset);
        let value = if value < self.low { self.low } else { value };
        self.output.set(index, if value > self.high { self.high } else { value });
    }
}

arguments! {
    /// Finds the brightness of each pixel.
    pub struct MixChannels<'a> {
        /// The input.
        pub input: Samples<'a>,
        /// With fewer than three, the first is the brightness.
        pub channels: usize,
        /// Those of red, green and blue.
        pub weights: Vec3,
        /// The value of white.
        pub white: f32,
        /// The result.
        pub output: Out<'a, f32>,
    }
}

impl MapKernel for MixChannels<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let first = index * self.channels;
        let mut value = self.input.get(first);
        if self.channels >= 3 {
            value = self.weights.dot(vec3(value, self.input.get(first + 1), self.input.get(first + 2)));
        }
        self.output.set(index, value / self.white);
    }
}

entry_point!(map convert: Convert<'_>);
entry_point!(map mix_channels: MixChannels<'_>);
