//! The checks of `any3d selftest`.

use any3d::selftest::CHECKS;
use any3d_suite::devices;

#[test]
fn every_check_passes() {
    for device in devices() {
        for check in CHECKS {
            check.run(&device).unwrap_or_else(|failure| panic!("{} on {device}: {failure}", check.name));
        }
    }
}
