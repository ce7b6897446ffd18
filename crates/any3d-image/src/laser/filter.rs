//! Filters that turn unwanted ranges into NaN.

use any3d_image_kernels::laser::{DropShadows, LimitRanges, MarkShadows};
use any3d_runtime::{Error, Result};

use super::LaserScans;
use crate::KERNELS;
use crate::convert::interval;

/// The most beams that the shadow filter may look to each side.
const MAX_REACH: usize = 1024;

/// Finds the false returns of beams that graze an edge, which hang like a veil between it and what lies behind.
///
/// A return starts a shadow if the angle at it, between the scanner and a nearby return, is outside two bounds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShadowFilter {
    /// The least such angle, in radians.
    pub min_angle: f64,
    /// The greatest.
    pub max_angle: f64,
    /// The number of beams to each side whose returns are nearby.
    pub window: usize,
    /// The number of beams to each side of a start whose returns are dropped, if they lie behind it.
    pub neighbors: usize,
    /// Whether the start is dropped too.
    pub drops_start: bool,
}

fn reach(name: &'static str, beams: usize) -> Result<u32> {
    match beams {
        ..=MAX_REACH => Ok(beams as u32),
        _ => Err(Error::argument(name, format!("is {beams}, and the limit is {MAX_REACH}"))),
    }
}

impl LaserScans {
    /// The same scans with only the ranges from `min_range` to `max_range`.
    pub fn within(&self, min_range: f64, max_range: f64) -> Result<Self> {
        let [low, high] = interval("min_range and max_range", min_range, max_range)?;
        let (ranges, mut kept) = (self.ranges.view(), self.device().allocate(self.ranges.len())?);
        self.device().map(&KERNELS, ranges.len(), LimitRanges { ranges, low, high, output: kept.out() })?;
        Ok(Self { ranges: kept.into(), ..self.clone() })
    }

    /// The same scans without their shadows.
    pub fn without_shadows(&self, filter: ShadowFilter) -> Result<Self> {
        let [low, high] = interval("min_angle and max_angle", filter.min_angle, filter.max_angle)?;
        let (window, neighbors) = (reach("window", filter.window)?, reach("neighbors", filter.neighbors)?);
        let (device, beams, count) = (self.device(), self.beams(self.ranges.view()), self.ranges.len());
        let (mut flags, mut kept) = (device.allocate(count)?, device.allocate(count)?);
        device.map(&KERNELS, count, MarkShadows { beams, window, low, high, flags: flags.out() })?;
        let (flags, drops_marked) = (flags.view(), filter.drops_start);
        device.map(
            &KERNELS,
            count,
            DropShadows { beams, flags, neighbors, drops_marked, output: kept.out() },
        )?;
        Ok(Self { ranges: kept.into(), ..self.clone() })
    }
}
