//! Grid sizes: their limits, and finding three axes among more.

use crate::Result;
use crate::error::bail;

/// 4096^3.
const MAX_SAMPLES: u128 = 1 << 36;
const MAX_AXIS: usize = i32::MAX as usize;

/// The number of samples in a grid that is within the limits.
pub(super) fn sample_count(size: [usize; 3]) -> Result<usize> {
    if size.iter().any(|&len| len > MAX_AXIS) {
        bail!(Limit, "a volume of {} is past the limit of {MAX_AXIS} samples an axis", display(&size));
    }
    let count: u128 = size.iter().map(|&len| len as u128).product();
    let limit = MAX_SAMPLES.min(usize::MAX as u128);
    if count > limit {
        bail!(Limit, "a volume of {} is past the limit of {limit} samples", display(&size));
    }
    Ok(count as usize)
}

/// Picks three of `axes` by dropping others of length 1: leading ones first, then from the end.
pub(super) fn three_axes(sizes: &[usize], mut axes: Vec<usize>) -> Option<[usize; 3]> {
    while axes.len() > 3 {
        let extra = if sizes[axes[0]] == 1 { 0 } else { axes.iter().rposition(|&axis| sizes[axis] == 1)? };
        axes.remove(extra);
    }
    axes.try_into().ok()
}

/// Such as `64 x 64 x 93`.
pub(super) fn display(sizes: &[usize]) -> String {
    sizes.iter().map(usize::to_string).collect::<Vec<_>>().join(" x ")
}
