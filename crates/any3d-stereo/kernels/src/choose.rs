//! Sums the directions, and gives each pixel of both images its cheapest disparity.
//!
//! A group takes a run of left pixels. The right pixels' candidates lie on diagonals of the volume, so the group
//! gathers their best in shared memory and then offers each to the whole image's.

use any3d_device::{Divisor, GroupKernel, In, Lane, MapKernel, Out, SharedMemory, Vec4};
use any3d_device::{arguments, entry_point, unroll};

use crate::volume::{BLOCK, Block, MAX_DISPARITIES, Shape, bytes_at};

/// The pixels of a group, and its lanes.
pub const PIXELS: u32 = 128;

/// The most right pixels that a group's left ones meet.
const SLOTS: u32 = PIXELS + MAX_DISPARITIES as u32;

const NO_BID: u32 = u32::MAX;

/// A sum and the index of its disparity, ordered so that the lowest index wins a tie.
#[inline(always)]
fn bid(sum: u32, index: u32) -> u32 {
    sum << 8 | index
}

/// Whether a disparity is neither the winner nor next to it.
#[inline(always)]
fn is_rival(index: u32, winner: u32) -> bool {
    (index + 1).wrapping_sub(winner) > 2
}

arguments! {
    /// Chooses the disparities of some pixels.
    pub struct Choose<'a> {
        /// The size of a volume.
        pub shape: Shape,
        /// Its width.
        pub width: Divisor,
        /// 4 or 8.
        pub directions: u32,
        /// The most that the winner's sum may be, as a share of a rival's.
        pub uniqueness: f32,
        /// 1 to refine the disparities, or 0.
        pub subpixel: u32,
        /// The volume of costs.
        pub costs: In<'a, Block>,
        /// One volume a direction.
        pub additions: In<'a, Block>,
        /// The result.
        pub disparities: Out<'a, f32>,
        /// The index of each left pixel's disparity.
        pub winners: Out<'a, u8>,
        /// The complement of each right pixel's best bid. It starts as zeros.
        pub right_bids: Out<'a, u32>,
    }
}

impl Choose<'_> {
    /// Writes a pixel's result, from its best bid, its rivals' least sum, and the sum at any index.
    #[inline(always)]
    fn conclude(&self, pixel: u32, best: u32, rival: u32, sum_at: impl Fn(u32) -> u32) {
        let (shape, sum, winner) = (self.shape, best >> 8, best & 0xff);
        let mut disparity = (shape.first_disparity + winner as i32) as f32;
        if self.subpixel != 0 && winner > 0 && winner + 1 < shape.blocks * BLOCK as u32 {
            // The vertex of the parabola through three sums. The one below is higher, or it would have won.
            let (below, above) = ((sum_at(winner - 1) - sum) as f32, (sum_at(winner + 1) - sum) as f32);
            disparity += (below - above) / (2.0 * (below + above));
        }
        let is_seen = shape.has_column(shape.right_column(self.width.div_rem(pixel).1, winner));
        let is_unique = sum as f32 <= self.uniqueness * rival as f32;
        self.disparities.set(pixel as usize, if is_seen && is_unique { disparity } else { f32::NAN });
        self.winners.set(pixel as usize, winner as u8);
    }

    /// Slots run from right to left, so that a pixel's disparities meet them in ascending order.
    #[inline(always)]
    fn offer(&self, first_pixel: u32, slot: u32, bid: u32) {
        if bid != NO_BID {
            let pixel = self.shape.right_column(first_pixel + PIXELS - 1, slot);
            self.right_bids.atomic(pixel as usize).max(!bid);
        }
    }

    /// A block's sums, two to a word.
    #[inline(always)]
    fn paired_sums(&self, at: usize) -> [u32; BLOCK / 2] {
        const EVEN_BYTES: u32 = 0x00ff_00ff;
        let (mut even, mut odd) = ([0; 4], [0; 4]);
        let mut add = |block: Block, times: u32| {
            unroll::<4>(|word| {
                even[word] += (block.0[word] & EVEN_BYTES) * times;
                odd[word] += (block.0[word] >> 8 & EVEN_BYTES) * times;
            });
        };
        let addition = |direction| self.additions.get(direction * self.shape.all_blocks() + at);
        add(self.costs.get(at), self.directions);
        unroll::<4>(|direction| add(addition(direction), 1));
        if self.directions > 4 {
            unroll::<4>(|direction| add(addition(4 + direction), 1));
        }
        let mut pairs = [0; BLOCK / 2];
        unroll::<4>(|word| {
            pairs[2 * word] = even[word] & 0xffff | odd[word] << 16;
            pairs[2 * word + 1] = even[word] >> 16 | odd[word] & !0xffff;
        });
        pairs
    }
}

