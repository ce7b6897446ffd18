//! Moves pixels, or merges them two by two.

use any3d_device::{In, MapKernel, Out, arguments, entry_point, math};

use crate::depth::is_depth;
use crate::samples::{Samples, SamplesOut, Shape};

arguments! {
    /// Copies samples that lie at regular steps, which flips or transposes an image or picks its channels.
    pub struct Rearrange<'a> {
        /// The input.
        pub input: Samples<'a>,
        /// Where the first output sample is found.
        pub start: i32,
        /// How far the input moves for a column, a row and a channel of the output.
        pub steps: [i32; 3],
        /// That of the output.
        pub shape: Shape,
        /// The result.
        pub output: SamplesOut<'a>,
    }
}

impl MapKernel for Rearrange<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let ([x, y, channel], [across, down, within]) = (self.shape.place(index), self.steps);
        let source = self.start + x as i32 * across + y as i32 * down + channel as i32 * within;
        self.output.set(index, self.input.get(source as usize));
    }
}

arguments! {
    /// Averages each two by two pixels.
    pub struct Halve<'a> {
        /// The input.
        pub input: Samples<'a>,
        /// That of the input.
        pub from: Shape,
        /// That of the output.
        pub to: Shape,
        /// The result.
        pub output: SamplesOut<'a>,
    }
}

/// The four input samples under one of the output.
#[inline(always)]
fn block(from: &Shape, to: &Shape, index: usize) -> [usize; 4] {
    let [x, y, channel] = to.place(index);
    let at = |right: u32, down: u32| from.index([2 * x + right, 2 * y + down, channel]);
    [at(0, 0), at(1, 0), at(0, 1), at(1, 1)]
}

impl MapKernel for Halve<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let ([a, b, c, d], input) = (block(&self.from, &self.to, index), &self.input);
        self.output.set(index, (input.get(a) + input.get(b) + input.get(c) + input.get(d)) * 0.25);
    }
}

arguments! {
    /// Averages the depths of the nearest surface in each two by two pixels.
    pub struct HalveDepth<'a> {
        /// The input.
        pub input: In<'a, f32>,
        /// That of the input.
        pub from: Shape,
        /// That of the output.
        pub to: Shape,
        /// How far behind the nearest depth another may lie.
        pub max_jump: f32,
        /// The result, which is 0 where all four have no depth.
        pub output: Out<'a, f32>,
    }
}

impl MapKernel for HalveDepth<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let [a, b, c, d] = block(&self.from, &self.to, index);
        let depths = [self.input.get(a), self.input.get(b), self.input.get(c), self.input.get(d)];
        let nearer =
            |nearest, &depth: &f32| if is_depth(depth) { math::min(nearest, depth) } else { nearest };
        let nearest = depths.iter().fold(f32::INFINITY, nearer);
        let (mut sum, mut count) = (0.0, 0.0);
        for &depth in &depths {
            if is_depth(depth) & (depth - nearest <= self.max_jump) {
                (sum, count) = (sum + depth, count + 1.0);
            }
        }
        self.output.set(index, sum / math::max(count, 1.0));
    }
}

entry_point!(map rearrange: Rearrange<'_>);
entry_point!(map halve: Halve<'_>);
entry_point!(map halve_depth: HalveDepth<'_>);
