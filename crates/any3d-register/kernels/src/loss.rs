//! Robust losses, as the weights of iteratively reweighted least squares.

use any3d_device::arguments;
use any3d_device::math::{max, sqrt};

arguments! {
    /// How a residual's weight falls as it grows.
    #[allow(missing_docs)]
    pub enum Shape {
        L2,
        L1,
        Huber,
        Cauchy,
        GemanMcClure,
        Tukey,
    }
}

arguments! {
    /// A shape at a scale.
    pub struct Weighting {
        /// The shape.
        pub shape: Shape,
        /// One over the square of the residual that begins to count as large.
        pub sharpness: f32,
    }
}

impl Weighting {
    /// The weight of a residual with this square.
    #[inline(always)]
    pub fn of(self, square: f32) -> f32 {
        let ratio = square * self.sharpness;
        match self.shape {
            Shape::L2 => 1.0,
            // The floor keeps an exact pair from taking all the weight.
            Shape::L1 => 1.0 / sqrt(max(ratio, 1e-8)),
            Shape::Huber => 1.0 / sqrt(max(ratio, 1.0)),
            Shape::Cauchy => 1.0 / (1.0 + ratio),
            Shape::GemanMcClure => 1.0 / ((1.0 + ratio) * (1.0 + ratio)),
            Shape::Tukey => max(1.0 - ratio, 0.0) * max(1.0 - ratio, 0.0),
        }
    }
}
