//! Vectors, matrices and rotations in three dimensions. Sums of products are fused.

use core::ops::{Add, Mul, Neg, Sub};

use bytemuck::{Pod, Zeroable};

use crate::math::{fma, sqrt};
use crate::{Argument, fingerprint};

/// A column vector.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Vec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// A matrix, as its rows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Mat3 {
    pub x: Vec3,
    pub y: Vec3,
    pub z: Vec3,
}

/// A quaternion, stored in the order w, x, y, z.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Quat {
    /// The real part.
    pub w: f32,
    /// The imaginary part.
    pub v: Vec3,
}

macro_rules! linear_spaces {
    ($($type:ident { $($part:ident),* })*) => {$(
        // SAFETY: the type is made of `f32` alone.
        unsafe impl Zeroable for $type {}
        // SAFETY: the same, so it has no padding either.
        unsafe impl Pod for $type {}
        // SAFETY: the same, so it points to nothing.
        unsafe impl Argument for $type {
            const LAYOUT: u64 = fingerprint(stringify!($type), &[size_of::<Self>() as u64]);
        }

        impl Add for $type {
            type Output = Self;
            #[inline(always)]
            fn add(self, other: Self) -> Self {
                Self { $($part: self.$part + other.$part),* }
            }
        }

        impl Sub for $type {
            type Output = Self;
            #[inline(always)]
            fn sub(self, other: Self) -> Self {
                Self { $($part: self.$part - other.$part),* }
            }
        }

        impl Neg for $type {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self {
                Self { $($part: -self.$part),* }
            }
        }

        impl Mul<f32> for $type {
            type Output = Self;
            #[inline(always)]
            fn mul(self, factor: f32) -> Self {
                Self { $($part: self.$part * factor),* }
            }
        }
    )*};
}

linear_spaces!(Vec3 { x, y, z } Mat3 { x, y, z } Quat { w, v });

/// A vector from its parts.
#[inline(always)]
pub const fn vec3(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3 { x, y, z }
}

impl From<[f32; 3]> for Vec3 {
    #[inline(always)]
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl Vec3 {
    /// The origin.
    pub const ZERO: Self = vec3(0.0, 0.0, 0.0);

    /// The parts.
    #[inline(always)]
    pub fn to_array(self) -> [f32; 3] {
        [self.x, self.y, self.z]
    }

    /// The inner product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> f32 {
        fma(self.z, other.z, fma(self.y, other.y, self.x * other.x))
    }

    /// The cross product.
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        vec3(
            fma(self.y, other.z, -self.z * other.y),
            fma(self.z, other.x, -self.x * other.z),
            fma(self.x, other.y, -self.y * other.x),
        )
    }

    /// The product of each part with the other's.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        vec3(self.x * other.x, self.y * other.y, self.z * other.z)
    }

    /// `self + other * factor`.
    #[inline(always)]
    pub fn plus_scaled(self, other: Self, factor: f32) -> Self {
        vec3(fma(other.x, factor, self.x), fma(other.y, factor, self.y), fma(other.z, factor, self.z))
    }

    /// The matrix `self * other^T`.
    #[inline(always)]
    pub fn outer(self, other: Self) -> Mat3 {
        Mat3::from_rows(other * self.x, other * self.y, other * self.z)
    }

    /// The Euclidean length.
    #[inline(always)]
    pub fn length(self) -> f32 {
        sqrt(self.dot(self))
    }

    /// The unit vector in this direction, which for zero is NaN.
    #[inline(always)]
    pub fn normalized(self) -> Self {
        self * (1.0 / self.length())
    }

    /// Whether no part is infinite or NaN.
    #[inline(always)]
    pub fn is_finite(self) -> bool {
        self.dot(Self::ZERO) == 0.0
    }
}

impl Mat3 {
    /// All zeros.
    pub const ZERO: Self = Self::from_rows(Vec3::ZERO, Vec3::ZERO, Vec3::ZERO);

    /// A matrix from its rows.
    #[inline(always)]
    pub const fn from_rows(x: Vec3, y: Vec3, z: Vec3) -> Self {
        Self { x, y, z }
    }

    /// The symmetric matrix with this upper triangle, by rows.
    #[inline(always)]
    pub const fn symmetric([xx, xy, xz, yy, yz, zz]: [f32; 6]) -> Self {
        Self::from_rows(vec3(xx, xy, xz), vec3(xy, yy, yz), vec3(xz, yz, zz))
    }

    /// The matrix whose rows are this one's columns.
    #[inline(always)]
    pub fn transposed(self) -> Self {
        let Self { x, y, z } = self;
        Self::from_rows(vec3(x.x, y.x, z.x), vec3(x.y, y.y, z.y), vec3(x.z, y.z, z.z))
    }

