//! The backward pass's schedule on a GPU.
//!
//! Summing each of a splat's nine or more gradients over the wave would cost more than finding them. So lanes first
//! take eight splats for their own pixels, and leave two numbers for each pair in shared memory. They then regroup,
//! a few for each splat, and sum whole columns in registers. Those few add up, and make one atomic add for each
//! gradient of the splat.

use any3d_device::math::fma;
use any3d_device::{Lane, Shared, SharedMemory, Vec4, unroll};

use super::backward_pixels::{Pixels, pulled};
use super::features::MAX_FEATURES;
use super::queue::{Queue, Source};
use super::{BlendBackward, Block, LANES, PIXELS, Rays, Width, each, own_pixel};
use crate::bin::BLOCK;
use crate::shape::{SIDE, Shape, Sums};

/// The number of splats between two regroupings.
const ROUND: usize = 8;

/// The floats for one splat: a weight and a pull for each pixel, and filler that spreads two splats over the banks.
const SHARES: u32 = 2 * PIXELS as u32 + 16;

const MAX_WAVES: u32 = LANES / 32;

pub(super) struct Wave<'k, 'a, S: Shape, W: Width> {
    kernel: &'k BlendBackward<'k, S, W>,
    queue: Queue<'a, S, W>,
    shares: Shared<'a, f32>,
    /// Planes of a vector for each pixel: its features' gradients, and then its ray unless that is on the grid.
    table: Shared<'a, Vec4<f32>>,
}

/// Where a pixel has its weight, before its pull. Two rows share 16 bytes, so that a column takes four loads.
#[inline(always)]
fn share_place(column: u32, line: u32) -> u32 {
    (line / 2 * BLOCK + column) * 4 + line % 2 * 2
}

/// The sums of four values over neighbouring lanes, of which each lane gets the one of its own number.
#[inline(always)]
#[track_caller]
fn deal_sums(lane: &impl Lane, [a, b, c, d]: [f32; 4]) -> f32 {
    let own = lane.index_in_wave();
    let trade = |bit: u32, low: f32, high: f32| {
        let (kept, given) = if own & bit == 0 { (low, high) } else { (high, low) };
        kept + lane.shuffle_f32(given, own ^ bit)
    };
    let sum = trade(2, trade(1, a, b), trade(1, c, d));
    if lane.wave_width() == 32 { sum } else { trade(4, sum, sum) }
}

impl<'k, 'a, S: Shape, W: Width> Wave<'k, 'a, S, W> {
    const QUADS: usize = W::FEATURES.div_ceil(4);
    const TABLE: u32 = ((Self::QUADS + !S::IS_ON_GRID as usize) * PIXELS) as u32;

    pub const SHARED_BYTES: usize =
        Queue::<S, W>::SHARED_BYTES + (MAX_WAVES * (16 * Self::TABLE + 4 * ROUND as u32 * SHARES)) as usize;

