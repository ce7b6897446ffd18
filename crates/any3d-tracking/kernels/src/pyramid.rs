//! Prepares a frame. Depth is held as its inverse, which on a plane is linear in the pixel, so that means and
//! differences are exact there. Intensity counts only where there is depth, since a model has none elsewhere.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{fma, max, min};
use any3d_device::{Divisor, In, MapKernel, Out, Vec4, arguments, entry_point};
use bytemuck::{Pod, Zeroable};

use crate::level::Lens;

/// A pixel of a pyramid.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct Sample {
    /// One over the depth, or zero.
    nearness: f32,
    intensity: f32,
}

/// The share of its depth by which a pixel may stray from its neighbours' plane: a sensor's noise, or on a coarse
/// level a pixel's width.
#[inline(always)]
fn leeway(lens: &Lens) -> f32 {
    max(0.02, lens.inverse_focal[0])
}

arguments! {
    /// Makes the finest level.
    pub struct Start<'a> {
        /// In metres.
        pub depths: In<'a, f32>,
        /// It may be empty.
        pub intensities: In<'a, f32>,
        /// The least depth that counts, which is above zero, and the greatest, which is finite.
        pub range: [f32; 2],
        /// One for each depth.
        pub samples: Out<'a, Sample>,
    }
}

impl MapKernel for Start<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let depth = self.depths.get(index);
        let intensity = if self.intensities.is_empty() { 0.0 } else { self.intensities.get(index) };
        let counts = (depth >= self.range[0]) & (depth <= self.range[1]) & intensity.is_finite();
        self.samples
            .set(index, if counts { Sample { nearness: 1.0 / depth, intensity } } else { Sample::zeroed() });
    }
}

entry_point!(map start: Start<'_>);

arguments! {
    /// Makes the next level. Of each two by two pixels it takes the mean of those on the nearest surface.
    pub struct Halve<'a> {
        /// The finer level's camera.
        pub lens: Lens,
        /// Its pixels.
        pub fine: In<'a, Sample>,
        /// Half its width.
        pub width: Divisor,
        /// The result.
        pub coarse: Out<'a, Sample>,
    }
}

impl MapKernel for Halve<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let ((row, column), stride) = (self.width.div_rem(index as u32), self.lens.width.get() as usize);
        let first = 2 * (row as usize * stride + column as usize);
        let four: [Sample; 4] = core::array::from_fn(|at| self.fine.get(first + at / 2 * stride + at % 2));
        let nearest = four.iter().fold(0.0, |nearest, sample| max(nearest, sample.nearness));
        let least = nearest * (1.0 - min(3.0 * leeway(&self.lens), 0.5));
        let add = |sum: Vec3, sample: &Sample| match sample.nearness >= least {
            true => sum + vec3(sample.nearness, sample.intensity, 1.0),
            false => sum,
        };
        let sum = four.iter().fold(Vec3::ZERO, add);
        let share = 1.0 / sum.z;
        self.coarse.set(index, Sample { nearness: sum.x * share, intensity: sum.y * share });
    }
}

entry_point!(map halve: Halve<'_>);

arguments! {
    /// Makes a [`Level`](crate::level::Level) by fitting planes to each three by three pixels.
    #[allow(missing_docs)]
    pub struct Describe<'a> {
        pub lens: Lens,
        pub samples: In<'a, Sample>,
        pub surface: Out<'a, Vec4<f32>>,
        /// It may be empty.
        pub shading: Out<'a, Vec4<f32>>,
    }
}

impl Describe<'_> {
    /// Sobel's slopes along a ray's x and y, and the binomial mean.
    #[inline(always)]
    fn fit(&self, [a, b, c, d, e, f, g, h, i]: [f32; 9]) -> Vec3 {
        let blend = |before: f32, middle: f32, after: f32| fma(2.0, middle, before + after);
        let (top, bottom, [across, down]) = (blend(a, b, c), blend(g, h, i), self.lens.focal);
        vec3(
            (blend(c, f, i) - blend(a, d, g)) * (across * 0.125),
            (bottom - top) * (down * 0.125),
            blend(top, blend(d, e, f), bottom) * 0.0625,
        )
    }

    /// A pixel's surface and shading.
    #[inline(always)]
    fn describe(&self, index: usize) -> Option<[[f32; 4]; 2]> {
        let (lens, width) = (&self.lens, self.lens.width.get() as usize);
        let (row, column) = lens.width.div_rem(index as u32);
        if (row == 0) | (column == 0) | (row + 1 >= lens.height) | (column as usize + 1 >= width) {
            return None;
        }
        let rows: [In<Sample>; 3] = core::array::from_fn(|at| {
            let first = index + at * width - width - 1;
            self.samples.slice(first..first + 3)
        });
        let nine: [Sample; 9] = core::array::from_fn(|at| rows[at / 3].get(at % 3));
        let near: [f32; 9] = core::array::from_fn(|at| nine[at].nearness);
        let is_straight = |at: usize| {
            let bend = fma(-2.0, near[4], near[at] + near[8 - at]);
            (bend.abs() < leeway(lens) * near[4]) & (near[at] > 0.0) & (near[8 - at] > 0.0)
        };
        let (plane, ray) = (self.fit(near), lens.ray(column, row));
        let normal = vec3(plane.x, plane.y, fma(-plane.x, ray.x, fma(-plane.y, ray.y, plane.z))).normalized();
        if !(is_straight(0) & is_straight(1) & is_straight(2) & is_straight(3) & normal.is_finite()) {
            return None;
        }
        let shade = self.fit(core::array::from_fn(|at| nine[at].intensity));
        Some([[normal.x, normal.y, normal.z, 1.0 / plane.z], [shade.z, shade.x, shade.y, 0.0]])
    }
}

impl MapKernel for Describe<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let [surface, shading] = self.describe(index).unwrap_or([[0.0; 4]; 2]);
        self.surface.set(index, Vec4(surface));
        if !self.shading.is_empty() {
            self.shading.set(index, Vec4(shading));
        }
    }
}

entry_point!(map describe: Describe<'_>);
