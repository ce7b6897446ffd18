//! A vector in float64.

use core::ops::{Add, Mul, Neg, Sub};

/// x, y and z.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wide(pub f64, pub f64, pub f64);

/// The smaller of two numbers.
#[inline(always)]
pub(crate) fn lesser(a: f64, b: f64) -> f64 {
    if b < a { b } else { a }
}

/// The larger of two numbers.
#[inline(always)]
pub(crate) fn greater(a: f64, b: f64) -> f64 {
    if b > a { b } else { a }
}

impl From<[f64; 3]> for Wide {
    #[inline(always)]
    fn from([x, y, z]: [f64; 3]) -> Self {
        Self(x, y, z)
    }
}

impl Wide {
    /// The origin.
    pub const ZERO: Self = Self::splat(0.0);

    /// One value three times.
    #[inline(always)]
    pub const fn splat(value: f64) -> Self {
        Self(value, value, value)
    }

    /// The coordinates.
    #[inline(always)]
    pub fn to_array(self) -> [f64; 3] {
        [self.0, self.1, self.2]
    }

    /// A function of each coordinate.
    #[inline(always)]
    pub fn map(self, function: impl Fn(f64) -> f64) -> Self {
        Self(function(self.0), function(self.1), function(self.2))
    }

    /// A function of each pair of coordinates.
    #[inline(always)]
    pub fn zip(self, other: Self, function: impl Fn(f64, f64) -> f64) -> Self {
        Self(function(self.0, other.0), function(self.1, other.1), function(self.2, other.2))
    }

    /// The magnitude of each coordinate.
    #[inline(always)]
    pub fn abs(self) -> Self {
        self.map(f64::abs)
    }

    /// The sum of the magnitudes, which is at least the length.
    #[inline(always)]
    pub fn taxicab(self) -> f64 {
        self.0.abs() + self.1.abs() + self.2.abs()
    }

    /// The dot product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> f64 {
        self.0 * other.0 + self.1 * other.1 + self.2 * other.2
    }

    /// The squared length.
    #[inline(always)]
    pub fn squared(self) -> f64 {
        self.dot(self)
    }

    /// The cross product.
    #[inline(always)]
    pub fn cross(self, Self(x, y, z): Self) -> Self {
        Self(self.1 * z - self.2 * y, self.2 * x - self.0 * z, self.0 * y - self.1 * x)
    }

    /// This vector if the condition holds, and else the other, with no copy through memory.
    #[inline(always)]
    pub(crate) fn or_else(self, condition: bool, other: Self) -> Self {
        self.zip(other, |own, other| if condition { own } else { other })
    }
}

impl Add for Wide {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, |a, b| a + b)
    }
}

impl Sub for Wide {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a - b)
    }
}

impl Neg for Wide {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        self.map(|value| -value)
    }
}

impl Mul<f64> for Wide {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        self.map(|value| value * factor)
    }
}
