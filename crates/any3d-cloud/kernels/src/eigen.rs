//! Eigenvalues and eigenvectors of small symmetric matrices, by Jacobi's rotations.
//!
//! Unlike the closed form for 3x3, they stay accurate when eigenvalues are close or far apart.

use any3d_device::math::{fma, max, sqrt};
use any3d_device::{rolled, unroll};

/// A 6x6 matrix needs about six.
const MAX_SWEEPS: u32 = 10;

/// What is left off the diagonal, relative to the largest entry.
const TOLERANCE: f32 = 1e-9;

/// The eigenvalues in ascending order, and a unit eigenvector for each.
#[derive(Clone, Copy, Debug)]
pub struct Eigen<const N: usize> {
    /// From the least.
    pub values: [f32; N],
    /// One a row.
    pub vectors: [[f32; N]; N],
}

/// Calls `body` for each pair of indices, the lower first, with no loop left.
#[inline(always)]
fn pairs<const N: usize>(mut body: impl FnMut(usize, usize)) {
    unroll::<N>(
        #[inline(always)]
        |p| {
            unroll::<N>(
                #[inline(always)]
                |q| {
                    if p < q {
                        body(p, q)
                    }
                },
            )
        },
    );
}

/// Turns axes `p` and `q` so that their entry vanishes.
#[inline(always)]
fn rotate<const N: usize>(matrix: &mut [[f32; N]; N], vectors: &mut [[f32; N]; N], p: usize, q: usize) {
    let (entry, half_gap) = (matrix[p][q], 0.5 * (matrix[q][q] - matrix[p][p]));
    if entry.abs() <= TOLERANCE {
        return;
    }
    let tangent = entry / (half_gap + sqrt(fma(half_gap, half_gap, entry * entry)).copysign(half_gap));
    let cosine = 1.0 / sqrt(fma(tangent, tangent, 1.0));
    let sine = tangent * cosine;
    let turned = |a: f32, b: f32| (fma(cosine, a, -sine * b), fma(sine, a, cosine * b));
    for other in 0..N {
        if other != p && other != q {
            (matrix[p][other], matrix[q][other]) = turned(matrix[p][other], matrix[q][other]);
            (matrix[other][p], matrix[other][q]) = (matrix[p][other], matrix[q][other]);
        }
        (vectors[p][other], vectors[q][other]) = turned(vectors[p][other], vectors[q][other]);
    }
    (matrix[p][p], matrix[q][q]) = (fma(-tangent, entry, matrix[p][p]), fma(tangent, entry, matrix[q][q]));
    (matrix[p][q], matrix[q][p]) = (0.0, 0.0);
}

impl<const N: usize> Eigen<N> {
    /// Decomposes a symmetric matrix. Equal eigenvalues of a diagonal one keep the order of their axes.
    #[inline(always)]
    pub fn of(matrix: [[f32; N]; N]) -> Self {
        let size = matrix.as_flattened().iter().fold(f32::MIN_POSITIVE, |size, entry| max(size, entry.abs()));
        let scale = 1.0 / size;
        let mut matrix: [[f32; N]; N] =
            core::array::from_fn(|p| core::array::from_fn(|q| matrix[p][q] * scale));
        let mut vectors = core::array::from_fn(|p| core::array::from_fn(|q| (p == q) as u8 as f32));
        for _ in rolled(MAX_SWEEPS) {
            let mut is_diagonal = true;
            pairs::<N>(
                #[inline(always)]
                |p, q| rotate(&mut matrix, &mut vectors, p, q),
            );
            pairs::<N>(|p, q| is_diagonal &= matrix[p][q].abs() <= TOLERANCE);
            if is_diagonal {
                break;
            }
        }
        let mut values: [f32; N] = core::array::from_fn(|p| matrix[p][p] * size);
        pairs::<N>(
            #[inline(always)]
            |p, q| {
                // Selects, since a swap under a branch would put the arrays in a GPU's memory.
                let swaps = values[q] < values[p];
                let ordered = |a: f32, b: f32| if swaps { (b, a) } else { (a, b) };
                (values[p], values[q]) = ordered(values[p], values[q]);
                (0..N).for_each(|at| {
                    (vectors[p][at], vectors[q][at]) = ordered(vectors[p][at], vectors[q][at])
                });
            },
        );
        Self { values, vectors }
    }
}
