//! What LAS keeps, and how finely.

use any3d_formats::{Attribute, Geometry, GeometryFormat, Positions};

use super::peers::{LAS, load};
use super::support::*;

fn scale(cloud: &Geometry) -> f64 {
    f64::from_le_bytes(written("a.las", cloud, None).unwrap()[131..139].try_into().unwrap())
}

#[test]
fn las_to_las_changes_nothing() {
    for name in LAS {
        assert_eq!(round_trip("a.las", &load(name), None), load(name));
        assert_eq!(round_trip("a.laz", &load(name), None), load(name));
    }
}

#[test]
fn the_scale_is_as_fine_as_the_points_need_and_their_extent_allows() {
    assert_eq!(scale(&Geometry::new(vec![[500_000.123, 5e6, 0.0], [500_100.0, 5_000_000.01, 1.0]])), 1e-3);
    let mut moved = load(LAS[0]);
    moved.positions = Positions::F64(moved.positions.iter().map(|[x, y, z]| [x + 1.0 / 3.0, y, z]).collect());
    assert_near(&round_trip("a.las", &moved, None), &points(&moved), 1e-8);

    let wide = Geometry::new(vec![[-1e8, 0.0, 0.0], [1e8, 0.123, 0.0]]);
    assert_near(&round_trip("a.laz", &wide, None), &points(&wide), 0.05);
    assert!(GeometryFormat::Laz.losses(&wide, &Default::default())[0].contains("rounded to 0.1,"));
}

#[test]
fn an_attribute_goes_to_its_standard_field_only_if_that_holds_it() {
    let mut cloud = Geometry::new(vec![[0f32; 3]; 2]);
    cloud.attributes = vec![
        Attribute::new("scalar_Classification", 1, vec![2f32, 200.0]),
        Attribute::new("intensity", 1, vec![0.25f32, 0.5]),
    ];
    let found = round_trip("a.las", &cloud, None);
    assert_eq!(
        [values(&found, "classification"), values(&found, "scalar_intensity")],
        [[2.0, 200.0], [0.25, 0.5]]
    );
    assert!(GeometryFormat::Las.losses(&cloud, &Default::default())[0].ends_with("`scalar_intensity`"));
}

#[test]
fn equal_points_load_however_well_they_compress() {
    let cloud = Geometry::new(vec![[1f32; 3]; 120_000]);
    assert_near(&round_trip("a.laz", &cloud, None), &points(&cloud), 0.0);
}
