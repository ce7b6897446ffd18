//! The separable window, and its two schedules over a tile.
//!
//! Both blur down first. On a GPU a lane does that for its own column in registers, so the input needs no shared
//! memory. The CPU does a row of lanes at a time, as vectors.

use any3d_device::math::fma;
use any3d_device::{Lane, Shared, SharedMemory, Vec4, unroll};

use super::tile::{HALO_ROWS, LANES, OUTPUT_LANES, PLANES, ROWS};

/// How far the window reaches from its centre.
pub const RADIUS: u32 = 5;
const TAPS: usize = 2 * RADIUS as usize + 1;

/// A Gaussian of deviation 1.5, from the centre outwards.
const WEIGHTS: [f32; RADIUS as usize + 1] =
    [0.26601171, 0.21300554, 0.10936069, 0.036000773, 0.007598758, 0.0010283801];

#[inline(always)]
fn add_tap<const N: usize>(sums: &mut [f32; N], tap: usize, values: [f32; N]) {
    let weight = WEIGHTS[tap.abs_diff(RADIUS as usize)];
    unroll::<N>(
        #[inline(always)]
        |quantity| sums[quantity] = fma(weight, values[quantity], sums[quantity]),
    );
}

/// The weighted mean of 11 neighbours along one axis, for `N` quantities at once.
#[inline(always)]
pub fn blur<const N: usize>(neighbour: impl Fn(usize) -> [f32; N]) -> [f32; N] {
    let mut sums = [0.0; N];
    unroll::<TAPS>(
        #[inline(always)]
        |tap| add_tap(&mut sums, tap, neighbour(tap)),
    );
    sums
}

/// Cuts an array, or pads it with zeros. With `array::from_fn` the values would leave a GPU's registers.
#[inline(always)]
fn resized<const FROM: usize, const TO: usize>(values: [f32; FROM]) -> [f32; TO] {
    let mut result = [0.0; TO];
    unroll::<TO>(
        #[inline(always)]
        |at| result[at] = if at < FROM { values[at] } else { 0.0 },
    );
    result
}

/// A tile that a GPU has blurred down, for up to four quantities.
pub(super) struct BlurredDown<'a, const N: usize>(Shared<'a, Vec4<f32>>);

pub(super) const BLUR_BYTES: usize = ROWS * LANES * size_of::<Vec4<f32>>();

impl<'a, const N: usize> BlurredDown<'a, N> {
    /// All lanes call it. `at_row` gives the lane's quantities, with rows counted from the top of the halo.
    #[inline(always)]
    pub fn new(lane: &impl Lane, shared: &mut SharedMemory<'a>, at_row: impl Fn(usize) -> [f32; N]) -> Self {
        let (rows, mut sums) = (shared.take((ROWS * LANES) as u32), [[0.0; N]; ROWS]);
        // Each input row goes into all its sums at once, so that it need not stay in registers.
        unroll::<HALO_ROWS>(
            #[inline(always)]
            |input| {
                let values = at_row(input);
                unroll::<ROWS>(
                    #[inline(always)]
                    |row| {
                        if row <= input && input < row + TAPS {
                            add_tap(&mut sums[row], input - row, values);
                        }
                    },
                );
                if let Some(row) = input.checked_sub(TAPS - 1) {
                    rows.set((row * LANES) as u32 + lane.index(), Vec4(resized(sums[row])));
                }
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
