//! Studio lights that move with the camera, in whose frame x is right, y down and z forward.
//!
//! Colours are encoded as files have them. Squares stand in for their linear values.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::{fma, max, sqrt};

use crate::canvas::saturated;

// The direction toward each light, and its colour.
const KEY: [Vec3; 2] = [vec3(-0.54, -0.6, -0.59), vec3(0.9, 0.86, 0.79)];
const FILL: [Vec3; 2] = [vec3(0.7, 0.16, -0.696), vec3(0.115, 0.13, 0.16)];
const RIM: [Vec3; 2] = [vec3(0.68, -0.36, 0.639), vec3(0.34, 0.38, 0.45)];
const SKY: Vec3 = vec3(0.15, 0.16, 0.185);
const GROUND: Vec3 = vec3(0.06, 0.055, 0.05);

#[inline(always)]
fn squared<const TIMES: usize>(mut value: f32) -> f32 {
    for _ in 0..TIMES {
        value *= value;
    }
    value
}

/// The key light's glint: a broad lobe and a narrow one.
#[inline(always)]
fn glint(normal: Vec3, toward_eye: Vec3) -> f32 {
    let broad = squared::<4>(saturated(normal.dot((KEY[0] + toward_eye).normalized())));
    fma(0.16, squared::<3>(broad), 0.05 * broad)
}

/// A surface's colour. `openness` is the share of the surroundings that it sees.
#[inline(always)]
pub(crate) fn on_surface(color: Vec3, normal: Vec3, toward_eye: Vec3, openness: f32) -> Vec3 {
    // Lights are large, so they reach a little way round.
    let share = |toward: Vec3| max(0.0, fma(normal.dot(toward), 0.94, 0.06));
    let light = GROUND
        .plus_scaled(SKY - GROUND, fma(normal.y, -0.5, 0.5))
        .plus_scaled(KEY[1], share(KEY[0]))
        .plus_scaled(FILL[1], share(FILL[0]))
        .plus_scaled(RIM[1], share(RIM[0]));
    let grazing = squared::<2>(1.0 - saturated(normal.dot(toward_eye)));
    let linear = color.times(color).times(light).plus_scaled(KEY[1], glint(normal, toward_eye));
    let linear = linear.plus_scaled(SKY, 0.2 * grazing);
    vec3(sqrt(linear.x), sqrt(linear.y), sqrt(linear.z)) * openness
}

/// The colour of a layer in a volume, which is lit from either side.
#[inline(always)]
pub(crate) fn on_medium(color: Vec3, normal: Vec3, toward_eye: Vec3) -> Vec3 {
    let normal = normal * if normal.dot(toward_eye) < 0.0 { -1.0 } else { 1.0 };
    let light = fma(0.62, max(0.0, normal.dot(KEY[0])), fma(0.2, normal.dot(toward_eye), 0.26));
    (color * light).plus_scaled(KEY[1], glint(normal, toward_eye))
}
