//! A few points that stand for many, when a camera is fitted to them.

use std::array::from_fn;

use crate::view::vector::Vector;

const SAMPLES: usize = 2000;
/// The share of a cloud at each end of each axis that may be strays.
const STRAYS: f64 = 0.02;
/// How far the subject goes on past the rest, as a share of that.
const REACH: f64 = 0.2;

/// Zeros, if there are no points.
pub(super) fn bounds(points: &[Vector]) -> [Vector; 2] {
    [f64::min, f64::max]
        .map(|pick| from_fn(|axis| points.iter().map(|point| point[axis]).reduce(pick).unwrap_or(0.0)))
}

/// Whether the path tracer draws it.
fn is_in_range(point: &[f32; 3]) -> bool {
    point.iter().all(|part| part.abs() <= crate::ray::MAX_COORDINATE)
}

/// An even share. The step is odd, so that it does not keep to the columns of a scan.
fn sample(points: &[[f32; 3]]) -> Vec<Vector> {
    let valid = || points.iter().filter(|point| is_in_range(point));
    valid().step_by((valid().count() / SAMPLES) | 1).map(|point| point.map(f64::from)).collect()
}

/// The six extreme vertices, and then a sample.
pub(crate) fn of_vertices(points: &[[f32; 3]]) -> Vec<Vector> {
    let extreme = |end: usize| {
        let height = |point: &[f32; 3]| if end < 3 { point[end] } else { -point[end - 3] };
        points.iter().filter(|point| is_in_range(point)).max_by(|a, b| height(a).total_cmp(&height(b)))
    };
    (0..6).filter_map(extreme).map(|point| point.map(f64::from)).chain(sample(points)).collect()
}

/// The same, without strays.
pub(crate) fn of_cloud(points: &[[f32; 3]]) -> Vec<Vector> {
    let mut kept = of_vertices(points);
    let strays = (STRAYS * kept.len() as f64) as usize;
    if strays > 0 {
        let ends: [[f64; 2]; 3] = from_fn(|axis| {
            let mut values = Vec::from_iter(kept.iter().map(|point| point[axis]));
            values.sort_by(f64::total_cmp);
            [values[strays], values[values.len() - 1 - strays]]
        });
        let reach = REACH * ends.iter().map(|[low, high]| high - low).fold(0.0, f64::max);
        kept.retain(|point| {
            (0..3).all(|axis| (ends[axis][0] - reach..=ends[axis][1] + reach).contains(&point[axis]))
        });
    }
    kept
}
