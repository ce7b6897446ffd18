//! The separable window, and its two schedules over a tile.
//!
//! Both blur down first. On a GPU a lane does that for its own column in registers, so the input needs no shared
//! memory. The CPU does a row of lanes at a time, as vectors.

use any3d_device::math::fma;
use any3d_device::{Lane, Shared, SharedMemory, Vec4, unroll};

use super::tile::{LANES, OUTPUT_LANES, PLANES, ROWS};

/// How far the window reaches from its centre.
pub const RADIUS: u32 = 5;
const TAPS: usize = 2 * RADIUS as usize + 1;

/// A Gaussian of deviation 1.5, from the centre outwards.
const WEIGHTS: [f32; RADIUS as usize + 1] =
    [0.26601171, 0.21300554, 0.10936069, 0.036000773, 0.007598758, 0.0010283801];

/// The weighted mean of 11 neighbours along one axis, for `N` quantities at once.
#[inline(always)]
pub fn blur<const N: usize>(neighbour: impl Fn(usize) -> [f32; N]) -> [f32; N] {
    let mut sums = [0.0; N];
    unroll::<TAPS>(
        #[inline(always)]
        |tap| {
            let (weight, values) = (WEIGHTS[tap.abs_diff(RADIUS as usize)], neighbour(tap));
            for quantity in 0..N {
                sums[quantity] = fma(weight, values[quantity], sums[quantity]);
            }
        },
    );
    sums
}

/// Cuts an array, or pads it with zeros.
#[inline(always)]
fn resized<const FROM: usize, const TO: usize>(values: [f32; FROM]) -> [f32; TO] {
    core::array::from_fn(|at| if at < FROM { values[at] } else { 0.0 })
}

/// A tile that a GPU has blurred down, for up to four quantities.
pub(super) struct BlurredDown<'a, const N: usize>(Shared<'a, Vec4<f32>>);

pub(super) const BLUR_BYTES: usize = ROWS * LANES * size_of::<Vec4<f32>>();

impl<'a, const N: usize> BlurredDown<'a, N> {
    /// All lanes call it. `at_row` gives the lane's quantities, with rows counted from the top of the halo.
    #[inline(always)]
    pub fn new(lane: &impl Lane, shared: &mut SharedMemory<'a>, at_row: impl Fn(usize) -> [f32; N]) -> Self {
        let rows = shared.take((ROWS * LANES) as u32);
        unroll::<ROWS>(
            #[inline(always)]
            |row| {
                let sums = blur(
                    #[inline(always)]
                    |tap| at_row(row + tap),
                );
                rows.set((row * LANES) as u32 + lane.index(), Vec4(resized(sums)));
            },
        );
        lane.barrier();
        Self(rows)
    }

    /// The finished blur for one of the [`OUTPUT_LANES`].
    #[inline(always)]
    pub fn across(&self, row: usize, lane: u32) -> [f32; N] {
        blur(
            #[inline(always)]
            |tap| resized(self.0.get((row * LANES + tap * PLANES) as u32 + lane).0),
        )
    }
}

/// Blurs one row of a tile on the CPU. `at` takes a tap and a lane, and `finish` gets each output lane's result.
#[inline(always)]
pub(super) fn blur_row<const N: usize>(
    at: impl Fn(usize, usize) -> [f32; N],
    mut finish: impl FnMut(usize, [f32; N]),
) {
    let mut down = [[0.0; LANES]; N];
    for lane in 0..LANES {
        let sums = blur(
            #[inline(always)]
            |tap| at(tap, lane),
        );
        for (row, &sum) in down.iter_mut().zip(&sums) {
            row[lane] = sum;
        }
    }
    for lane in 0..OUTPUT_LANES {
        let sums = blur(
            #[inline(always)]
            |tap| core::array::from_fn(|quantity| down[quantity][lane + tap * PLANES]),
        );
        finish(lane, sums);
    }
}
