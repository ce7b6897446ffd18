//! A ray and a sphere.

use any3d_device::linear::Vec3;
use any3d_device::math::{fma, sqrt};

/// Where a ray enters and leaves a sphere, whose centre is given from the ray's origin. Both are NaN for a miss.
///
/// It works from the point nearest to the centre, which keeps small, far spheres round.
#[inline(always)]
pub fn cross(center: Vec3, radius: f32, direction: Vec3) -> (f32, f32) {
    let inverse = 1.0 / direction.dot(direction);
    let middle = center.dot(direction) * inverse;
    let aside = center.plus_scaled(direction, -middle);
    let square = fma(radius, radius, -aside.dot(aside));
    if square < 0.0 {
        return (f32::NAN, f32::NAN);
    }
    let half = sqrt(square * inverse);
    (middle - half, middle + half)
}
