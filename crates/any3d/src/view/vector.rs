//! The little vector algebra that cameras need.

use std::array::from_fn;

pub(crate) type Vector = [f64; 3];

pub(crate) fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub(crate) fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

pub(crate) fn difference(a: Vector, b: Vector) -> Vector {
    from_fn(|axis| a[axis] - b[axis])
}

pub(crate) fn narrow(vector: Vector) -> [f32; 3] {
    vector.map(|part| part as f32)
}

pub(crate) fn length(vector: Vector) -> f64 {
    dot(vector, vector).sqrt()
}

/// The sum of vectors, each times its weight.
pub(crate) fn combination<const N: usize>(weights: [f64; N], vectors: [Vector; N]) -> Vector {
    from_fn(|axis| weights.iter().zip(&vectors).map(|(weight, vector)| weight * vector[axis]).sum())
}

/// `None` if the vector is zero or not finite.
pub(crate) fn unit(vector: Vector) -> Option<Vector> {
    let length = length(vector);
    length.is_normal().then(|| vector.map(|part| part / length))
}

/// Unit vectors to the right, to the front and up. The front is where viewers put the camera for that up:
/// toward +z for +y, -z for -y, and -y for z.
pub(crate) fn upright_axes(up: Vector) -> [Vector; 3] {
    let toward = if up[2].abs() < 0.7 { [0.0, 0.0, up[1].signum()] } else { [0.0, -1.0, 0.0] };
    let right = cross(up, toward);
    let right = unit(right).unwrap_or(right);
    [right, cross(right, up), up]
}
