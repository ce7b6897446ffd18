//! An order in which neighbours in the list are neighbours in space.

use rayon::prelude::*;

const BITS: u32 = 10;

/// Sorts indices into `means` along a Z curve. Ties go to the lowest index.
///
/// Cells with more than `run` splats are sorted again within their own bounds, since one far floater can put
/// a whole scene into a single cell.
pub(super) fn sort(indices: &mut [u32], means: &[[f32; 3]], run: usize) {
    let mean = |index: u32| means[index as usize].map(f64::from);
    let (mut low, mut high) = ([f64::INFINITY; 3], [f64::NEG_INFINITY; 3]);
    for point in indices.iter().map(|&index| mean(index)) {
        for axis in 0..3 {
            (low[axis], high[axis]) = (low[axis].min(point[axis]), high[axis].max(point[axis]));
        }
    }
    let side = (0..3).map(|axis| high[axis] - low[axis]).fold(0.0, f64::max);
    if side == 0.0 {
        return;
    }
    let code = |point: [f64; 3]| {
        let cell = |axis: usize| ((point[axis] - low[axis]) / side * f64::from((1 << BITS) - 1)) as u32;
        (0..3).map(|axis| spread(cell(axis)) << axis).sum::<u32>()
    };
    let mut keyed: Vec<_> = indices.par_iter().map(|&index| (code(mean(index)), index)).collect();
    keyed.par_sort_unstable();
    let mut rest = indices;
    for cell in keyed.chunk_by(|a, b| a.0 == b.0) {
        let (sorted, after) = rest.split_at_mut(cell.len());
        sorted.iter_mut().zip(cell).for_each(|(slot, &(_, index))| *slot = index);
        if sorted.len() > run {
            sort(sorted, means, run);
        }
        rest = after;
    }
}

/// Puts two zeros after each bit.
fn spread(value: u32) -> u32 {
    (0..BITS).map(|bit| (value >> bit & 1) << (3 * bit)).sum()
}
