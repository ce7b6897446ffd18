//! PCD files written by hand.

use any3d_formats::ErrorKind::*;
use any3d_formats::{Attribute, Geometry, GeometryEncoding};

use super::support::*;
use crate::support::assert_error;

#[test]
fn padding_is_skipped_and_a_field_may_have_several_numbers() {
    let header = "FIELDS x y z _ pair _\nSIZE 1 1 1 1 2 1\nTYPE I I I U U U\nCOUNT 1 1 1 2 2 1\nWIDTH 1\nHEIGHT 2\nDATA ";
    let mut expected = Geometry::new(vec![[1f32, 2.0, -1.0], [1.0, 2.0, 3.0]]);
    (expected.grid, expected.attributes) =
        (Some([1, 2]), vec![Attribute::new("pair", 2, vec![5u16, 256, 5, 256])]);
    let bodies: [&[u8]; 3] = [
        b"ascii\r\n1 2 -1 9 9 5 256 9\r\n\r\n1 2 3 9 9 5 256 9",
        b"binary\n\x01\x02\xff..\x05\0\0\x01.\x01\x02\x03..\x05\0\0\x01.",
        // Ten literal bytes, then a copy of the last four.
        b"binary_compressed\n\x0d\0\0\0\x0e\0\0\0\x09\x01\x01\x02\x02\xff\x03\x05\0\0\x01\x40\x03",
    ];
    for body in bodies {
        assert_eq!(read("a.pcd", [header.as_bytes(), body].concat()).unwrap(), expected);
    }
}

#[test]
fn runs_are_compressed() {
    let cloud = Geometry::new(Vec::from_iter((0..300_000).map(|n| [(n % 7) as f32, 0.0, (n / 1000) as f32])));
    let bytes = written("a.pcd", &cloud, GeometryEncoding::Compressed).unwrap();
    assert!(bytes.len() < cloud.len() && read("a.pcd", bytes).unwrap() == cloud);
}

#[test]
fn a_header_that_disagrees_with_itself_or_the_data_is_an_error() {
    let cases = [
        ("SIZE 4 4\nPOINTS 0\nDATA ascii\n", Invalid, "3 FIELDS, but 2 entries in SIZE"),
        ("SIZE 4 4 3\nPOINTS 0\nDATA ascii\n", Invalid, "`z` has no known type"),
        ("WIDTH 2\nHEIGHT 2\nPOINTS 3\nDATA ascii\n", Invalid, "is not POINTS 3"),
        ("COUNT 1 1 99999999999\nPOINTS 0\nDATA ascii\n", Limit, "limit of 65536"),
        ("POINTS 2\nDATA ascii\n1.0 2.0 3.0\n4.0 5.0\n", Invalid, "line 5: there are 2 numbers"),
        ("POINTS 2\nDATA ascii\n1.00 2.00 3.00\n", Truncated, "1 of 2 points"),
        ("POINTS 1\nDATA ascii\n1 2 3\n4 5 6\n", Invalid, "has 2 points"),
        ("POINTS 1\nDATA zip\n", Unsupported, "line 3"),
    ];
    for (text, kind, message) in cases {
        assert_error(read("a.pcd", format!("FIELDS x y z\n{text}")), kind, message);
    }
    assert_error(
        read("a.pcd", "FIELDS x y\nPOINTS 0\nDATA ascii\n"),
        Invalid,
        "no x, y and z among their fields `x y`",
    );
}
