//! Filters that weigh each sample's neighbours. Past an image's edge, its outermost pixels repeat.
//!
//! A GPU gives each lane one sample. The CPU takes a run of them at once wherever none needs a pixel past the sides.

use any3d_device::{GroupKernel, In, Lane, Out, SharedMemory, arguments, entry_point, math};

use crate::samples::Shape;

/// The number of samples that a group filters.
pub const TILE: usize = 256;

/// The number that the CPU filters at once.
const RUN: usize = 16;

arguments! {
    /// An image, and room for another like it.
    pub struct Planes<'a> {
        /// The input.
        pub input: In<'a, f32>,
        /// That of both.
        pub shape: Shape,
        /// The result.
        pub output: Out<'a, f32>,
    }
}

impl Planes<'_> {
    /// `N` samples from the one that lies this many pixels from a place.
    #[inline(always)]
    fn beside<const N: usize>(&self, [x, y, channel]: [u32; 3], right: i32, down: i32) -> [f32; N] {
        let moved = |at: u32, by: i32, len: u32| (at as i32 + by).max(0).min(len as i32 - 1) as u32;
        let first = self.shape.index([
            moved(x, right, self.shape.width.get()),
            moved(y, down, self.shape.height),
            channel,
        ]);
        self.input.slice(first..first + N).cast().get(0)
    }
}

/// A filter's mathematics, for `N` samples in a row.
trait Stencil {
    /// The number of pixels that it looks to the left and to the right.
    fn reach(&self) -> u32;

    fn apply<const N: usize>(&self, place: [u32; 3]) -> [f32; N];
}

macro_rules! stencil_kernel {
    ($name:ident: $kernel:ident) => {
        impl GroupKernel for $kernel<'_> {
            const LANES: u32 = TILE as u32;
            const SHARED_BYTES: usize = 0;

            fn run(&self, lane: &impl Lane, _: SharedMemory<'_>) {
                let (Planes { shape, output, .. }, index) = (self.planes, lane.group() * TILE + lane.index() as usize);
                if index < output.len() {
                    output.set(index, self.apply::<1>(shape.place(index))[0]);
                }
            }

            #[inline(always)]
            fn run_serial(&self, group: usize) {
                let (Planes { shape, output, .. }, mut index) = (self.planes, group * TILE);
                let end = output.len().min(index + TILE);
                while index < end {
                    let place = shape.place(index);
                    let is_clear = place[0] >= self.reach() && place[0] + RUN as u32 + self.reach() <= shape.width.get();
                    if is_clear && index + RUN <= end {
                        output.slice(index..index + RUN).cast().set(0, self.apply::<RUN>(place));
                        index += RUN;
                    } else {
                        output.set(index, self.apply::<1>(place)[0]);
                        index += 1;
                    }
                }
            }
        }

        entry_point!(group $name: $kernel<'_>);
    };
}

arguments! {
    /// Sums each sample's neighbours by weights that are the products of one for the column and one for the row.
    pub struct Correlate<'a> {
        /// The input and the result.
        pub planes: Planes<'a>,
        /// An odd number of weights, from the left.
        pub across: In<'a, f32>,
        /// An odd number, from the top.
        pub down: In<'a, f32>,
    }
}

impl Stencil for Correlate<'_> {
    #[inline(always)]
    fn reach(&self) -> u32 {
        self.across.len() as u32 / 2
    }

    #[inline(always)]
    fn apply<const N: usize>(&self, place: [u32; 3]) -> [f32; N] {
        let (left, top, mut sums) = (self.reach() as i32, self.down.len() as i32 / 2, [0.0; N]);
        for row in 0..self.down.len() {
            let mut row_sums = [0.0; N];
            for column in 0..self.across.len() {
                let values = self.planes.beside(place, column as i32 - left, row as i32 - top);
                add_scaled(&mut row_sums, &values, self.across.get(column));
            }
            add_scaled(&mut sums, &row_sums, self.down.get(row));
        }
        sums
    }
}

#[inline(always)]
fn add_scaled<const N: usize>(sums: &mut [f32; N], values: &[f32; N], weight: f32) {
    for at in 0..N {
        sums[at] = math::fma(values[at], weight, sums[at]);
    }
}

arguments! {
    /// Averages each sample's neighbours by their nearness in place and in value.
    pub struct SmoothBilaterally<'a> {
        /// The input and the result.
        pub planes: Planes<'a>,
        /// The number of pixels to each side.
        pub radius: u32,
        /// The logarithm of the weight at one pixel's distance.
        pub space_falloff: f32,
        /// The same at a difference of one.
        pub value_falloff: f32,
        /// Samples count only if they are finite and above this. The others stay as they are.
        pub floor: f32,
    }
}

impl Stencil for SmoothBilaterally<'_> {
    #[inline(always)]
    fn reach(&self) -> u32 {
        self.radius
    }

    #[inline(always)]
    fn apply<const N: usize>(&self, place: [u32; 3]) -> [f32; N] {
        let is_known = |value: f32| (value > self.floor) & (value < f32::INFINITY);
        let (radius, mut centres) = (self.radius as i32, self.planes.beside::<N>(place, 0, 0));
        let (mut sums, mut totals) = ([0.0; N], [0.0; N]);
        for down in -radius..radius + 1 {
            for right in -radius..radius + 1 {
                let values = self.planes.beside::<N>(place, right, down);
                let by_place = (right * right + down * down) as f32 * self.space_falloff;
                for at in 0..N {
                    let change = values[at] - centres[at];
                    let exponent = math::fma(change * change, self.value_falloff, by_place);
                    // Weights that are too small to matter would be denormal, which a CPU is slow at.
                    let counts = is_known(values[at]) & (exponent > -40.0);
                    let weight = math::exp(if counts { exponent } else { 0.0 });
                    sums[at] += if counts { weight * change } else { 0.0 };
                    totals[at] += if counts { weight } else { 0.0 };
                }
            }
        }
        for at in 0..N {
            centres[at] += if is_known(centres[at]) { sums[at] / totals[at] } else { 0.0 };
        }
        centres
    }
}

stencil_kernel!(correlate: Correlate);
stencil_kernel!(smooth_bilaterally: SmoothBilaterally);
