//! What writers warn of, and what they refuse.

use any3d_formats::ErrorKind::*;
use any3d_formats::GeometryEncoding::*;
use any3d_formats::GeometryFormat::{self, *};
use any3d_formats::{Attribute, Geometry};

use super::support::*;
use crate::support::assert_error;

fn losses(format: GeometryFormat, geometry: &Geometry) -> String {
    format.losses(geometry, &Default::default()).join("; ")
}

#[test]
fn a_format_says_what_it_does_not_keep() {
    let mut survey = mesh(1, 20, true);
    assert_eq!(losses(Ply, &survey), "");
    for format in [Pcd, Csv, Laz] {
        assert_eq!(losses(format, &survey), "the faces are not kept; the lines are not kept");
    }
    survey.attributes.truncate(2);
    assert_eq!(losses(Glb, &survey), "these attributes are not kept: `alpha`, `intensity`");
    assert!(
        losses(Pts, &survey).ends_with("the normals are not kept; these attributes are not kept: `alpha`")
    );
    assert!(losses(Stl, &survey).contains("single precision moves positions by up to 0.2"));
    assert!(!Stl.losses(&survey, &Ascii.into()).concat().contains("precision"));

    let mut holes = Geometry::new(vec![[f32::NAN; 3], [1.0; 3]]);
    assert_eq!(losses(Las, &holes), "1 of 2 points are left out, as they are not finite");
    assert_eq!(points(&round_trip("a.las", &holes, None)), [[1.0; 3]]);
    holes.colors = Some(vec![[255.0; 3]; 2]);
    assert!(losses(Ply, &holes).starts_with("2 of 2 colours are clamped"));
}

#[test]
fn a_name_stays_one_word_of_its_header() {
    let mut cloud = Geometry::new(vec![[0f32; 3]]);
    cloud.attributes.push(Attribute::new("=a b,\"\nend_header", 1, vec![7u8]));
    for name in ["a.ply", "a.pcd", "a.csv", "a.txt", "a.las"] {
        assert_eq!(values(&round_trip(name, &cloud, None), "_a_b___end_header"), [7.0]);
    }
    assert!(losses(Csv, &cloud).ends_with("is named `_a_b___end_header`"));
    cloud.attributes[0].name = "x".into();
    assert_error(written("a.ply", &cloud, None), Invalid, "two fields would have the name `x`");
}

#[test]
fn what_cannot_be_written_is_refused_and_leaves_no_file() {
    let broken = |edit: fn(&mut Geometry)| {
        let mut mesh = mesh(1, 4, false);
        edit(&mut mesh);
        written("a.ply", &mesh, None)
    };
    assert_error(broken(|mesh| mesh.lines[1] = [0, 4]), Invalid, "line 1 is [0, 4]");
    assert_error(broken(|mesh| mesh.colors = Some(vec![])), Invalid, "0 colours for 4 vertices");
    assert_error(broken(|mesh| mesh.attributes[0].components = 2), Invalid, "`alpha` has 4 values");
    assert_error(broken(|mesh| mesh.grid = Some([3, 2])), Invalid, "3 by 2");
    let point = Geometry::new(vec![[0f32; 3]]);
    assert_error(written("a.stl", &point, None), Invalid, "only triangles");
    assert_error(written("a.xyzn", &point, None), Invalid, "needs normals");
    assert_error(written("a.pcd", &point, BigEndian), Unsupported, "binary or ascii or compressed");
    assert_error(written("a.e57", &point, None), UnknownFormat, ".laz");
}
