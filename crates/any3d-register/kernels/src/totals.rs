//! Adds up the tiles' rows of [`SUMS`] in one group, in an order that no device changes.

use any3d_device::{In, Lane, SharedMemory, unroll};

use crate::terms::SUMS;

/// The number of lanes that share the tiles of one sum.
const PARTS: usize = 16;

/// The size of the group.
pub const LANES: u32 = (PARTS * SUMS) as u32;

/// The shared memory that it takes.
pub const SHARED_BYTES: usize = 4 * PARTS * SUMS;

/// Adds every [`PARTS`]-th tile of one sum.
#[inline(always)]
fn partial(tiles: In<f32>, first: usize) -> f32 {
    let (mut sum, stride) = (0.0, PARTS * SUMS);
    for start in (first..tiles.len()).step_by(8 * stride) {
        let values: [f32; 8] =
            core::array::from_fn(|at| tiles.get((start + at * stride).min(tiles.len() - 1)));
        (0..8).for_each(|at| sum += if start + at * stride < tiles.len() { values[at] } else { 0.0 });
    }
    sum
}

/// All lanes call it, and the first gets the sums.
#[inline(always)]
pub fn in_first_lane(tiles: In<f32>, lane: &impl Lane, mut shared: SharedMemory<'_>) -> Option<[f32; SUMS]> {
    let (partials, own) = (shared.take::<f32>(LANES), lane.index());
    partials.set(own, partial(tiles, own as usize));
    lane.barrier();
    if own < SUMS as u32 {
        partials
            .set(own, (0..PARTS as u32).fold(0.0, |sum, part| sum + partials.get(part * SUMS as u32 + own)));
    }
    lane.barrier();
    if own != 0 {
        return None;
    }
    let mut sums = [0.0; SUMS];
    unroll::<SUMS>(|at| sums[at] = partials.get(at as u32));
    Some(sums)
}

/// The same on one CPU thread.
#[inline(always)]
pub fn serial(tiles: In<f32>) -> [f32; SUMS] {
    core::array::from_fn(|at| (0..PARTS).fold(0.0, |sum, part| sum + partial(tiles, part * SUMS + at)))
}
