//! Depths in metres, from what sensors and stereo matchers store.

use any3d_device::{MapKernel, Out, arguments, entry_point, math};

use crate::samples::Samples;

/// Whether a pixel of a depth image has a depth.
#[inline(always)]
pub fn is_depth(value: f32) -> bool {
    (value > 0.0) & (value < f32::INFINITY)
}

arguments! {
    /// What a stored value means.
    pub enum Packing {
        /// A depth in steps.
        Plain,
        /// The same, in 16 bits that are rotated left by three.
        Sun,
        /// The first Kinect's raw disparity, in 16 bits with their bytes swapped.
        Nyu,
        /// A stereo disparity, which is unknown unless it is positive.
        Disparity,
    }
}

arguments! {
    /// Decodes each depth, and writes 0 where there is none.
    pub struct DecodeDepth<'a> {
        /// The input.
        pub input: Samples<'a>,
        /// Its meaning.
        pub packing: Packing,
        /// The steps in a metre, or for disparities the focal length times the baseline.
        pub scale: f32,
        /// What is added to a disparity.
        pub offset: f32,
        /// Depths from this on are dropped.
        pub limit: f32,
        /// The result.
        pub output: Out<'a, f32>,
    }
}

impl MapKernel for DecodeDepth<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let value = self.input.get(index);
        let depth = match self.packing {
            Packing::Plain => value / self.scale,
            Packing::Sun => f32::from((value as u16).rotate_right(3)) / self.scale,
            Packing::Nyu => {
                // The constants of NYU Depth's toolbox.
                let millimetres = 351_300.0 / (1092.5 - f32::from((value as u16).swap_bytes()));
                math::floor(millimetres + 0.5) / self.scale
            }
            Packing::Disparity if value > 0.0 => self.scale / (value + self.offset),
            Packing::Disparity => 0.0,
        };
        self.output.set(index, if (depth > 0.0) & (depth < self.limit) { depth } else { 0.0 });
    }
}

entry_point!(map decode_depth: DecodeDepth<'_>);
