//! Niantic's SPZ: one compressed array of bytes for each parameter.

mod axes;
mod container;
mod read;
mod write;

use std::ops::RangeInclusive;

pub(super) use read::read;
pub(super) use write::{MAX_DEGREE, USUAL_FRACTION_BITS, fraction_bits, write};

const MAGIC: &[u8; 4] = b"NGSP";
const ANTIALIASED: u8 = 1;

/// A constant term is stored as `0.5 + COLOR_SCALE * term`, which leaves room past black and white.
pub(super) const COLOR_SCALE: f32 = 0.15;
/// A logarithmic scale is stored in sixteenths from the start of this range.
pub(super) const LOG_SCALES: RangeInclusive<f32> = -10.0..=5.9375;
