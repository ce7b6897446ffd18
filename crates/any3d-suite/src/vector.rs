//! Vectors in float64, for references that share no code with what they check.

use std::array::from_fn;

/// A point or a direction.
pub type Vector = [f64; 3];

/// From `b` to `a`.
pub fn minus(a: Vector, b: Vector) -> Vector {
    from_fn(|axis| a[axis] - b[axis])
}

/// The scalar product.
pub fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The vector product.
pub fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// The Euclidean norm.
pub fn length(vector: Vector) -> f64 {
    dot(vector, vector).sqrt()
}

/// The length of the difference.
pub fn distance(a: Vector, b: Vector) -> f64 {
    length(minus(a, b))
}

/// Of length one, or NaN for zero.
pub fn unit(vector: Vector) -> Vector {
    vector.map(|part| part / length(vector))
}
