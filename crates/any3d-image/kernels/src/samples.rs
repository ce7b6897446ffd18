//! The samples of an image of any type, so that one kernel serves all three.

use any3d_device::{Divisor, In, Out, arguments, math};

arguments! {
    /// Samples to read. At most one of the views is not empty.
    #[allow(missing_docs)]
    pub struct Samples<'a> {
        pub bytes: In<'a, u8>,
        pub words: In<'a, u16>,
        pub floats: In<'a, f32>,
    }
}

impl Samples<'_> {
    /// No samples.
    pub const EMPTY: Self = Self { bytes: In::EMPTY, words: In::EMPTY, floats: In::EMPTY };

    /// One sample, exactly.
    #[inline(always)]
    pub fn get(&self, index: usize) -> f32 {
        if !self.bytes.is_empty() {
            self.bytes.get(index).into()
        } else if !self.words.is_empty() {
            self.words.get(index).into()
        } else {
            self.floats.get(index)
        }
    }
}

arguments! {
    /// Samples to write. At most one of the views is not empty.
    #[allow(missing_docs)]
    pub struct SamplesOut<'a> {
        pub bytes: Out<'a, u8>,
        pub words: Out<'a, u16>,
        pub floats: Out<'a, f32>,
    }
}

impl SamplesOut<'_> {
    /// No samples.
    pub const EMPTY: Self = Self { bytes: Out::EMPTY, words: Out::EMPTY, floats: Out::EMPTY };

    /// Writes one sample. An integer is the nearest in its range, and 0 for NaN.
    #[inline(always)]
    pub fn set(&self, index: usize, value: f32) {
        let rounded = |largest: f32| math::min(math::max(value + 0.5, 0.0), largest) as u32;
        if !self.bytes.is_empty() {
            self.bytes.set(index, rounded(255.0) as u8);
        } else if !self.words.is_empty() {
            self.words.set(index, rounded(65535.0) as u16);
        } else {
            self.floats.set(index, value);
        }
    }
}

arguments! {
    /// How the samples of an image that is not empty are numbered.
    pub struct Shape {
        /// The number of pixels in a row.
        pub width: Divisor,
        /// The number of rows.
        pub height: u32,
        /// The number of samples in a pixel.
        pub channels: Divisor,
    }
}

impl Shape {
    /// The column, the row and the channel of a sample.
    #[inline(always)]
    pub fn place(&self, index: usize) -> [u32; 3] {
        let (pixel, channel) = self.channels.div_rem(index as u32);
        let (y, x) = self.width.div_rem(pixel);
        [x, y, channel]
    }

    /// The number of the sample at a place.
    #[inline(always)]
    pub fn index(&self, [x, y, channel]: [u32; 3]) -> usize {
        ((y * self.width.get() + x) * self.channels.get() + channel) as usize
    }
}
