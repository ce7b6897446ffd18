//! Densification: splats multiply, move and vanish.
//!
//! A strategy gives each new splat a [`Source`]. The sources are sorted along a Morton curve, which keeps splats that are
//! seen together near each other in memory. [`Gather`] then copies their rows, and [`Reshape`] makes copies into children.

mod growth;
mod mcmc;
mod rebuild;

pub use growth::{Judge, Spawn};
pub use mcmc::{Draw, Weigh};
pub use rebuild::{CurveKeys, Gather, Reshape};

use crate::table::Splat;

/// The most splats.
pub const MAX_SPLATS: usize = 1 << 28;

/// The old splat that a new one comes from, and how.
#[derive(Clone, Copy)]
struct Source(u32);

impl Source {
    /// Its moments start at zero.
    const FRESH: u32 = 1 << 31;
    /// It is one of two smaller splats, somewhere inside the old one.
    const SPLIT: u32 = 1 << 30;

    #[inline(always)]
    fn splat(self) -> usize {
        self.0 as usize % MAX_SPLATS
    }

    #[inline(always)]
    fn has(self, flag: u32) -> bool {
        self.0 & flag != 0
    }
}

/// The factor by which the halves of a split are smaller.
const SPLIT_SHRINK: f32 = 1.6;

/// A splat that is no more opaque counts as dead.
const MIN_OPACITY: f32 = 0.005;

/// A splat that is not finite is never seen, so it counts as having none.
#[inline(always)]
fn usable_opacity(Splat { mean, quat, scales, opacity }: &Splat) -> f32 {
    if mean.is_finite() && scales.is_finite() && quat.dot(*quat).is_finite() { *opacity } else { 0.0 }
}
