//! Planar laser scans: their filters, and their points.

use core::ops::Range;

use any3d_device::linear::{Mat3, Vec3, vec3};
use any3d_device::{Divisor, In, MapKernel, Out, arguments, entry_point, math};

use crate::project::NOWHERE;

arguments! {
    /// Scans, one after another.
    pub struct Beams<'a> {
        /// The distance along each beam.
        pub ranges: In<'a, f32>,
        /// The number of beams in a scan.
        pub steps: Divisor,
        /// The angle of the first.
        pub first_angle: f32,
        /// The angle from one to the next.
        pub increment: f32,
    }
}

impl Beams<'_> {
    /// The beams of the same scan that are at most `reach` from this one.
    #[inline(always)]
    fn around(&self, index: usize, reach: u32) -> Range<usize> {
        let (_, step) = self.steps.div_rem(index as u32);
        index - step.min(reach) as usize..index + 1 + (self.steps.get() - 1 - step).min(reach) as usize
    }
}

arguments! {
    /// Turns the ranges outside an interval into NaN.
    pub struct LimitRanges<'a> {
        /// The input.
        pub ranges: In<'a, f32>,
        /// The least that stays.
        pub low: f32,
        /// The greatest.
        pub high: f32,
        /// The result.
        pub output: Out<'a, f32>,
    }
}

impl MapKernel for LimitRanges<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let range = self.ranges.get(index);
        self.output.set(index, if (self.low <= range) & (range <= self.high) { range } else { f32::NAN });
    }
}

arguments! {
    /// Marks the returns from which a nearby one lies almost along the beam.
    pub struct MarkShadows<'a> {
        /// The input.
        pub beams: Beams<'a>,
        /// The number of beams to each side that are looked at.
        pub window: u32,
        /// The least angle at a return, between the scanner and another return, that is no shadow.
        pub low: f32,
        /// The greatest.
        pub high: f32,
        /// The result.
        pub flags: Out<'a, u8>,
    }
}

impl MapKernel for MarkShadows<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let (own, mut is_shadow) = (self.beams.ranges.get(index), false);
        for at in self.beams.around(index, self.window) {
            let other = self.beams.ranges.get(at);
            let (sin, cos) = math::sin_cos((at as i32 - index as i32) as f32 * self.beams.increment);
            let angle = math::atan2((other * sin).abs(), math::fma(-other, cos, own));
            is_shadow |= (at != index) & other.is_finite() & ((angle < self.low) | (angle > self.high));
        }
        self.flags.set(index, (is_shadow & own.is_finite()) as u8);
    }
}

arguments! {
    /// Turns the ranges that lie behind a nearby marked one into NaN.
    pub struct DropShadows<'a> {
        /// The input.
        pub beams: Beams<'a>,
        /// From [`MarkShadows`].
        pub flags: In<'a, u8>,
        /// The number of beams to each side that a mark affects.
        pub neighbors: u32,
        /// Whether the marked ones go too.
        pub drops_marked: bool,
        /// The result.
        pub output: Out<'a, f32>,
    }
}

impl MapKernel for DropShadows<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let own = self.beams.ranges.get(index);
        let mut is_dropped = self.drops_marked & (self.flags.get(index) != 0);
        for at in self.beams.around(index, self.neighbors) {
            is_dropped |= (self.flags.get(at) != 0) & (self.beams.ranges.get(at) < own);
        }
        self.output.set(index, if is_dropped { f32::NAN } else { own });
    }
}

arguments! {
    /// Writes the end of each beam, which is NaN if its range is not finite.
    pub struct PlaceReturns<'a> {
        /// The input.
        pub beams: Beams<'a>,
        /// The linear part of each scan's pose.
        pub turns: In<'a, Mat3>,
        /// The scanner's position for each.
        pub eyes: In<'a, Vec3>,
        /// The result.
        pub points: Out<'a, Vec3>,
    }
}

impl MapKernel for PlaceReturns<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let ((scan, step), range) = (self.beams.steps.div_rem(index as u32), self.beams.ranges.get(index));
        let (sin, cos) = math::sin_cos(math::fma(step as f32, self.beams.increment, self.beams.first_angle));
        let point = self.turns.get(scan as usize) * vec3(range * cos, range * sin, 0.0)
            + self.eyes.get(scan as usize);
        self.points.set(index, if range.is_finite() { point } else { NOWHERE });
    }
}

arguments! {
    /// Equal parts of a closed interval.
    pub struct Bins {
        /// Its start.
        pub low: f32,
        /// Its end.
        pub high: f32,
        /// The length of a part.
        pub size: f32,
        /// Their number.
        pub count: u32,
    }
}

impl Bins {
    #[inline(always)]
    fn of(&self, value: f32) -> Option<usize> {
        let bin = (((value - self.low) / self.size) as u32).min(self.count - 1);
        ((self.low <= value) & (value <= self.high)).then_some(bin as usize)
    }
}

arguments! {
    /// Keeps the nearest point for each angle and height.
    pub struct BinPoints<'a> {
        /// The input.
        pub points: In<'a, Vec3>,
        /// The linear part of the map to the scanner's frame.
        pub turn: Mat3,
        /// Its translation.
        pub shift: Vec3,
        /// One for each beam.
        pub angles: Bins,
        /// One for each scan.
        pub heights: Bins,
        /// The least range.
        pub low: f32,
        /// The greatest, which is finite.
        pub high: f32,
        /// The bits of the ranges, which order as those do. They start as a positive NaN's, which are above all.
        pub ranges: Out<'a, u32>,
    }
}

impl MapKernel for BinPoints<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let Vec3 { x, y, z } = self.turn * self.points.get(index) + self.shift;
        let range = math::sqrt(math::fma(x, x, y * y));
        if (self.low <= range) & (range <= self.high)
            && let Some(scan) = self.heights.of(z)
            && let Some(step) = self.angles.of(math::atan2(y, x))
        {
            self.ranges.atomic(scan * self.angles.count as usize + step).min(range.to_bits());
        }
    }
}

entry_point!(map limit_ranges: LimitRanges<'_>);
entry_point!(map mark_shadows: MarkShadows<'_>);
entry_point!(map drop_shadows: DropShadows<'_>);
entry_point!(map place_returns: PlaceReturns<'_>);
entry_point!(map bin_points: BinPoints<'_>);
