//! Triangle meshes and line sets, against closed forms and plain float64 references.

mod cleaning;
mod lines;
mod measures;
mod plain;
mod sampling;
mod shapes;
mod smoothing;
mod whole;

use std::fmt::Debug;

use any3d::Device;
use any3d::runtime::Result;
use any3d_suite::devices;
use any3d_suite::vector::distance;

/// A place as far from the origin as survey coordinates are.
const FAR: [f64; 3] = [500_000.0, 5_000_000.0, 300.0];

/// The result of some work, which must print the same on every device. Floats print all their digits.
#[track_caller]
fn everywhere<T: Debug>(work: impl Fn(&Device) -> Result<T>) -> T {
    let all = devices();
    let on_cpu = work(&all[0]).unwrap();
    for device in &all[1..] {
        assert!(
            format!("{:?}", work(device).unwrap()) == format!("{on_cpu:?}"),
            "{device} differs from the CPU"
        );
    }
    on_cpu
}

#[track_caller]
fn assert_near(got: &[[f64; 3]], wanted: &[[f64; 3]], tolerance: f64) {
    assert_eq!(got.len(), wanted.len());
    for (row, (got, wanted)) in got.iter().zip(wanted).enumerate() {
        assert!(distance(*got, *wanted) <= tolerance, "row {row} is {got:?}, not {wanted:?}");
    }
}
