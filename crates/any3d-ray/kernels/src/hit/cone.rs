//! A ray and a cylinder, a cone or a capsule. The side of each is part of one quadric.

use any3d_device::linear::Vec3;
use any3d_device::math::{fast_max, fma, max, min, sqrt};

use super::{Crossing, NONE, sphere};
use crate::record::kind;

/// The surface whose distance from an axis is `radius + slope * height`, between two heights.
#[derive(Clone, Copy)]
pub struct Side {
    /// From the first centre to the second, one unit long.
    pub axis: Vec3,
    /// The distance between the centres.
    pub length: f32,
    /// See the type.
    pub slope: f32,
    radius: f32,
    lowest: f32,
    highest: f32,
}

impl Side {
    /// The side of a record. It is NaN where one of a capsule's spheres holds the other.
    #[inline(always)]
    pub fn new(kind: u32, span: Vec3, first: f32, second: f32) -> Self {
        let length = span.length();
        let (axis, narrowing) = (span * (1.0 / length), (first - second) / length);
        if kind != kind::CAPSULE {
            return Self { axis, length, slope: -narrowing, radius: first, lowest: 0.0, highest: length };
        }
        let secant = 1.0 / sqrt(fma(-narrowing, narrowing, 1.0));
        let (lowest, highest) = (first * narrowing, fma(second, narrowing, length));
        Self { axis, length, slope: -narrowing * secant, radius: first * secant, lowest, highest }
    }
}

/// The first crossing from `near` on. The centres are given from the ray's origin, and the radii start `radii`.
#[inline(always)]
pub fn cross(kind: u32, [a, b, radii]: [Vec3; 3], span: Vec3, direction: Vec3, near: f32) -> Crossing {
    let side = Side::new(kind, span, radii.x, radii.y);
    let rise = direction.dot(side.axis);
    let drift = direction.plus_scaled(side.axis, -rise);

    // Starting where the ray passes the axis keeps the quadratic's terms as small as the radius.
    let inverse = 1.0 / direction.dot(direction);
    let middle = (a + b).dot(direction) * 0.5 * inverse;
    let reach = (side.length + fast_max(radii.x, radii.y)) * sqrt(inverse);
    let passing = a.plus_scaled(side.axis, -a.dot(side.axis)).dot(drift) / drift.dot(drift);
    let shift = min(max(passing, middle - reach), middle + reach);
    let start = (-a).plus_scaled(direction, shift);
    let height = start.dot(side.axis);
    let aside = start.plus_scaled(side.axis, -height);

    let mut best = NONE;
    let mut offer = |distance: f32, is_valid: bool, height: f32, end: f32| {
        if is_valid & (distance >= near) & (best.0.is_nan() | (distance < best.0)) {
            best = (distance, min(max(height / side.length, 0.0), 1.0), end);
        }
    };
    let (width, growth) = (fma(side.slope, height, side.radius), side.slope * rise);
    let square = fma(-growth, growth, drift.dot(drift));
    let linear = fma(-growth, width, aside.dot(drift));
    let constant = fma(-width, width, aside.dot(aside));
    let far_root = -(linear + sqrt(fma(linear, linear, -square * constant)).copysign(linear));
    let mut offer_side = |step: f32| {
        let height = fma(step, rise, height);
        offer(shift + step, (height >= side.lowest) & (height <= side.highest), height, 0.0);
    };
    offer_side(far_root / square);
    offer_side(constant / far_root);

    if kind == kind::CAPSULE {
        let is_ball = side.length <= (radii.x - radii.y).abs();
        let mut offer_ball = |distance: f32, is_first: bool| {
            let height = fma(distance - shift, rise, height);
            let is_past = if is_first { height < side.lowest } else { height > side.highest };
            let is_outer = if is_ball { is_first == (radii.x >= radii.y) } else { is_past };
            offer(distance, is_outer, if is_first { 0.0 } else { side.length }, 1.0);
        };
        let (first, second) = (sphere::cross(a, radii.x, direction), sphere::cross(b, radii.y, direction));
        offer_ball(first.0, true);
        offer_ball(first.1, true);
        offer_ball(second.0, false);
        offer_ball(second.1, false);
    } else {
        let mut offer_disc = |level: f32, radius: f32, bit: u32| {
            let step = (level - height) / rise;
            let spot = aside.plus_scaled(drift, step);
            offer(shift + step, (kind & bit != 0) & (spot.dot(spot) <= radius * radius), level, 1.0);
        };
        offer_disc(0.0, radii.x, 1);
        offer_disc(side.length, radii.y, 2);
    }
    best
}
