//! PointCloud2 messages made by hand.

use any3d_formats::ErrorKind::*;
use any3d_formats::{Geometry, PointCloud2, PointField};

use super::support::*;
use crate::support::assert_error;

fn field(name: &str, offset: u32, datatype: u8) -> PointField {
    PointField { name: name.into(), offset, datatype, count: 1 }
}

/// Two rows of two points, with padding in each point and after each row.
fn message(is_bigendian: bool) -> PointCloud2<'static> {
    let mut data = Vec::new();
    for n in 0..4u8 {
        let words = [
            f32::from(n).to_bits(),
            2f32.to_bits(),
            (-3f32).to_bits(),
            !0,
            0x00ff_3300,
            0x0101_0101 * u32::from(n),
        ];
        data.extend(words.into_iter().flat_map(if is_bigendian {
            u32::to_be_bytes
        } else {
            u32::to_le_bytes
        }));
        data.extend(vec![0xee; usize::from(n % 2) * 5]);
    }
    let fields =
        vec![field("ring", 20, 4), field("x", 0, 7), field("y", 4, 7), field("z", 8, 7), field("rgb", 16, 7)];
    PointCloud2 {
        height: 2,
        width: 2,
        fields,
        is_bigendian,
        point_step: 24,
        row_step: 53,
        data: data.into(),
        is_dense: true,
    }
}

#[test]
fn padded_messages_load_in_either_byte_order() {
    for is_bigendian in [false, true] {
        let cloud = message(is_bigendian).to_geometry().unwrap();
        assert_eq!(points(&cloud), [0.0, 1.0, 2.0, 3.0].map(|x| [x, 2.0, -3.0]));
        assert_eq!(values(&cloud, "ring"), [0.0, 257.0, 514.0, 771.0]);
        assert_eq!((cloud.colors, cloud.grid), (Some(vec![[1.0, 0.2, 0.0]; 4]), Some([2, 2])));
    }
    assert!(PointCloud2::default().to_geometry().unwrap().is_empty());
}

#[test]
fn a_message_has_the_fields_that_rviz_expects() {
    let mut cloud = Geometry::new(vec![[1.0, 2.0, f32::NAN]]);
    cloud.colors = Some(vec![[1.0, 0.2, 0.0]]);
    let message = PointCloud2::from_geometry(&cloud).unwrap();
    assert_eq!(message.fields, [field("x", 0, 7), field("y", 4, 7), field("z", 8, 7), field("rgb", 12, 7)]);
    assert_eq!((message.width, message.height, message.point_step, message.row_step), (1, 1, 16, 16));
    assert_eq!((&message.data[12..], message.is_dense), (&[0, 0x33, 0xff, 0][..], false));
}

#[test]
fn a_message_that_disagrees_with_itself_is_an_error() {
    let good = || message(false);
    assert_error(PointCloud2 { height: u32::MAX, ..good() }.to_geometry(), Truncated, "but has 106");
    assert_error(PointCloud2 { row_step: 47, ..good() }.to_geometry(), Invalid, "row_step 47");
    assert_error(PointCloud2 { point_step: 0, ..good() }.to_geometry(), Invalid, "`ring` ends at byte 22");
    assert_error(
        PointCloud2 { fields: vec![field("x", 0, 0)], ..good() }.to_geometry(),
        Invalid,
        "datatype 0",
    );
}
