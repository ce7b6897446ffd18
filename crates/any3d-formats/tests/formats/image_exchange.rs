//! What other programs take from us or give us: JPEG, ROS's images and Open3D's cameras.

use std::fs;

use any3d_formats::{
    Channels, ErrorKind, Image, Pinhole, RosImage, Values, read_image, read_pinhole, write_image, write_jpeg,
    write_pinhole,
};

use crate::image::{assert_pattern, opaque_pattern};
use crate::support::assert_error;

#[test]
fn written_jpeg_is_close_and_refuses_what_it_cannot_hold() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("pattern.JPEG");
    let pixels = || (0..16).flat_map(|y| (0..24).map(move |x| opaque_pattern(x, y)));
    let rgb =
        Image::new([24, 16], Channels::Rgb, Vec::from_iter(pixels().flat_map(|[r, g, b, _]| [r, g, b])));
    write_jpeg(&path, &rgb, 100).unwrap();
    assert_pattern(&read_image(&path).unwrap().to_rgba8(), 3, opaque_pattern);
    write_image(&path, &Image::new([24, 16], Channels::Grey, Vec::from_iter(pixels().map(|[r, ..]| r))))
        .unwrap();

    assert_error(write_jpeg(&path, &rgb, 0), ErrorKind::Invalid, "quality");
    assert_error(
        write_image(&path, &Image::new([1, 1], Channels::Grey, vec![0_u16])),
        ErrorKind::Unsupported,
        "PNG",
    );
    assert_error(
        write_image(&path, &Image::new([2, 1], Channels::Grey, vec![0_u8])),
        ErrorKind::Invalid,
        "need 2",
    );
    assert_error(write_image(path.with_extension("bmp"), &rgb), ErrorKind::UnknownFormat, ".png");
    assert_pattern(&read_image(&path).unwrap().to_rgba8(), 3, |x, _| [10 * x, 10 * x, 10 * x, 255]);
}

fn column<'a>(encoding: &str, is_bigendian: bool, step: u32, data: &'a [u8]) -> RosImage<'a> {
    RosImage { height: 2, width: 1, encoding: encoding.into(), is_bigendian, step, data: data.into() }
}

#[test]
fn ros_images_lose_their_padding_and_their_order_of_bytes_and_colours() {
    let cases = [
        (column("bgr8", true, 4, &[1, 2, 3, 0, 4, 5, 6]), Channels::Rgb, Values::U8(vec![3, 2, 1, 6, 5, 4])),
        (column("16UC1", false, 3, &[1, 2, 0, 3, 4, 0]), Channels::Grey, Values::U16(vec![0x201, 0x403])),
        (column("mono16", true, 2, &[1, 2, 3, 4]), Channels::Grey, Values::U16(vec![0x102, 0x304])),
        (
            column("32FC1", true, 4, &[0x3f, 0x80, 0, 0, 0xc0, 0, 0, 0]),
            Channels::Grey,
            Values::F32(vec![1.0, -2.0]),
        ),
        (RosImage { width: 0, ..column("rgba8", false, 0, &[]) }, Channels::Rgba, Values::U8(Vec::new())),
    ];
    for (message, channels, values) in cases {
        assert_eq!(message.decode().unwrap(), (channels, values));
    }
    assert_error(column("yuv422", false, 2, &[0; 4]).decode(), ErrorKind::Unsupported, "yuv422");
    assert_error(column("rgb8", false, 2, &[0; 6]).decode(), ErrorKind::Invalid, "step 2");
    assert_error(column("rgb8", false, 3, &[0; 5]).decode(), ErrorKind::Truncated, "6 bytes");
    assert_error(
        RosImage { width: u32::MAX, ..column("rgb8", false, 3, &[]) }.decode(),
        ErrorKind::Limit,
        "2^28",
    );
}

#[test]
fn ros_images_are_written_in_the_encoding_asked_for() {
    let values = Values::U16(vec![1, 2, 3, 4, 5, 6]);
    let encode = |size, encoding| RosImage::encode(size, Channels::Rgb, &values, encoding);
    assert_eq!(
        encode([1, 2], None).unwrap(),
        column("rgb16", false, 6, &[1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0])
    );
    assert_eq!(*encode([1, 2], Some("bgr16")).unwrap().data, [3, 0, 2, 0, 1, 0, 6, 0, 5, 0, 4, 0]);
    assert_error(encode([1, 2], Some("rgb8")), ErrorKind::Invalid, "rgb16");
    assert_error(encode([2, 2], None), ErrorKind::Invalid, "need 12");
}

#[test]
fn camera_matrices_go_by_columns() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let read = |text: &str| fs::write(&file, text).map(|()| read_pinhole(&file)).unwrap();
    let inner = r#"{"width": 64, "height": 48, "intrinsic_matrix": [50, 0, 0, 0, 51, 0, 31.5, 23.5, 1]}"#;
    let mut camera =
        Pinhole { size: [64, 48], focal: [50.0, 51.0], centre: [31.5, 23.5], world_to_camera: None };
    assert_eq!(read(&format!("\u{feff}{inner}\r\n")).unwrap(), camera);
    camera.world_to_camera =
        Some([[0, -1, 0, 7], [1, 0, 0, 8], [0, 0, 1, 9], [0, 0, 0, 1]].map(|row| row.map(f64::from)));
    let outer = format!(
        r#"{{"extrinsic": [0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 7, 8, 9, 1], "intrinsic": {inner}}}"#
    );
    assert_eq!(read(&outer).unwrap(), camera);
    write_pinhole(&file, &camera).unwrap();
    assert_error(write_pinhole(&file, &Pinhole { focal: [0.0; 2], ..camera }), ErrorKind::Invalid, "focal");
    assert_eq!(read_pinhole(&file).unwrap(), camera);

    assert_error(read(&inner.replace("50, 0, 0", "50, 0, 31.5")), ErrorKind::Unsupported, "by columns");
    assert_error(read(&inner.replace("64", "-1")), ErrorKind::Invalid, "width");
    assert_error(read(&outer.replace("7, ", "")), ErrorKind::Invalid, "16 numbers");
    assert_error(read("[]"), ErrorKind::Invalid, "`intrinsic_matrix` is missing");
}
