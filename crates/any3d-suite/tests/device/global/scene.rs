//! Shapes, motions, and how far two poses are apart.

use any3d::cloud::{PointCloud, Transform};
use any3d::register::Registration;
use any3d::runtime::Device;
use any3d_device::Random;
use any3d_suite::devices;
use any3d_suite::vector::distance;

/// A place in a national grid.
pub const FAR: [f64; 3] = [500_000.0, 5_000_000.0, 300.0];

/// Random points on a lumpy closed surface with no symmetry, of radius about 1.
pub fn potato(count: usize, seed: u64) -> Vec<[f64; 3]> {
    let point = |at| {
        let [x, y, z] = Random::new(seed).at(at).normals().normalized().to_array().map(f64::from);
        let radius =
            1.0 + 0.2 * (4.0 * x + 1.0).sin() * (3.0 * y).cos() + 0.12 * (6.0 * z + 3.0 * x * y + y).sin();
        [1.2 * radius * x, radius * y, 0.8 * radius * z]
    };
    (0..count as u32).map(point).collect()
}

/// A turn about an axis through the origin, and then a shift.
pub fn motion(degrees: f64, axis: [f64; 3], shift: [f64; 3]) -> Transform {
    let (sine, cosine) = (degrees.to_radians() / 2.0).sin_cos();
    let [x, y, z] = axis.map(|part| part * sine / distance(axis, [0.0; 3]));
    Transform::shift(shift) * Transform::rotation([cosine, x, y, z]).unwrap()
}

pub fn moved(points: &[[f64; 3]], by: Transform) -> Vec<[f64; 3]> {
    points.iter().map(|&point| by.apply(point)).collect()
}

pub fn single(device: &Device, points: &[[f64; 3]]) -> PointCloud {
    let points: Vec<_> = points.iter().map(|point| point.map(|value| value as f32)).collect();
    PointCloud::upload(device, &points).unwrap()
}

/// How far apart two poses take a place, and the degrees between them.
pub fn gap(found: Transform, wanted: Transform, place: [f64; 3]) -> (f64, f64) {
    let squares: f64 = (0..3).map(|row| distance(found.linear()[row], wanted.linear()[row]).powi(2)).sum();
    (
        distance(found.apply(place), wanted.apply(place)),
        2.0 * (squares / 8.0).sqrt().min(1.0).asin().to_degrees(),
    )
}

#[track_caller]
pub fn assert_near(found: &Registration, wanted: Transform, place: [f64; 3], length: f64, degrees: f64) {
    let gap = gap(found.transform, wanted, place);
    assert!(gap.0 < length && gap.1 < degrees, "off by {gap:?}: {found:?}");
}

/// The CPU's result, which every device must give.
pub fn everywhere(work: impl Fn(&Device) -> Registration) -> Registration {
    let summary = |found: &Registration| {
        let Registration { transform, fitness, inlier_rmse, iterations, status, constraint, .. } = *found;
        (
            transform,
            fitness,
            inlier_rmse,
            iterations,
            status,
            constraint,
            found.correspondences.download().unwrap(),
        )
    };
    let devices = devices();
    let on_cpu = work(&devices[0]);
    for device in &devices[1..] {
        assert_eq!(summary(&work(device)), summary(&on_cpu), "on {device}");
    }
    on_cpu
}
