//! What the lossy formats share: activations, bytes and unit quaternions.

use std::f32::consts::SQRT_2;

/// The constant spherical harmonic.
const Y0: f32 = 0.282_094_8;

pub(super) fn color_of_term(term: f32) -> f32 {
    0.5 + Y0 * term
}

pub(super) fn term_of_color(color: f32) -> f32 {
    (color - 0.5) / Y0
}

/// The nearest byte to a number from 0 to 1. Others are clamped.
pub(super) fn byte(unit: f32) -> u8 {
    (unit * 255.0).round() as u8
}

pub(super) fn unit(byte: u8) -> f32 {
    f32::from(byte) / 255.0
}

pub(super) fn opacity_byte(logit: f32) -> u8 {
    byte(1.0 / (1.0 + (-logit).exp()))
}

/// Finite even for 0 and 255, so that the splats can be trained further.
pub(super) fn opacity_logit(byte: u8) -> f32 {
    let opacity = (f64::from(byte) / 255.0).clamp(1e-6, 1.0 - 1e-6);
    (opacity / (1.0 - opacity)).ln() as f32
}

pub(super) fn lerp(low: f32, high: f32, share: f32) -> f32 {
    low * (1.0 - share) + high * share
}

pub(super) fn normalized(quat: [f32; 4]) -> [f32; 4] {
    let length = quat.iter().map(|&part| f64::from(part).powi(2)).sum::<f64>().sqrt();
    quat.map(|part| (f64::from(part) / length) as f32)
}

pub(super) fn largest_part(quat: [f32; 4]) -> usize {
    (1..4).fold(0, |best, part| if quat[part].abs() > quat[best].abs() { part } else { best })
}

/// The index of a rotation's largest part, and the other three from 0 to 1, with the largest made positive.
pub(super) fn smallest_three(quat: [f32; 4]) -> (usize, [f32; 3]) {
    let quat = normalized(quat);
    let largest = largest_part(quat);
    let other = |nth: usize| quat[nth + usize::from(nth >= largest)] * quat[largest].signum();
    (largest, [0, 1, 2].map(|nth| other(nth) / SQRT_2 + 0.5))
}

/// The reverse of [`smallest_three`].
pub(super) fn from_smallest_three(largest: usize, others: [f32; 3]) -> [f32; 4] {
    completed(largest, others.map(|other| (other - 0.5) * SQRT_2))
}

/// The unit quaternion whose part `missing` is positive, and whose other parts are these.
pub(super) fn completed(missing: usize, [a, b, c]: [f32; 3]) -> [f32; 4] {
    let mut quat = [(1.0 - a * a - b * b - c * c).max(0.0).sqrt(), a, b, c];
    quat[..=missing].rotate_left(1);
    quat
}
