//! The gradient of the mean similarity with respect to the first images.

use any3d_device::{GroupKernel, In, Lane, Out, SharedMemory, arguments, entry_point, unroll};

use super::index::pixel_gradient;
use super::tile::{HALO_ROWS, LANES, Pixels, ROWS, Tiling};
use super::window::{BLUR_BYTES, BlurredDown, blur_row};

arguments! {
    /// Differentiates one tile a group.
    pub struct SsimBackward<'a> {
        /// The size of all the images.
        pub tiling: Tiling,
        /// As in the forward pass.
        pub images: Pixels<'a>,
        /// As in the forward pass.
        pub targets: Pixels<'a>,
        /// As in the forward pass.
        pub distance_weight: f32,
        /// What the forward pass wrote.
        pub derivatives: [In<'a, f32>; 3],
        /// One value: the gradient with respect to the mean.
        pub upstream: In<'a, f32>,
        /// The number of terms in the mean.
        pub terms: f32,
        /// The result, in the layout of `images`.
        pub gradients: Out<'a, f32>,
    }
}

impl<'a> SsimBackward<'a> {
    #[inline(always)]
    fn gradient(&self, value: f32, target: f32, blurred: [f32; 3]) -> f32 {
        let sign = if value == target { 0.0 } else { 1_f32.copysign(value - target) };
        pixel_gradient(value, target, blurred) + self.distance_weight * sign
    }

    #[inline(always)]
    fn derivative(&self, moment: usize) -> Pixels<'a> {
        Pixels { values: self.derivatives[moment], strides: self.images.strides }
    }
}

impl GroupKernel for SsimBackward<'_> {
    const LANES: u32 = LANES as u32;
    const SHARED_BYTES: usize = BLUR_BYTES;

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let (tile, own) = (self.tiling.tile(lane.group()), lane.index());
        let by_mean = tile.column::<HALO_ROWS>(self.derivative(0), own);
        let by_squares = tile.column::<HALO_ROWS>(self.derivative(1), own);
        let by_product = tile.column::<HALO_ROWS>(self.derivative(2), own);
        let blurred = BlurredDown::new(
            lane,
            &mut shared,
            #[inline(always)]
            |row| [by_mean[row], by_squares[row], by_product[row]],
        );
        if !tile.has_lane(own, 0) {
            return;
        }
        let (values, targets) =
            (tile.column::<ROWS>(self.images, own), tile.column::<ROWS>(self.targets, own));
        let factor = self.upstream.get(0) / self.terms;
        unroll::<ROWS>(
            #[inline(always)]
            |row| {
                if tile.has_row(row, 0) {
                    let gradient = self.gradient(values[row], targets[row], blurred.across(row, own));
                    self.gradients.set(tile.element(self.images.strides, row, own), factor * gradient);
                }
            },
        );
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        let tile = self.tiling.tile(group);
        let mut derivatives = [[[0.0; LANES]; HALO_ROWS]; 3];
        for (moment, rows) in derivatives.iter_mut().enumerate() {
            tile.gather(self.derivative(moment), rows);
        }
        let (mut values, mut targets) = ([[0.0; LANES]; ROWS], [[0.0; LANES]; ROWS]);
        tile.gather(self.images, &mut values);
        tile.gather(self.targets, &mut targets);

        let (factor, mut gradients) = (self.upstream.get(0) / self.terms, [[0.0; LANES]; ROWS]);
        for row in 0..ROWS {
            blur_row(
                #[inline(always)]
                |tap, lane| core::array::from_fn(|moment| derivatives[moment][row + tap][lane]),
                #[inline(always)]
                |lane, blurred| {
                    gradients[row][lane] =
                        factor * self.gradient(values[row][lane], targets[row][lane], blurred);
                },
            );
        }
        tile.scatter(&gradients, self.gradients, self.images.strides);
    }
}

entry_point!(group ssim_backward: SsimBackward<'_>);
