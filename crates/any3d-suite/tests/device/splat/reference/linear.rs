//! Vectors, and matrices by rows.

use std::array::from_fn;

use super::tape::Real;

pub type Vector = [Real; 3];
pub type Matrix = [Vector; 3];
pub type Pose = [[Real; 4]; 4];

pub fn constants<const N: usize>(values: [impl Into<f64>; N]) -> [Real; N] {
    values.map(|value| value.into().into())
}

pub fn dot<const N: usize>(a: [Real; N], b: [Real; N]) -> Real {
    (0..N).map(|at| a[at] * b[at]).sum()
}

pub fn plus<const N: usize>(a: [Real; N], b: [Real; N]) -> [Real; N] {
    from_fn(|at| a[at] + b[at])
}

pub fn minus<const N: usize>(a: [Real; N], b: [Real; N]) -> [Real; N] {
    from_fn(|at| a[at] - b[at])
}

pub fn scaled<const N: usize>(vector: [Real; N], factor: impl Into<Real> + Copy) -> [Real; N] {
    vector.map(|part| part * factor)
}

pub fn unit<const N: usize>(vector: [Real; N]) -> [Real; N] {
    let length = dot(vector, vector).sqrt();
    vector.map(|part| part / length)
}

pub fn cross(a: Vector, b: Vector) -> Vector {
    from_fn(|at| a[(at + 1) % 3] * b[(at + 2) % 3] - a[(at + 2) % 3] * b[(at + 1) % 3])
}

pub fn transposed(matrix: Matrix) -> Matrix {
    from_fn(|column| matrix.map(|row| row[column]))
}

pub fn times(matrix: Matrix, vector: Vector) -> Vector {
    matrix.map(|row| dot(row, vector))
}

pub fn product(left: Matrix, right: Matrix) -> Matrix {
    left.map(|row| times(transposed(right), row))
}

/// The unit vectors, turned by a quaternion of any length: the columns of its rotation.
pub fn axes(quat: [Real; 4]) -> Matrix {
    let [w, v @ ..] = unit(quat);
    from_fn(|axis| {
        let start = constants(from_fn(|at| u8::from(at == axis)));
        let once = cross(v, start);
        plus(start, scaled(plus(scaled(once, w), cross(v, once)), 2.0))
    })
}

pub fn linear_part(pose: Pose) -> Matrix {
    from_fn(|row| from_fn(|column| pose[row][column]))
}

pub fn shift(pose: Pose) -> Vector {
    from_fn(|row| pose[row][3])
}

pub fn apply(pose: Pose, point: Vector) -> Vector {
    plus(times(linear_part(pose), point), shift(pose))
}

/// By cofactors, since the last row has a gradient too.
pub fn inverse(pose: Pose) -> Pose {
    let cofactor = |row: usize, column: usize| {
        let skipping = |skipped: usize, at: usize| at + usize::from(at >= skipped);
        let [a, b, c]: Matrix = from_fn(|i| from_fn(|j| pose[skipping(row, i)][skipping(column, j)]));
        dot(a, cross(b, c)) * (-1.0_f64).powi((row + column) as i32)
    };
    let determinant = dot(pose[0], from_fn(|column| cofactor(0, column)));
    from_fn(|row| from_fn(|column| cofactor(column, row) / determinant))
}