    /// `self^T * vector`: the sum of the rows, weighted by the vector.
    #[inline(always)]
    pub fn transposed_times(self, vector: Vec3) -> Vec3 {
        (self.x * vector.x).plus_scaled(self.y, vector.y).plus_scaled(self.z, vector.z)
    }

    /// `self * diag(factors)`.
    #[inline(always)]
    pub fn scale_columns(self, factors: Vec3) -> Self {
        Self::from_rows(self.x.times(factors), self.y.times(factors), self.z.times(factors))
    }

    /// The inner product of each column with the other's.
    #[inline(always)]
    pub fn column_dots(self, other: Self) -> Vec3 {
        let (own, other) = (self.transposed(), other.transposed());
        vec3(own.x.dot(other.x), own.y.dot(other.y), own.z.dot(other.z))
    }

    /// The inverse, which for a singular matrix is not finite.
    #[inline(always)]
    pub fn inverse(self) -> Self {
        let cofactors = Self::from_rows(self.y.cross(self.z), self.z.cross(self.x), self.x.cross(self.y));
        cofactors.transposed() * (1.0 / self.x.dot(cofactors.x))
    }
}

impl Mul<Vec3> for Mat3 {
    type Output = Vec3;
    #[inline(always)]
    fn mul(self, vector: Vec3) -> Vec3 {
        vec3(self.x.dot(vector), self.y.dot(vector), self.z.dot(vector))
    }
}

impl Mul for Mat3 {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let Self { x, y, z } = self;
        Self::from_rows(other.transposed_times(x), other.transposed_times(y), other.transposed_times(z))
    }
}

impl From<[f32; 4]> for Quat {
    #[inline(always)]
    fn from([w, x, y, z]: [f32; 4]) -> Self {
        Self { w, v: vec3(x, y, z) }
    }
}

impl Quat {
    /// The parts, from w.
    #[inline(always)]
    pub fn to_array(self) -> [f32; 4] {
        [self.w, self.v.x, self.v.y, self.v.z]
    }

    /// The inner product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> f32 {
        fma(self.w, other.w, self.v.dot(other.v))
    }

    /// The unit quaternion in this direction, which for zero is NaN.
    #[inline(always)]
    pub fn normalized(self) -> Self {
        self * (1.0 / sqrt(self.dot(self)))
    }

    /// The rotation of a quaternion of any length. Zero gives NaN.
    #[inline(always)]
    pub fn rotation(self) -> Mat3 {
        let (w, Vec3 { x, y, z }) = (self.w, self.v);
        let Vec3 { x: x2, y: y2, z: z2 } = self.v * (2.0 / self.dot(self));
        Mat3::from_rows(
            vec3(fma(-y, y2, fma(-z, z2, 1.0)), fma(x, y2, -w * z2), fma(x, z2, w * y2)),
            vec3(fma(x, y2, w * z2), fma(-x, x2, fma(-z, z2, 1.0)), fma(y, z2, -w * x2)),
            vec3(fma(x, z2, -w * y2), fma(y, z2, w * x2), fma(-x, x2, fma(-y, y2, 1.0))),
        )
    }

    /// The gradient of this quaternion, from that of its [`Self::rotation`].
    #[inline(always)]
    pub fn rotation_gradient(self, by_rotation: Mat3) -> Self {
        // Only a turn changes the rotation, so the gradient is the torque carried to the quaternion.
        let (axes, pulls) = (self.rotation().transposed(), by_rotation.transposed());
        let torque = axes.x.cross(pulls.x) + axes.y.cross(pulls.y) + axes.z.cross(pulls.z);
        Self { w: -torque.dot(self.v), v: torque.cross(self.v).plus_scaled(torque, self.w) }
            * (2.0 / self.dot(self))
    }

    /// The unit quaternion of a rotation.
    #[inline(always)]
    pub fn from_rotation(Mat3 { x, y, z }: Mat3) -> Self {
        // Each candidate is the quaternion times one of its own parts. The largest part divides best.
        let skew = vec3(z.y - y.z, x.z - z.x, y.x - x.y);
        let (xy, xz, yz) = (x.y + y.x, x.z + z.x, y.z + z.y);
        let scaled = match (z.z < 0.0, x.x > y.y, x.x < -y.y) {
            (true, true, _) => Self { w: skew.x, v: vec3(1.0 + x.x - y.y - z.z, xy, xz) },
            (true, false, _) => Self { w: skew.y, v: vec3(xy, 1.0 - x.x + y.y - z.z, yz) },
            (false, _, true) => Self { w: skew.z, v: vec3(xz, yz, 1.0 - x.x - y.y + z.z) },
            (false, _, false) => Self { w: 1.0 + x.x + y.y + z.z, v: skew },
        };
        scaled.normalized()
    }
}