impl GroupKernel for Choose<'_> {
    const LANES: u32 = PIXELS;
    const SHARED_BYTES: usize = 2 * BLOCK * PIXELS as usize + 4 * SLOTS as usize;

    fn run(&self, lane: &impl Lane, mut shared: SharedMemory<'_>) {
        let (all_sums, slots) = (shared.take::<Vec4<u32>>(2 * PIXELS), shared.take::<u32>(SLOTS));
        let own_slots = || (0..SLOTS / PIXELS).map(|turn| turn * PIXELS + lane.index());
        own_slots().for_each(|slot| slots.set(slot, NO_BID));
        lane.barrier();

        let (shape, first_pixel) = (self.shape, lane.group() as u32 * PIXELS);
        let (team, place) = shape.team_of(lane.index());
        // Lanes to spare repeat the last block or pixel, which changes no minimum.
        let block = place.min(shape.blocks - 1);
        let first_index = block * BLOCK as u32;
        for turn in 0..1 << shape.team_bits {
            let pixel = (first_pixel + turn * (PIXELS >> shape.team_bits) + team).min(shape.pixels() - 1);
            let pairs = self.paired_sums(shape.at(pixel, block));
            all_sums.set(2 * lane.index(), Vec4([pairs[0], pairs[1], pairs[2], pairs[3]]));
            all_sums.set(2 * lane.index() + 1, Vec4([pairs[4], pairs[5], pairs[6], pairs[7]]));
            let sum = |index: usize| pairs[index / 2] >> (index % 2 * 16) & 0xffff;

            let met = slots.part(first_pixel + PIXELS - 1 - pixel + first_index, BLOCK as u32);
            let column = shape.right_column(self.width.div_rem(pixel).1, first_index);
            let (mut best, mut rival) = (NO_BID, u32::MAX);
            unroll::<BLOCK>(|index| {
                let bid = bid(sum(index), first_index + index as u32);
                best = best.min(bid);
                met.atomic(index as u32).min(if shape.has_column(column - index as i32) {
                    bid
                } else {
                    NO_BID
                });
            });
            best = shape.team_min(lane, best);
            unroll::<BLOCK>(|index| {
                if is_rival(first_index + index as u32, best & 0xff) {
                    rival = rival.min(sum(index));
                }
            });
            rival = shape.team_min(lane, rival);

            lane.wave_barrier();
            if place == 0 {
                let start = lane.index() * BLOCK as u32;
                self.conclude(pixel, best, rival, |index| all_sums.split::<u16>().get(start + index).into());
            }
            lane.wave_barrier();
        }
        lane.barrier();
        own_slots().for_each(|slot| self.offer(first_pixel, slot, slots.get(slot)));
    }

    #[inline(always)]
    fn run_serial(&self, group: usize) {
        let (shape, first_pixel) = (self.shape, group as u32 * PIXELS);
        let (mut slots, mut sums) = ([NO_BID; SLOTS as usize], [[0_u16; BLOCK]; MAX_DISPARITIES / BLOCK]);
        let sums = &mut sums[..shape.blocks as usize];
        for pixel in first_pixel..shape.pixels().min(first_pixel + PIXELS) {
            for (at, sums) in (shape.at(pixel, 0)..).zip(sums.iter_mut()) {
                let (costs, mut block) = (bytes_at(self.costs, at), [0; BLOCK]);
                for index in 0..BLOCK {
                    block[index] = u16::from(costs[index]) * self.directions as u16;
                }
                for direction in 0..self.directions as usize {
                    let additions = bytes_at(self.additions, direction * shape.all_blocks() + at);
                    for index in 0..BLOCK {
                        block[index] += u16::from(additions[index]);
                    }
                }
                *sums = block;
            }
            let sums = sums.as_flattened();
            let met = &mut slots[(first_pixel + PIXELS - 1 - pixel) as usize..][..sums.len()];
            let column = shape.right_column(self.width.div_rem(pixel).1, 0);
            let (mut best, mut rival) = (NO_BID, u32::MAX);
            for (index, (&sum, slot)) in sums.iter().zip(met).enumerate() {
                let bid = bid(sum.into(), index as u32);
                best = best.min(bid);
                let offer = if shape.has_column(column - index as i32) { bid } else { NO_BID };
                // `min` would become a masked store, which is slow.
                *slot -= slot.saturating_sub(offer);
            }
            for (index, &sum) in sums.iter().enumerate() {
                rival = rival.min(if is_rival(index as u32, best & 0xff) { sum.into() } else { u32::MAX });
            }
            self.conclude(pixel, best, rival, |index| sums[index as usize].into());
        }
        (0..SLOTS).for_each(|slot| self.offer(first_pixel, slot, slots[slot as usize]));
    }
}

arguments! {
    /// Makes a hole of a left pixel if its match in the right image chose otherwise.
    pub struct CrossCheck<'a> {
        /// The size of a volume.
        pub shape: Shape,
        /// The most by which the two whole disparities may differ.
        pub tolerance: u32,
        /// From [`Choose`].
        pub winners: In<'a, u8>,
        /// From [`Choose`].
        pub right_bids: In<'a, u32>,
        /// The disparities to check.
        pub disparities: Out<'a, f32>,
    }
}

impl MapKernel for CrossCheck<'_> {
    #[inline(always)]
    fn run(&self, pixel: usize) {
        if self.disparities.get(pixel).is_nan() {
            return;
        }
        let winner = self.winners.get(pixel).into();
        let other = !self.right_bids.get(self.shape.right_column(pixel as u32, winner) as usize) & 0xff;
        if other.abs_diff(winner) > self.tolerance {
            self.disparities.set(pixel, f32::NAN);
        }
    }
}

entry_point!(group choose: Choose<'_>);
entry_point!(map cross_check: CrossCheck<'_>);
