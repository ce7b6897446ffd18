//! Odometry and tracking, in a room whose frames have a closed form and on real recordings.

mod model;
mod odometry;
mod recordings;
mod room;

use any3d::cloud::Transform;

/// The distance between two poses, and their angle in degrees.
fn apart(a: &Transform, b: &Transform) -> [f64; 2] {
    let change = a.inverse().unwrap() * *b;
    let ([x, y, z], length) = (change.linear(), |[x, y, z]: [f64; 3]| x.hypot(y).hypot(z));
    let angle = length([z[1] - y[2], x[2] - z[0], y[0] - x[1]]).atan2(x[0] + y[1] + z[2] - 1.0);
    [length(change.translation()), angle.to_degrees()]
}

#[track_caller]
fn assert_near(got: &Transform, wanted: &Transform, distance: f64, degrees: f64) {
    let off = apart(got, wanted);
    assert!(off[0] < distance && off[1] < degrees, "{off:?} off");
}
