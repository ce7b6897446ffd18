//! The backward pass's schedule on a GPU.
//!
//! Summing each of a splat's nine or more gradients over the wave would cost more than finding them. So lanes first
//! take eight splats for their own pixels, and leave two numbers for each pair in shared memory. They then regroup,
//! a few for each splat, and sum whole columns in registers. Those few add up, and make one atomic add for each
//! gradient of the splat.

use any3d_device::math::fma;
use any3d_device::{Lane, Shared, SharedMemory, Vec4, rolled, unroll};

use super::backward_pixels::Pixels;
use super::features::MAX_FEATURES;
use super::queue::{Queue, Splat};
use super::{BlendBackward, Block, LANES, PIXELS, Rays, Width, each, is_light, own_pixel};
use crate::binning::BLOCK;
use crate::shape::{SIDE, Shape, Sums};

/// The number of splats between two regroupings.
const ROUND: usize = 8;

/// The vectors for one splat: a weight and a pull for each of two pixels below each other, so that a column takes
/// four loads, and filler that spreads the splats over the banks.
const SHARES: u32 = PIXELS as u32 / 2 + 1;

pub(super) struct Wave<'k, 'a, S: Shape, W: Width> {
    kernel: &'k BlendBackward<'k, S, W>,
    queue: Queue<'a, S, W, true>,
    shares: Shared<'a, Vec4<f32>>,
    /// Planes of a vector for each pixel: its features' gradients, and then its ray unless that is on the grid.
    table: Shared<'a, Vec4<f32>>,
}

/// The sums of four values over a splat's lanes, which lie [`ROUND`] apart. Each gets the one of its own number.
#[inline(always)]
#[track_caller]
fn deal_sums(lane: &impl Lane, [a, b, c, d]: [f32; 4]) -> f32 {
    let own = lane.index_in_wave();
    let trade = |bit: u32, low: f32, high: f32| {
        let bit = bit * ROUND as u32;
        let (kept, given) = if own & bit == 0 { (low, high) } else { (high, low) };
        kept + lane.shuffle_f32(given, own ^ bit)
    };
    let sum = trade(2, trade(1, a, b), trade(1, c, d));
    if lane.wave_width() == 32 { sum } else { trade(4, sum, sum) }
}

impl<'k, 'a, S: Shape, W: Width> Wave<'k, 'a, S, W> {
    const QUADS: usize = W::FEATURES.div_ceil(4);
    const TABLE: u32 = ((Self::QUADS + !S::IS_ON_GRID as usize) * PIXELS) as u32;

    /// For a group of this many waves.
    pub const fn shared_bytes(waves: u32) -> usize {
        Queue::<S, W, true>::SHARED_BYTES + (waves * 16 * (Self::TABLE + ROUND as u32 * SHARES)) as usize
    }

    #[inline(always)]
    pub fn new(kernel: &'k BlendBackward<S, W>, lane: &impl Lane, shared: &mut SharedMemory<'a>) -> Self {
        let queue = Queue::new(lane, shared);
        let mut take = |len: u32| shared.take(LANES / lane.wave_width() * len).part(lane.wave() * len, len);
        Self { kernel, queue, table: take(Self::TABLE), shares: take(ROUND as u32 * SHARES) }
    }

    #[inline(always)]
    fn fill_table<const N: usize>(&self, lane: &impl Lane, rays: &Rays<N>, pixels: &Pixels<W, N>) {
        lane.wave_barrier();
        each::<N>(|nth| {
            let (pixel, by) =
                (own_pixel::<N>(lane, nth), |at: usize| pixels.by_features[at.min(W::FEATURES - 1)][nth]);
            unroll::<{ MAX_FEATURES / 4 }>(|quad| {
                if quad < Self::QUADS {
                    let values = [by(4 * quad), by(4 * quad + 1), by(4 * quad + 2), by(4 * quad + 3)];
                    self.table.set((quad * PIXELS) as u32 + pixel, Vec4(values));
                }
            });
            if !S::IS_ON_GRID {
                self.table.set((Self::QUADS * PIXELS) as u32 + pixel, Vec4(rays.get(nth)));
            }
        });
    }

