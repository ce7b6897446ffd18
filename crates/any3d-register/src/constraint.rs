//! How firmly the pairs hold the pose.
//!
//! A small motion moves the matched points by some sum of squares, and raises the error by a share of that. The
//! least share over all motions is an eigenvalue that depends neither on units nor on the cloud's shape.

use std::array::from_fn;

use any3d_cloud_kernels::eigen::Eigen;
use any3d_cloud_kernels::normals::Moments;
use any3d_device::linear::{Vec3, vec3};
use any3d_register_kernels::terms::NormalEquations;

/// Points that spread less than this across their line, in variance, lie on it.
const COLLINEAR: f32 = 1e-6;

/// A [`Registration::constraint`](crate::Registration::constraint), for solvers that build on this one.
///
/// `moments` are those of the levers. Without a system, the error is the whole distance.
pub fn constraint(moments: [f64; 10], system: Option<&NormalEquations>) -> f64 {
    let moments = Moments(moments.map(|sum| sum as f32));
    let ([count, x, y, z, ..], Eigen { values, vectors }) = (moments.0, moments.axes());
    if !(count >= 3.0 && values[1] > COLLINEAR * values[2]) {
        return 0.0;
    }
    let Some(system) = system else { return 1.0 };

    // Turns about the principal axes through the mean, and shifts, that each move the points by a sum of one.
    let (mean, spread) = (vec3(x, y, z) * (1.0 / count), values.iter().sum::<f32>());
    let motions: [[f32; 6]; 6] = from_fn(|at| {
        let axis = Vec3::from(vectors[at % 3]) * count.sqrt().recip();
        let turn = axis * (spread - values[at % 3]).sqrt().recip();
        let parts = if at < 3 { [turn, mean.cross(turn)] } else { [Vec3::ZERO, axis] };
        from_fn(|part| parts[part / 3].to_array()[part % 3])
    });
    let between = |a: [f32; 6], b: [f32; 6]| {
        (0..36)
            .map(|at| a[at / 6] as f64 * system.entry(at / 6, at % 6) as f64 * b[at % 6] as f64)
            .sum::<f64>() as f32
    };
    let shares =
        Eigen::<6>::of(from_fn(|p| from_fn(|q| between(motions[p.min(q)], motions[p.max(q)])))).values;
    // A robust loss lowers all shares alike, and colour can raise some past one.
    let least = shares[0] / shares[5].min(1.0);
    if least > 0.0 { least.min(1.0).into() } else { 0.0 }
}
