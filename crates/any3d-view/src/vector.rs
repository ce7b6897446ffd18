//! The little vector algebra that cameras and framing need on the host.

use std::array::from_fn;

pub type Vector = [f64; 3];

#[inline]
pub fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline]
pub fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

#[inline]
pub fn difference(a: Vector, b: Vector) -> Vector {
    from_fn(|axis| a[axis] - b[axis])
}

#[inline]
pub fn narrow(vector: Vector) -> [f32; 3] {
    vector.map(|part| part as f32)
}

#[inline]
pub fn length(vector: Vector) -> f64 {
    dot(vector, vector).sqrt()
}

/// The sum of vectors, each times its weight.
#[inline]
pub fn combination<const N: usize>(weights: [f64; N], vectors: [Vector; N]) -> Vector {
    from_fn(|axis| weights.iter().zip(&vectors).map(|(weight, vector)| weight * vector[axis]).sum())
}

/// `None` if the vector is zero or not finite.
#[inline]
pub fn unit(vector: Vector) -> Option<Vector> {
    let length = length(vector);
    length.is_normal().then(|| vector.map(|part| part / length))
}

/// Those of a box, from its lowest and its highest.
pub fn corners(ends: [Vector; 2]) -> [Vector; 8] {
    from_fn(|corner| from_fn(|axis| ends[corner >> axis & 1][axis]))
}

/// Unit vectors to the right, to the front and up. The front is where viewers put the camera for that up:
/// toward +z for +y, -z for -y, and -y for z.
pub fn upright_axes(up: Vector) -> [Vector; 3] {
    let toward = if up[2].abs() < 0.7 { [0.0, 0.0, up[1].signum()] } else { [0.0, -1.0, 0.0] };
    let right = cross(up, toward);
    let right = unit(right).unwrap_or(right);
    [right, cross(right, up), up]
}
