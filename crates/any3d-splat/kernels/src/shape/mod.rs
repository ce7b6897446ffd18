//! How a splat's alpha falls off over the pixels of a block: all that the three methods' blending differs in.

mod ellipse;
mod ellipsoid;
mod ellipsoid_backward;
mod quadric;
mod ratio;
mod silhouette;
mod surfel;

use any3d_device::Argument;
pub use ellipse::Ellipses;
pub use ellipsoid::{Central, Ellipsoids, Origins, Scattered};
pub use ellipsoid_backward::{ELLIPSOID_COLUMNS, EllipsoidsBackward, Moments, Strain};
pub use silhouette::Silhouettes;
pub use surfel::Surfels;

use crate::binning::BLOCK;

/// The logarithm to base 2 of the least alpha that counts.
pub(crate) const MIN_EXPONENT: f32 = -7.994_353_3;

/// A bound on a block's exponents may fall short by this much for rounding.
const SLACK: f32 = 0.01;

/// The squared distance, in standard deviations, at which alpha stops counting if its exponent starts at `constant`.
#[inline(always)]
fn limit(constant: f32) -> f32 {
    (constant - MIN_EXPONENT + SLACK) * (2.0 * core::f32::consts::LN_2)
}

/// The number of pixels in a column of a block.
pub(crate) const SIDE: usize = BLOCK as usize;

/// The distance from a block's middle to the centres of its outer pixels.
pub(crate) const HALF: f32 = (BLOCK - 1) as f32 / 2.0;

/// A pixel in a block's frame. On the grid that is its offset from the middle, and two zeros.
pub type Ray = [f32; 4];

/// A box around some rays.
#[derive(Clone, Copy)]
pub struct Bounds {
    /// Of their first two parts.
    pub middle: [f32; 2],
    /// How far each part lies from that middle, or from zero.
    pub reach: Ray,
}

/// What a shape works out once for a splat and a block.
pub type Form = [f32; 24];

/// Sums over pixels, or the gradients that are made of them. A shape uses the first few.
pub type Sums = [f32; 16];

/// The footprints of all rows.
pub trait Shape: Argument {
    /// How much of a [`Form`] its exponent needs, and how much its gradients do.
    const FLOATS: [usize; 2];
    /// How many [`Sums`] it makes of a column.
    const SUMS: usize;
    /// The number of a row's gradients, a multiple of four.
    const COLUMNS: usize;
    /// The registers that narrow blending needs, forward and backward.
    const REGISTERS: [u32; 2];
    /// Whether rays are the pixels' own offsets.
    const IS_ON_GRID: bool = true;
    /// Whether a ray's last two parts are zeros.
    const HAS_ONE_ORIGIN: bool = true;
    /// Whether normals, distortion and the median depth are blended too.
    const IS_SURFACE: bool = false;

    /// What all pixels of a block share.
    type Frame: Copy;

    /// The number of rows.
    fn rows(&self) -> usize;

    /// The frame of the block with this middle.
    fn frame(&self, image: u32, middle: [f32; 2]) -> Self::Frame;

    /// The ray of the pixel at `offset` from the middle, if it has one.
    #[inline(always)]
    fn ray(&self, _: &Self::Frame, [x, y]: [f32; 2]) -> Option<Ray> {
        Some([x, y, 0.0, 0.0])
    }

    /// A row's form.
    fn form(&self, row: usize, frame: &Self::Frame) -> Form;

    /// False only if the splat reaches no ray within the bounds, or is not finite.
    fn may_reach(form: &Form, bounds: &Bounds) -> bool;

    /// The logarithm to base 2 of the alpha, before its clamp.
    fn exponent(form: &Form, ray: Ray) -> f32;

    /// Sums over a column of pixels, whose `pulls` are the gradients of the alpha's natural logarithm.
    fn sum_column(form: &Form, ray: impl Fn(usize) -> Ray, pulls: &[f32; SIDE]) -> Sums;

    /// The sums of the sizes of the pixels' gradients of the centre.
    #[inline(always)]
    fn sum_sizes(_: &Form, _x: f32, _pulls: &[f32; SIDE]) -> [f32; 2] {
        [0.0; 2]
    }

    /// The row's gradients, which are linear in both kinds of sums.
    fn gradients(&self, row: usize, frame: &Self::Frame, form: &Form, sums: &Sums, sizes: [f32; 2]) -> Sums;
}

/// The values, and then zeros.
#[inline(always)]
fn padded<const FROM: usize, const TO: usize>(values: [f32; FROM]) -> [f32; TO] {
    let mut all = [0.0; TO];
    all[..FROM].copy_from_slice(&values);
    all
}
