//! The rays of a lane's pixels, and a box around those that are still open.

use any3d_device::Lane;

use super::{Block, Canvas, each};
use crate::shape::{Bounds, Ray, Shape};

/// The rays of `N` pixels, with a vector for each part.
pub(super) struct Rays<const N: usize> {
    parts: [[f32; N]; 4],
    /// Whether the pixel is in the image and has a ray.
    pub exists: [bool; N],
}

impl<const N: usize> Rays<N> {
    #[inline(always)]
    pub fn new<S: Shape>(
        (shape, frame): (&S, &S::Frame),
        canvas: &Canvas,
        block: Block,
        pixel: impl Fn(usize) -> u32,
    ) -> Self {
        let mut rays = Self { parts: [[0.0; N]; 4], exists: [false; N] };
        each::<N>(
            #[inline(always)]
            |nth| {
                let ray = shape.ray(frame, Block::offset(pixel(nth)));
                rays.exists[nth] = ray.is_some() && canvas.place(block, pixel(nth)).is_some();
                let [x, y, across, down] = ray.unwrap_or_default();
                (rays.parts[0][nth], rays.parts[1][nth], rays.parts[2][nth], rays.parts[3][nth]) =
                    (x, y, across, down);
            },
        );
        if S::IS_ON_GRID && N <= 2 {
            // The compiler can then share the work of a lane's column.
            rays.parts[0] = [rays.parts[0][0]; N];
        }
        rays
    }

    #[inline(always)]
    pub fn get(&self, nth: usize) -> Ray {
        [self.parts[0][nth], self.parts[1][nth], self.parts[2][nth], self.parts[3][nth]]
    }

    /// A box around the wave's open rays, of which there is one at least. All lanes call it.
    #[inline(always)]
    pub fn bounds<S: Shape>(&self, lane: &impl Lane, is_open: impl Fn(usize) -> bool) -> Bounds {
        let greatest = |part: usize, measure: fn(f32) -> f32| {
            let mut most = f32::MIN;
            each::<N>(
                #[inline(always)]
                |nth| most = most.max(if is_open(nth) { measure(self.parts[part][nth]) } else { f32::MIN }),
            );
            lane.wave_fold_f32(most, f32::max)
        };
        let (low, high) =
            ([-greatest(0, |x| -x), -greatest(1, |y| -y)], [greatest(0, |x| x), greatest(1, |y| y)]);
        let drift = if S::HAS_ONE_ORIGIN { [0.0; 2] } else { [greatest(2, f32::abs), greatest(3, f32::abs)] };
        // A box of no size would leave no room for rounding.
        let reach = |axis: usize| 0.5 * (high[axis] - low[axis]) + 1e-7;
        Bounds {
            middle: [0.5 * (low[0] + high[0]), 0.5 * (low[1] + high[1])],
            reach: [reach(0), reach(1), drift[0], drift[1]],
        }
    }
}
