//! How a trainer keeps its splats: one table of values, and one for each of Adam's two moments.
//!
//! A splat's row is [`SHAPE_VECTORS`] vectors of its shape, and three for each four terms of its harmonics. The rows of
//! [`TILE`] splats are interleaved, so that a wave with a splat in each lane moves whole cache lines.

use any3d_device::linear::{Mat3, Quat, Vec3, vec3};
use any3d_device::math::exp;
use any3d_device::{In, Out, Vec4, arguments};
use any3d_splat_kernels::project::Gaussian;
use bytemuck::{Pod, Zeroable};

use crate::position_noise::sigmoid;

/// The number of splats whose rows are interleaved.
pub const TILE: usize = 32;

/// The number of vectors that a [`Shape`] takes.
pub const SHAPE_VECTORS: usize = 3;

/// The highest degree of harmonics.
pub const MAX_DEGREE: u32 = 3;

/// The most sets of four terms.
pub(crate) const MAX_QUADS: usize = 4;

/// Three vectors of a row: a [`Shape`], or the colours of four terms.
pub(crate) type Part = [f32; 12];

/// What is learned of a splat but its colour, or a moment or a gradient of that.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Shape {
    /// The centre.
    pub mean: Vec3,
    /// The logit of the opacity.
    pub logit: f32,
    /// The rotation, of any length.
    pub quat: Quat,
    /// The logarithms of the standard deviations.
    pub log_scales: Vec3,
    /// Since the last refinement: among first moments the sum of the pulls across the image, and among second moments
    /// the number of sightings.
    pub tally: f32,
}

/// A [`Shape`] as it is rendered.
#[derive(Clone, Copy)]
pub struct Splat {
    pub(crate) mean: Vec3,
    pub(crate) quat: Quat,
    pub(crate) scales: Vec3,
    pub(crate) opacity: f32,
}

impl Shape {
    #[inline(always)]
    pub(crate) fn activated(&self) -> Splat {
        let Vec3 { x, y, z } = self.log_scales;
        Splat {
            mean: self.mean,
            quat: self.quat,
            scales: vec3(exp(x), exp(y), exp(z)),
            opacity: sigmoid(self.logit),
        }
    }
}

impl Gaussian for Splat {
    #[inline(always)]
    fn mean(&self) -> Vec3 {
        self.mean
    }

    #[inline(always)]
    fn orientation(&self) -> (Quat, Vec3) {
        (self.quat, self.scales)
    }

    #[inline(always)]
    fn covariance(&self) -> Option<Mat3> {
        None
    }

    #[inline(always)]
    fn opacity(&self) -> Option<f32> {
        Some(self.opacity)
    }
}

arguments! {
    /// The size of a table's rows.
    #[derive(Debug)]
    pub struct Layout {
        /// The number of vectors in a row.
        pub vectors: usize,
    }
}

impl Layout {
    /// For harmonics up to this degree.
    pub fn new(degree: u32) -> Self {
        Self { vectors: SHAPE_VECTORS + 3 * (degree as usize + 1).pow(2).div_ceil(4) }
    }

    /// The number of vectors in a table with room for so many splats.
    pub fn len(&self, splats: usize) -> usize {
        splats.next_multiple_of(TILE) * self.vectors
    }

    /// Where a vector of a splat's row is.
    #[inline(always)]
    pub fn place(&self, splat: usize, vector: usize) -> usize {
        (splat / TILE * self.vectors + vector) * TILE + splat % TILE
    }

    /// The shape is the first part.
    #[inline(always)]
    fn span(&self, splat: usize, part: usize) -> core::ops::Range<usize> {
        let start = self.place(splat, 3 * part);
        start..start + 2 * TILE + 1
    }

    #[inline(always)]
    pub(crate) fn read<T: Pod>(&self, table: In<Vec4<f32>>, splat: usize, part: usize) -> T {
        let vectors = table.slice(self.span(splat, part));
        bytemuck::cast([vectors.get(0).0, vectors.get(TILE).0, vectors.get(2 * TILE).0])
    }

    #[inline(always)]
    pub(crate) fn get<T: Pod>(&self, table: Out<Vec4<f32>>, splat: usize, part: usize) -> T {
        let vectors = table.slice(self.span(splat, part));
        bytemuck::cast([vectors.get(0).0, vectors.get(TILE).0, vectors.get(2 * TILE).0])
    }

    #[inline(always)]
    pub(crate) fn set<T: Pod>(&self, table: Out<Vec4<f32>>, splat: usize, part: usize, value: T) {
        let (vectors, [a, b, c]) =
            (table.slice(self.span(splat, part)), bytemuck::cast::<T, [[f32; 4]; 3]>(value));
        vectors.set(0, Vec4(a));
        vectors.set(TILE, Vec4(b));
        vectors.set(2 * TILE, Vec4(c));
    }
}
