//! ICP and Kabsch, against injected poses and a surveyed pair of scans.

mod degenerate;
mod poses;
mod scans;

use any3d::cloud::Transform;

/// A turn by an angle about (1, 2, 2), and a shift.
fn pose(degrees: f64, shift: [f64; 3]) -> Transform {
    let (sine, cosine) = (degrees.to_radians() / 2.0).sin_cos();
    Transform::shift(shift) * Transform::rotation([3.0 * cosine, sine, 2.0 * sine, 2.0 * sine]).unwrap()
}

/// How far apart two poses put a point, and the angle between them in degrees.
fn apart(a: &Transform, b: &Transform, point: [f64; 3]) -> (f64, f64) {
    let distance = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt();
    let chord = distance(a.linear().as_flattened(), b.linear().as_flattened()) / 8_f64.sqrt();
    (distance(&a.apply(point), &b.apply(point)), 2.0 * chord.min(1.0).asin().to_degrees())
}

#[track_caller]
fn assert_near(got: &Transform, wanted: &Transform, distance: f64, degrees: f64) {
    let off = apart(got, wanted, [0.0; 3]);
    assert!(off.0 < distance && off.1 < degrees, "{off:?} off");
}
