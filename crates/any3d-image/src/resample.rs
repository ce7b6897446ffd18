//! Flips, halving and pyramids.

use any3d_image_kernels::resample::{Halve, HalveDepth, Rearrange};
use any3d_runtime::{Buffer, Error, Result};

use crate::sample::shape;
use crate::{Image, KERNELS, Sample};

/// More than any image has before it is empty.
const MAX_LEVELS: usize = 32;

/// The first value, and each further one from the last.
pub(crate) fn levels<T: Clone>(first: &T, count: usize, next: impl Fn(&T) -> Result<T>) -> Result<Vec<T>> {
    if count > MAX_LEVELS {
        return Err(Error::argument("levels", format!("is {count}, and the limit is {MAX_LEVELS}")));
    }
    let mut levels = Vec::with_capacity(count);
    for _ in 0..count {
        levels.push(levels.last().map_or_else(|| Ok(first.clone()), &next)?);
    }
    Ok(levels)
}

impl<T: Sample> Image<T> {
    /// Left for right.
    pub fn flipped_horizontally(&self) -> Result<Self> {
        let [across, down] = self.steps();
        self.rearranged(self.size(), down - across, [-across, down])
    }

    /// Top for bottom.
    pub fn flipped_vertically(&self) -> Result<Self> {
        let [across, down] = self.steps();
        self.rearranged(self.size(), self.buffer().len() as i32 - down, [across, -down])
    }

    /// Rows for columns.
    pub fn transposed(&self) -> Result<Self> {
        let [across, down] = self.steps();
        self.rearranged([self.height(), self.width()], 0, [down, across])
    }

    /// Three channels: grey is repeated, and alpha is left out.
    pub fn to_rgb(&self) -> Result<Self> {
        match self.channels() {
            3 => Ok(self.clone()),
            _ => Self::new(self.rgb_samples()?, self.width(), self.height(), 3),
        }
    }

    /// The mean of each two by two pixels. An odd last row or column is lost.
    pub fn halved(&self) -> Result<Self> {
        self.halved_as()
    }

    /// This image and its halves, `count` in all, each [blurred](Self::blurred_and_halved) first or not.
    pub fn pyramid(&self, count: usize, blurs: bool) -> Result<Vec<Self>> {
        levels(self, count, if blurs { Self::blurred_and_halved } else { Self::halved })
    }

    pub(crate) fn halved_as<U: Sample>(&self) -> Result<Image<U>> {
        let size = self.size().map(|side| side / 2);
        let (from, to) = (self.shape(), shape(size, self.channels()));
        self.derive(size, self.channels(), |output| {
            let kernel = Halve { input: self.samples(), from, to, output: U::to_write(output) };
            self.device().map(&KERNELS, output.len(), kernel)
        })
    }

    pub(crate) fn rgb_samples(&self) -> Result<Buffer<T>> {
        let [across, down] = self.steps();
        self.gather(self.size(), 3, 0, [across, down, (self.channels() >= 3).into()])
    }

    /// The samples from a pixel to the next, and from a row to the next.
    fn steps(&self) -> [i32; 2] {
        [self.channels() as i32, (self.channels() * self.width()) as i32]
    }

    fn rearranged(&self, size: [usize; 2], start: i32, [across, down]: [i32; 2]) -> Result<Self> {
        Self::new(
            self.gather(size, self.channels(), start, [across, down, 1])?,
            size[0],
            size[1],
            self.channels(),
        )
    }

    fn gather(&self, size: [usize; 2], channels: usize, start: i32, steps: [i32; 3]) -> Result<Buffer<T>> {
        let count = self.pixels() * channels;
        let mut samples = self.device().allocate(count)?;
        let (shape, output) = (shape(size, channels), T::to_write(samples.out()));
        self.device().map(
            &KERNELS,
            count,
            Rearrange { input: self.samples(), start, steps, shape, output },
        )?;
        Ok(samples)
    }
}

impl Image<f32> {
    pub(crate) fn depth_halved(&self, max_jump: f32) -> Result<Self> {
        let size = self.size().map(|side| side / 2);
        let (from, to) = (self.shape(), shape(size, 1));
        self.derive(size, 1, |output| {
            self.device().map(
                &KERNELS,
                output.len(),
                HalveDepth { input: self.view(), from, to, max_jump, output },
            )
        })
    }
}