    #[inline(always)]
    pub fn new(kernel: &'k BlendBackward<S, W>, lane: &impl Lane, shared: &mut SharedMemory<'a>) -> Self {
        let (queue, shares) = (Queue::new(lane, shared), ROUND as u32 * SHARES);
        let table = shared.take(MAX_WAVES * Self::TABLE).part(lane.wave() * Self::TABLE, Self::TABLE);
        Self {
            kernel,
            queue,
            table,
            shares: shared.take(MAX_WAVES * shares).part(lane.wave() * shares, shares),
        }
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
        let (slot, member) = (lane.index_in_wave() / team, lane.index_in_wave() % team);
        // Lanes without a splat repeat the last one, and add nothing.
        let splat = self.queue.get(first + slot.min(count - 1));
        let shares = self.shares.part(slot.min(count - 1) * SHARES, SHARES);
        let (mut sums, mut sizes, mut by_features): (Sums, _, _) =
            ([-0.0; 16], [0.0; 2], [0.0; MAX_FEATURES]);
        each::<N>(|nth| {
            let (column, mut pulls) = (member + nth as u32 * team, [0.0; SIDE]);
            let table =
                |plane: usize, line: usize| self.table.get((plane * PIXELS + line * SIDE) as u32 + column).0;
            unroll::<SIDE>(|line| {
                let place = share_place(column, line as u32);
                pulls[line] = shares.get(place + 1);
                unroll::<MAX_FEATURES>(|at| {
                    if at < pulled::<S, W>() {
                        by_features[at] =
                            fma(shares.get(place), table(at / 4, line)[at % 4], by_features[at]);
                    }
                });
            });
            let x = Block::offset(column)[0];
            let ray = |line| if S::IS_ON_GRID { [x, 0.0, 0.0, 0.0] } else { table(Self::QUADS, line) };
            let more = S::sum_column(&splat.form, ray, &pulls);
            unroll::<16>(|part| sums[part] += more[part]);
            if kernel.sums_sizes {
                let more = S::sum_sizes(&splat.form, x, &pulls);
                sizes = [sizes[0] + more[0], sizes[1] + more[1]];
            }
        });

        let gradients = kernel.shape.gradients(splat.row as usize, frame, &splat.form, &sums, sizes);
        let add = |column: usize, values: &[f32; 16], first: usize| {
            let sum =
                deal_sums(lane, [values[first], values[first + 1], values[first + 2], values[first + 3]]);
            kernel.add(
                splat.row,
                column + member as usize,
                if slot < count && member < 4 { sum } else { 0.0 },
            );
        };
        unroll::<4>(|quad| {
            if 4 * quad < S::COLUMNS {
                add(4 * quad, &gradients, 4 * quad);
            }
            if quad < Self::QUADS {
                add(kernel.column(4 * quad), &by_features, 4 * quad);
            }
        });
    }

    /// A lane's part of a block, with `N` pixels.
    #[inline(always)]
    pub fn blend<const N: usize>(&self, lane: &impl Lane, block: Block) {
        let BlendBackward { shape, canvas, lists, features, .. } = self.kernel;
        let (mut selection, frame) = (lists.select(block), shape.frame(block.image, block.middle()));
        let rays = Rays::<N>::of_lane(lane, shape, &frame, |pixel| canvas.place(block, pixel).is_some());
        let source = Source { shape, lists, features, frame, reach: rays.reach };
        let mut pixels = self.kernel.start::<N>(lane, block, |nth| own_pixel::<N>(lane, nth));
        let mut end = pixels.last_end();
        for step in 0..lane.wave_width().ilog2() {
            end = end.max(lane.shuffle(end, lane.index() ^ 1 << step));
        }
        selection.end = selection.end.min(end);
        self.fill_table(lane, &rays, &pixels);

        let has_depth_terms = self.kernel.has_depth_terms();
        let mut pass = |splats: &Queue<S, W>, slot: u32, outputs: Shared<f32>| {
            let splat = splats.get(slot);
            let shares = pixels.pass::<S>(&rays, &splat, has_depth_terms);
            each::<N>(|nth| {
                let pixel = own_pixel::<N>(lane, 0);
                let place = share_place(pixel % BLOCK, pixel / BLOCK) + 2 * nth as u32;
                outputs.set(place, shares.weights[nth]);
                outputs.set(place + 1, shares.pulls[nth]);
            });
            if has_depth_terms {
                let sum = lane.wave_sum_f32(shares.by_depth.iter().sum());
                self.kernel.add_to_last_channel(splat.row, if lane.index_in_wave() == 0 { sum } else { 0.0 });
            }
        };
        selection.walk::<true>(lane, |entry| {
            let (count, mut first) =
                (self.queue.refill(lane, entry.and_then(|entry| source.fetch(entry))), 0);
            while first < count {
                let (splats, len) = (self.queue.part(first, ROUND as u32), (count - first).min(ROUND as u32));
                let (outputs, mut slot) = (|slot: u32| self.shares.part(slot * SHARES, SHARES), 0);
                if S::IS_ON_GRID && !S::IS_SURFACE && W::FEATURES <= 4 && len == ROUND as u32 {
                    // Where a splat takes this little work, overlapping several is worth their code.
                    unroll::<ROUND>(|slot| pass(&splats, slot as u32, outputs(slot as u32)));
                    slot = len;
                }
                while slot < len {
                    pass(&splats, slot, outputs(slot));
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
