//! Directions, and frames of them.

use core::f32::consts::TAU;

use any3d_device::linear::{Mat3, Vec3, vec3};
use any3d_device::math::{fast_max, fma, sin_cos, sqrt};
use any3d_ray_kernels::aabb::{magnitude, scale_to};

/// The unit vector along one of any finite length, or else `fallback`.
#[inline(always)]
pub fn unit_or(vector: Vec3, fallback: Vec3) -> Vec3 {
    let unit = (vector * scale_to(magnitude(vector), 0)).normalized();
    if unit.is_finite() { unit } else { fallback }
}

/// The vector or its opposite, whichever points to the side of `other`.
#[inline(always)]
pub fn facing(vector: Vec3, other: Vec3) -> Vec3 {
    if vector.dot(other) < 0.0 { -vector } else { vector }
}

/// A rotation whose last row is a unit vector, as by Duff et al. (2017).
#[inline(always)]
pub fn frame_of(axis @ Vec3 { x, y, z }: Vec3) -> Mat3 {
    let sign = 1.0_f32.copysign(z);
    let bend = -1.0 / (sign + z);
    let shear = x * y * bend;
    Mat3::from_rows(
        vec3(fma(sign * x * x, bend, 1.0), sign * shear, -sign * x),
        vec3(shear, fma(y * y, bend, sign), -y),
        axis,
    )
}

/// The unit vector at a height, and at a share of a turn about z.
#[inline(always)]
pub fn on_sphere(z: f32, turn: f32) -> Vec3 {
    let ((sine, cosine), radius) = (sin_cos(TAU * turn), sqrt(fast_max(fma(-z, z, 1.0), 0.0)));
    vec3(radius * cosine, radius * sine, z)
}

/// A unit vector as a point of the unfolded octahedron.
#[inline(always)]
pub fn fold(Vec3 { x, y, z }: Vec3) -> (f32, f32) {
    let share = 1.0 / (x.abs() + y.abs() + z.abs());
    let (x, y) = (x * share, y * share);
    if z >= 0.0 { (x, y) } else { ((1.0 - y.abs()).copysign(x), (1.0 - x.abs()).copysign(y)) }
}

/// The inverse of [`fold`].
#[inline(always)]
pub fn unfold(u: f32, v: f32) -> Vec3 {
    let z = 1.0 - u.abs() - v.abs();
    let (x, y) = if z >= 0.0 { (u, v) } else { ((1.0 - v.abs()).copysign(u), (1.0 - u.abs()).copysign(v)) };
    vec3(x, y, z).normalized()
}

/// The first three parts.
#[inline(always)]
pub fn xyz([x, y, z, _]: [f32; 4]) -> Vec3 {
    vec3(x, y, z)
}