    /// Sums the shares of the `count` splats from `first` on. Each lane takes `N` columns of one.
    #[inline(always)]
    fn add_round<const N: usize>(&self, lane: &impl Lane, frame: &S::Frame, first: u32, count: u32) {
        let (kernel, team) = (self.kernel, BLOCK / N as u32);
        // Neighbouring lanes read the same pixels, which shared memory hands to all at once.
        let (slot, member) = (lane.index_in_wave() % ROUND as u32, lane.index_in_wave() / ROUND as u32);
        // Lanes without a splat repeat the last one, and add nothing.
        let (is_adding, slot) = (slot < count && member < 4, slot.min(count - 1));
        let (splat, shares) = (self.queue.get(first + slot), self.shares.part(slot * SHARES, SHARES));
        let row = kernel.row(splat.row);
        let add = |column: usize, values: [f32; 4]| {
            let sum = deal_sums(lane, values);
            if is_adding && sum != 0.0 {
                row.atomic(column + member as usize % 4).add(sum);
            }
        };
        let column_shares = |column: u32, part: usize| -> [f32; SIDE] {
            let pair = |pair: u32| shares.get(pair * BLOCK + column % BLOCK).0;
            let [a, b, c, d] = [pair(0), pair(1), pair(2), pair(3)];
            [a[part], a[part + 2], b[part], b[part + 2], c[part], c[part + 2], d[part], d[part + 2]]
        };
        let table = |plane: usize, column: u32| {
            let plane = self.table.part((plane * PIXELS) as u32, PIXELS as u32);
            move |line: usize| plane.get(line as u32 * BLOCK + column % BLOCK).0
        };
        let weigh = |quad: usize, column: u32, sums: &mut [f32; 4]| {
            let (weights, by_features) = (column_shares(column, 0), table(quad, column));
            unroll::<SIDE>(|line| {
                let by = by_features(line);
                unroll::<4>(|at| {
                    if at < W::FEATURES {
                        sums[at] = fma(weights[line], by[at], sums[at]);
                    }
                });
            });
        };

        let (mut sums, mut sizes, mut by_features): (Sums, _, _) = ([-0.0; 16], [0.0; 2], [0.0; 4]);
        for nth in if is_light::<S, W>() { 0..N as u32 } else { rolled(N as u32) } {
            let column = member + nth * team;
            let (x, pulls) = (Block::offset(column)[0], column_shares(column, 1));
            weigh(0, column, &mut by_features);
            let ray =
                |line| if S::IS_ON_GRID { [x, 0.0, 0.0, 0.0] } else { table(Self::QUADS, column)(line) };
            let more = S::sum_column(&splat.form, ray, &pulls);
            unroll::<16>(|part| sums[part] += more[part]);
        }
        if kernel.sums_sizes {
            for column in rolled(N as u32).map(|nth| member + nth * team) {
                let more = S::sum_sizes(&splat.form, Block::offset(column)[0], &column_shares(column, 1));
                sizes = [sizes[0] + more[0], sizes[1] + more[1]];
            }
        }
        add(kernel.column(0), by_features);
        let gradients = kernel.shape.gradients(splat.row as usize, frame, &splat.form, &sums, sizes);
        unroll::<4>(|quad| {
            if 4 * quad < S::COLUMNS {
                add(4 * quad, core::array::from_fn(|at| gradients[4 * quad + at]));
            }
        });
        if Self::QUADS > 1 {
            for quad in rolled(Self::QUADS as u32 - 1).map(|quad| quad as usize + 1) {
                let mut sums = [0.0; 4];
                each::<N>(|nth| weigh(quad, member + nth as u32 * team, &mut sums));
                add(kernel.column(4 * quad), sums);
            }
        }
    }

    /// A lane's part of a block, with `N` pixels.
    #[inline(always)]
    pub fn blend<const N: usize>(&self, lane: &impl Lane, block: Block) {
        let BlendBackward { shape, canvas, lists, features, .. } = self.kernel;
        let frame = shape.frame(block.image, block.middle());
        let rays = Rays::<N>::new((shape, &frame), canvas, block, |nth| own_pixel::<N>(lane, nth));
        let mut pixels = self.kernel.start::<N>(lane, block, |nth| own_pixel::<N>(lane, nth));
        let selection = self.kernel.select(lane, block, &pixels);
        self.fill_table(lane, &rays, &pixels);

        let has_depth_terms = self.kernel.has_depth_terms();
        let mut pass = |splat: &Splat<W>, outputs: Shared<Vec4<f32>>| {
            let shares = pixels.pass::<S>(&rays, splat, has_depth_terms);
            let (own, [weights, pulls]) = (lane.index_in_wave(), [shares.weights, shares.pulls]);
            if N == 2 {
                outputs.set(own, Vec4([weights[0], pulls[0], weights[N - 1], pulls[N - 1]]));
            } else {
                let place = 2 * (own / (2 * BLOCK) * BLOCK + own % BLOCK) + own / BLOCK % 2;
                outputs.split::<u64>().set(place, bytemuck::cast([weights[0], pulls[0]]));
            }
            if has_depth_terms {
                let sum = lane.wave_sum_f32(shares.by_depth.iter().sum());
                self.kernel.add_to_last_channel(splat.row, if lane.index_in_wave() == 0 { sum } else { 0.0 });
            }
        };
        selection.walk::<true>(lane, lists.rows, |pick| {
            let (count, mut first) =
                (self.queue.refill(lane, Splat::fetch((shape, &frame), features, pick, |_| true)), 0);
            while first < count {
                let (splats, len) = (self.queue.part(first, ROUND as u32), (count - first).min(ROUND as u32));
                let (outputs, mut slot) = (|slot: u32| self.shares.part(slot * SHARES, SHARES), 0);
                if is_light::<S, W>() && len == ROUND as u32 {
                    // No load moves ahead of a store to shared memory, so each splat is loaded a turn early.
                    let mut next = splats.get(0);
                    unroll::<ROUND>(|slot| {
                        let splat =
                            core::mem::replace(&mut next, splats.get((slot + 1).min(ROUND - 1) as u32));
                        pass(&splat, outputs(slot as u32));
                    });
                    slot = len;
                }
                while slot < len {
                    pass(&splats.get(slot), outputs(slot));
                    slot += 1;
                }
                lane.wave_barrier();
                self.add_round::<N>(lane, &frame, first, len);
                lane.wave_barrier();
                first += ROUND as u32;
            }
            true
        });
    }
}
