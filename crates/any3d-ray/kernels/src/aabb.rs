//! Boxes along the axes.

use any3d_cloud_kernels::index::Entry;
use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::fast_max;
use bytemuck::{Pod, Zeroable};

/// The largest coordinate of a primitive or a ray. Past it, distances along a ray could overflow.
pub const MAX_COORDINATE: f32 = 1e28;

/// Whether no coordinate is NaN or past [`MAX_COORDINATE`].
#[inline(always)]
pub fn is_in_range(point: Vec3) -> bool {
    (point.x.abs() <= MAX_COORDINATE) & (point.y.abs() <= MAX_COORDINATE) & (point.z.abs() <= MAX_COORDINATE)
}

/// The largest magnitude among a vector's parts, none of which is NaN.
#[inline(always)]
pub fn magnitude(vector: Vec3) -> f32 {
    fast_max(vector.x.abs(), fast_max(vector.y.abs(), vector.z.abs()))
}

/// The power of two that brings a size to between 2^`exponent` and twice that, as far as floats reach.
#[inline(always)]
pub fn scale_to(size: f32, exponent: i32) -> f32 {
    f32::from_bits(((254 + exponent - (size.to_bits() >> 23) as i32).clamp(1, 254) as u32) << 23)
}

#[inline(always)]
fn highest(a: Vec3, b: Vec3) -> Vec3 {
    vec3(fast_max(a.x, b.x), fast_max(a.y, b.y), fast_max(a.z, b.z))
}

/// A box, which also carries a number.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Aabb {
    low: Entry,
    high: Entry,
}

impl Aabb {
    /// The box between two corners.
    #[inline(always)]
    pub fn new(low: Vec3, high: Vec3) -> Self {
        Self { low: Entry::new(low, 0), high: Entry::new(high, 0) }
    }

    /// The box that adds nothing to a union.
    #[inline(always)]
    pub fn empty() -> Self {
        Self::new(Vec3::from([f32::INFINITY; 3]), Vec3::from([f32::NEG_INFINITY; 3]))
    }

    /// The box of a ball, rounded outward.
    #[inline(always)]
    pub fn around(center: Vec3, radius: f32) -> Self {
        let reach = if radius > 0.0 { radius + (magnitude(center) + radius) * f32::EPSILON } else { 0.0 };
        Self::new(center - Vec3::from([reach; 3]), center + Vec3::from([reach; 3]))
    }

    /// The lowest corner.
    #[inline(always)]
    pub fn low(self) -> Vec3 {
        self.low.point()
    }

    /// The highest corner.
    #[inline(always)]
    pub fn high(self) -> Vec3 {
        self.high.point()
    }

    /// The number that it carries.
    #[inline(always)]
    pub fn tag(self) -> u32 {
        self.low.index()
    }

    /// The same box with another number.
    #[inline(always)]
    pub fn tagged(self, tag: u32) -> Self {
        Self { low: Entry::new(self.low(), tag), high: Entry::new(self.high(), 0) }
    }

    /// Whether it holds no point.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.low().x > self.high().x
    }

    /// The middle, which is NaN for an empty box.
    #[inline(always)]
    pub fn center(self) -> Vec3 {
        (self.low() + self.high()) * 0.5
    }

    /// The lengths of the sides, which are zero for an empty box.
    #[inline(always)]
    pub fn sides(self) -> Vec3 {
        highest(self.high() - self.low(), Vec3::ZERO)
    }

    /// The box around both.
    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self::new(-highest(-self.low(), -other.low()), highest(self.high(), other.high()))
    }

    /// Half the area, once lengths are scaled.
    #[inline(always)]
    pub fn half_area(self, scale: f32) -> f32 {
        let sides = self.sides() * scale;
        sides.dot(vec3(sides.y, sides.z, sides.x))
    }
}
