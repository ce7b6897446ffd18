//! Transforms each pixel's colour, and differentiates that with respect to the pixel. One pixel a lane.

use any3d_device::math::fma;
use any3d_device::{In, MapKernel, Out, arguments, entry_point, unroll};

use super::{COEFFICIENTS, Cell, GREY, Grids, Slicing};

impl Grids<'_> {
    /// The cell's matrix times a colour that is followed by 1.
    #[inline(always)]
    pub fn transform(&self, cell: &Cell, colour: [f32; 4]) -> [f32; 3] {
        let mut result = [0.0; 3];
        unroll::<COEFFICIENTS>(
            #[inline(always)]
            |at| result[at / 4] = fma(self.interpolate(cell, at).0, colour[at % 4], result[at / 4]),
        );
        result
    }

    /// The gradients with respect to the colour and the position, given that with respect to [`Self::transform`].
    #[inline(always)]
    pub fn transform_backward(
        &self,
        cell: &Cell,
        colour: [f32; 4],
        gradient: [f32; 3],
    ) -> ([f32; 3], [f32; 2]) {
        let (mut direct, mut by_fraction) = ([0.0; 4], [0.0; 3]);
        unroll::<COEFFICIENTS>(
            #[inline(always)]
            |at| {
                let (value, rises) = self.interpolate(cell, at);
                direct[at % 4] = fma(value, gradient[at / 4], direct[at % 4]);
                for (sum, &rise) in by_fraction.iter_mut().zip(&rises) {
                    *sum = fma(rise, gradient[at / 4] * colour[at % 4], *sum);
                }
            },
        );
        let [x, y, grey] = core::array::from_fn(|axis| by_fraction[axis] * cell.slopes[axis]);
        (core::array::from_fn(|channel| direct[channel] + grey * GREY[channel]), [x, y])
    }
}

arguments! {
    /// Transforms each pixel. One that has no cell becomes NaN.
    pub struct Slice<'a> {
        /// The input.
        pub slicing: Slicing<'a>,
        /// The new colours.
        pub result: Out<'a, [f32; 3]>,
    }
}

impl MapKernel for Slice<'_> {
    #[inline(always)]
    fn run(&self, pixel: usize) {
        let result = match self.slicing.locate(pixel) {
            Some((cell, colour)) => self.slicing.grids.transform(&cell, colour),
            None => [f32::NAN; 3],
        };
        self.result.set(pixel, result);
    }
}

arguments! {
    /// Differentiates [`Slice`] with respect to each pixel. One that has no cell gets zeros.
    pub struct PixelGradients<'a> {
        /// The input.
        pub slicing: Slicing<'a>,
        /// The gradient with respect to each new colour.
        pub gradients: In<'a, [f32; 3]>,
        /// The gradient with respect to each old colour.
        pub by_colour: Out<'a, [f32; 3]>,
        /// The gradient with respect to each position, unless it is empty.
        pub by_position: Out<'a, [f32; 2]>,
    }
}

impl MapKernel for PixelGradients<'_> {
    #[inline(always)]
    fn run(&self, pixel: usize) {
        let (by_colour, by_position) = match self.slicing.locate(pixel) {
            Some((cell, colour)) => {
                self.slicing.grids.transform_backward(&cell, colour, self.gradients.get(pixel))
            }
            None => ([0.0; 3], [0.0; 2]),
        };
        self.by_colour.set(pixel, by_colour);
        if !self.by_position.is_empty() {
            self.by_position.set(pixel, by_position);
        }
    }
}

entry_point!(map bilateral_slice: Slice<'_>);
entry_point!(map bilateral_pixel_gradients: PixelGradients<'_>);
