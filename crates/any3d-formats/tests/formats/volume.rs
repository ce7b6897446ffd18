use any3d_formats::ErrorKind::*;
use any3d_formats::{Values, Volume, read_volume};

use crate::support::*;

#[test]
fn the_values_must_fill_the_grid() {
    assert_error(Volume::new([2, 2, 2], Values::U8(vec![0; 7])), Invalid, "8 values, not 7");
    assert_error(Volume::new([usize::MAX, 2, 0], Values::U8(vec![])), Limit, "limit");
}

#[test]
fn the_range_is_of_finite_values() {
    let range =
        |values: Vec<f32>| Volume::new([values.len(), 1, 1], Values::F32(values)).unwrap().value_range();
    let mut values = vec![f32::NAN; 600_000];
    assert_eq!(range(values.clone()), None);
    (values[0], values[1], values[300_000], values[599_999]) = (3.0, f32::INFINITY, f32::NEG_INFINITY, -1.0);
    assert_eq!(range(values), Some((-1.0, 3.0)));
}

#[test]
fn overrides_keep_the_orientation() {
    let mut volume = read_volume(fixture_path("gzip.nrrd")).unwrap();
    volume.set_spacing([6.0, 3.0, -3.0]);
    assert_map(&volume, [[4.0, -1.0, 2.0, 10.0], [4.0, 2.0, -1.0, -20.0], [-2.0, 2.0, 2.0, 30.0]]);
    volume.set_origin([1.0, 2.0, 3.0]);
    assert_map(&volume, [[4.0, -1.0, 2.0, 1.0], [4.0, 2.0, -1.0, 2.0], [-2.0, 2.0, 2.0, 3.0]]);
}
