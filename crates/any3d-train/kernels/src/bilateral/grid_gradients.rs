//! The gradient of slicing with respect to the grids.
//!
//! Thousands of pixels share each point of a grid, so adding each pixel's 96 terms atomically would serialise. But
//! neighbours in memory mostly share the column and row of their cell. So a team of 32 lanes walks a stretch of pixels
//! from shared memory. Each lane stands for one of 4 corners on one of 8 levels, sums in registers, and adds to the grid
//! only when the column or row changes. Grids with more levels take more passes.

use any3d_device::math::fma;
use any3d_device::{GroupKernel, In, Lane, Out, SharedMemory, Vec4, arguments, entry_point, unroll};

use super::{COEFFICIENTS, Slicing};

const LEVELS: u32 = 8;
const TEAM: u32 = 4 * LEVELS;
const LANES: u32 = 128;
const STRETCH: u32 = 128;

/// The number of pixels that a group takes.
pub const PIXELS_PER_GROUP: usize = (LANES / TEAM * STRETCH) as usize;

arguments! {
    /// Adds each pixel's share to the corners of its cell.
    pub struct GridGradients<'a> {
        /// The input.
        pub slicing: Slicing<'a>,
        /// The gradient with respect to each new colour.
        pub gradients: In<'a, [f32; 3]>,
        /// The gradient with respect to the grids, which starts at zero.
        pub result: Out<'a, f32>,
    }
}

/// What a pixel contributes, and where.
#[derive(Clone, Copy)]
struct Share {
    /// The [`Cell::base`](super::Cell::base).
    base: u32,
    /// The fractions along the columns and the rows, and the level with its fraction.
    at: [f32; 3],
    colour: [f32; 3],
    gradient: [f32; 3],
}

impl Share {
    /// Lies too far from every level to reach one.
    const NOTHING: Self = Self { base: 0, at: [0.0, 0.0, -2.0], colour: [0.0; 3], gradient: [0.0; 3] };

    /// Adds the terms for a corner, whose lowest bit stands for the far column, on a level.
    #[inline(always)]
    fn add_to(&self, sums: &mut [f32; COEFFICIENTS], corner: u32, level: u32) {
        let ([x, y, z], [red, green, blue]) = (self.at, self.colour);
        let nearness = 1.0 - (z - level as f32).abs();
        if nearness > 0.0 {
            let side = |fraction: f32, bit: u32| if corner & bit == 0 { 1.0 - fraction } else { fraction };
            let (weight, colour) = (nearness * side(x, 1) * side(y, 2), [red, green, blue, 1.0]);
            unroll::<COEFFICIENTS>(
                #[inline(always)]
                |at| sums[at] = fma(weight * self.gradient[at / 4], colour[at % 4], sums[at]),
            );
        }
    }
}

impl GridGradients<'_> {
    #[inline(always)]
    fn share(&self, pixel: usize) -> Share {
        if pixel >= self.gradients.len() {
            return Share::NOTHING;
        }
        let Some((cell, [red, green, blue, _])) = self.slicing.locate(pixel) else { return Share::NOTHING };
        let [x, y, z] = cell.fractions;
        let (at, gradient) = ([x, y, cell.level as f32 + z], self.gradients.get(pixel));
        Share { base: cell.base, at, colour: [red, green, blue], gradient }
    }

    /// Moves the sums into the grid. Those of a level that no pixel reached are zero, and cost no atomic.
    #[inline(always)]
    fn flush(&self, sums: &mut [f32; COEFFICIENTS], base: u32, corner: u32, level: u32) {
        let (grids, [right, down, up]) = (&self.slicing.grids, self.slicing.grids.steps());
        unroll::<COEFFICIENTS>(
            #[inline(always)]
            |at| {
                if sums[at] != 0.0 {
                    let point = base + (corner & 1) * right + (corner >> 1) * down + level * up;
                    self.result.atomic((point + at as u32 * grids.volume()) as usize).add(sums[at]);
                }
                sums[at] = 0.0;
            },
        );
    }
}

impl GroupKernel for GridGradients<'_> {
    const LANES: u32 = LANES;
    const SHARED_BYTES: usize = PIXELS_PER_GROUP * (2 * size_of::<Vec4<f32>>() + size_of::<u64>());

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let colours = shared.take::<Vec4<f32>>(PIXELS_PER_GROUP as u32);
        let gradients = shared.take::<Vec4<f32>>(PIXELS_PER_GROUP as u32);
        let places = shared.take::<[u32; 2]>(PIXELS_PER_GROUP as u32);
        let own = lane.index() % LANES;
        for turn in 0..PIXELS_PER_GROUP as u32 / LANES {
            let slot = turn * LANES + own;
            let Share { base, at: [x, y, z], colour, gradient } =
                self.share(lane.group() * PIXELS_PER_GROUP + slot as usize);
            colours.set(slot, Vec4([colour[0], colour[1], colour[2], x]));
            gradients.set(slot, Vec4([gradient[0], gradient[1], gradient[2], y]));
            places.set(slot, [base, z.to_bits()]);
        }
        lane.barrier();

        let (corner, mut level) = (own % 4, own % TEAM / 4);
        while level < self.slicing.grids.size[2] {
            let (mut sums, mut current) = ([0.0; COEFFICIENTS], 0);
            for step in 0..STRETCH {
                let slot = own / TEAM * STRETCH + step;
                let (Vec4([red, green, blue, x]), Vec4([a, b, c, y])) =
                    (colours.get(slot), gradients.get(slot));
                let [base, z] = places.get(slot);
                if base != current {
                    self.flush(&mut sums, current, corner, level);
                    current = base;
                }
                let share = Share {
                    base,
                    at: [x, y, f32::from_bits(z)],
                    colour: [red, green, blue],
                    gradient: [a, b, c],
                };
                share.add_to(&mut sums, corner, level);
            }
            self.flush(&mut sums, current, corner, level);
            level += LEVELS;
        }
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        let mut shares = [Share::NOTHING; PIXELS_PER_GROUP];
        for (slot, share) in shares.iter_mut().enumerate() {
            *share = self.share(group * PIXELS_PER_GROUP + slot);
        }
        for first_level in (0..self.slicing.grids.size[2]).step_by(LEVELS as usize) {
            let mut sums = [[[0.0; COEFFICIENTS]; 4]; LEVELS as usize];
            for stretch in shares.chunk_by(|a, b| a.base == b.base) {
                let mut reached = 0_u32;
                for share in stretch {
                    for level in [share.at[2] as u32, share.at[2] as u32 + 1] {
                        let slot = level.wrapping_sub(first_level);
                        let Some(corners) = sums.get_mut(slot as usize) else { continue };
                        reached |= 1 << slot;
                        for (corner, sums) in corners.iter_mut().enumerate() {
                            share.add_to(sums, corner as u32, level);
                        }
                    }
                }
                for slot in (0..LEVELS).filter(|slot| reached >> slot & 1 == 1) {
                    for (corner, sums) in sums[slot as usize].iter_mut().enumerate() {
                        self.flush(sums, stretch[0].base, corner as u32, first_level + slot);
                    }
                }
            }
        }
    }
}

entry_point!(group bilateral_grid_gradients: GridGradients<'_>);
