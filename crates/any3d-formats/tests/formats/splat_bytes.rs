//! PLY and `.splat` files that are spelt out byte by byte.

use std::f32::consts::FRAC_1_SQRT_2;

use any3d_formats::{ErrorKind, SplatKind};

use crate::splat_support::*;
use crate::support::assert_error;

fn properties(sample: &str, names: &str) -> String {
    names.split(' ').map(|name| format!("property {sample} {name}\n")).collect()
}

fn rest_properties(sample: &str, count: usize) -> String {
    (0..count).map(|index| format!("property {sample} f_rest_{index}\n")).collect()
}

const NAMES: &str = "opacity rot_0 rot_1 rot_2 rot_3 x y z f_dc_0 f_dc_1 f_dc_2 scale_0 scale_1";

fn text_ply(count: &str, more: &str, data: &str) -> String {
    let names = properties("float", NAMES);
    format!("ply\nformat ascii 1.0\nelement vertex {count}\n{names}{more}end_header\n{data}")
}

#[test]
fn ply_in_any_encoding_and_order() {
    let elements = format!(
        "comment caf\u{e9}\nobj_info none\nelement tag 1\nproperty list uint8 int16 items\nelement vertex 1\n{}{}\
         property short scale_2\nelement nothing 99999999999999\nend_header\n",
        properties("double", NAMES),
        rest_properties("float32", 9),
    );
    let numbers: Vec<_> = (1..=23).map(|number| number.to_string()).collect();
    let text = format!("\u{feff}ply\nformat ascii 1.0\n{elements}2 7 7\n{}\n", numbers.join("\t "));
    let mut big = format!("ply\nformat binary_big_endian 1.0\n{elements}\x02\0\x07\0\x07").into_bytes();
    big.extend((1..=13).flat_map(|number| f64::from(number).to_be_bytes()));
    big.extend((14..=22u8).flat_map(|number| f32::from(number).to_be_bytes()));
    big.extend([0, 23]);
    for bytes in [text.replace('\n', "\r\n").into_bytes(), big] {
        let cloud = read("a.compressed.ply", bytes).unwrap();
        assert_eq!((cloud.opacity_logits[0], cloud.quats[0]), (1.0, [2.0, 3.0, 4.0, 5.0]));
        assert_eq!((cloud.means[0], cloud.log_scales[0]), ([6.0, 7.0, 8.0], [12.0, 13.0, 23.0]));
        let harmonics = [[9.0, 10.0, 11.0], [14.0, 17.0, 20.0], [15.0, 18.0, 21.0], [16.0, 19.0, 22.0]];
        assert_eq!((cloud.harmonics, cloud.kind, cloud.up), (harmonics.into(), SplatKind::Gaussians, None));
    }
}

#[test]
fn a_ply_with_two_scales_holds_surfels() {
    let cloud = read("a.ply", text_ply("1", "", "0 1 0 0 0 0 0 0 0 0 0 -1 -2")).unwrap();
    assert_eq!((cloud.kind, cloud.log_scales[0]), (SplatKind::Surfels, [-1.0, -2.0, -9.0]));
}

#[test]
fn wrong_ply_files_are_explained() {
    let row = "0 1 0 0 0 0 0 0 0 0 0 0 0\n";
    let fails = |text: String, kind, words| assert_error(read("a.ply", text), kind, words);
    fails(text_ply("4000000000000", "", row), ErrorKind::Truncated, "the header calls for");
    fails(text_ply("-1", "", row), ErrorKind::Invalid, "line 3: `-1` is not a count");
    fails(
        text_ply("2", "", &format!("{row}0,5 {row}")),
        ErrorKind::Invalid,
        "line 19: `0,5` is not a number",
    );
    fails(text_ply("0", &rest_properties("float", 10), ""), ErrorKind::Unsupported, "10 `f_rest`");
    fails(text_ply("0", "property float x\n", ""), ErrorKind::Invalid, "`x` is repeated");
    fails(text_ply("0", "property real w\n", ""), ErrorKind::Invalid, "`real` is not a PLY type");
    fails(text_ply("0", "", "").replace("opacity", "alpha"), ErrorKind::Invalid, "no property `opacity`");
    fails(format!("ply\n{}", "comment\n".repeat(1 << 18)), ErrorKind::Limit, "the header is longer");
    fails("version https://git-lfs".into(), ErrorKind::Mislabelled, "git lfs pull");
    let points = format!("ply\nformat ascii 1.0\nelement vertex 1\n{}", properties("float", "x y z"));
    fails(format!("{points}end_header\n0 0 0"), ErrorKind::Mislabelled, "holds no splats but plain points");
    let faces = "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n3 0 0 0";
    fails(format!("{points}{faces}"), ErrorKind::Mislabelled, "holds no splats but a mesh");
}

#[test]
fn compressed_ply_without_color_bounds() {
    let bounds = "min_x min_y min_z max_x max_y max_z";
    let scale_bounds = bounds.replace('_', "_scale_");
    let header = format!(
        "ply\nformat binary_little_endian 1.0\nelement chunk 1\n{}element vertex 1\n{}element sh 1\n{}end_header\n",
        properties("float", &format!("{bounds} {scale_bounds}")),
        properties("uint", "packed_position packed_rotation packed_scale packed_color"),
        rest_properties("uchar", 9),
    );
    let mut data = [1f32, 2., 3., 4., 5., 6., -6., -5., -4., -3., -2., -1.].map(f32::to_le_bytes).concat();
    let rotation = 2 << 30 | 1023 << 20 | 512 << 10 | 512;
    data.extend([0xffe0_07ffu32, rotation, 0x001f_f800, 0xff00_3333].map(u32::to_le_bytes).concat());
    data.extend([160, 128, 128, 96, 128, 128, 192, 128, 128]);
    let cloud = read("a.ply", [header.as_bytes(), &data].concat()).unwrap();
    assert_eq!((cloud.means[0], cloud.log_scales[0]), ([4.0, 2.0, 6.0], [-6.0, -2.0, -4.0]));
    assert_near(&cloud.quats[0], &[FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2, 0.0], 1e-3);
    assert_near(&cloud.harmonics[0], &[0.5 / Y0, -0.5 / Y0, -0.3 / Y0], 1e-5);
    assert_near(&cloud.harmonics[1], &[1.0, -1.0, 2.0], 1.0 / 64.0);
    assert_near(&[opacity(cloud.opacity_logits[0])], &[0.2], 1e-6);
    let unchunked = header.replace("chunk 1", "chunk 0");
    assert_error(read("a.ply", [unchunked.as_bytes(), &data].concat()), ErrorKind::Invalid, "but needs 1");
}

#[test]
fn dot_splat() {
    let mut bytes = [1f32, 2.0, 3.0, 1.0, 0.5, 0.0].map(f32::to_le_bytes).concat();
    bytes.extend([255, 0, 51, 51, 192, 128, 64, 0]);
    let cloud = read("a.splat", &bytes).unwrap();
    assert_eq!((cloud.means[0], cloud.quats[0]), ([1.0, 2.0, 3.0], [0.5, 0.0, -0.5, -1.0]));
    assert_near(&cloud.log_scales[0].map(f32::exp), &[1.0, 0.5, 0.0], 1e-6);
    assert_near(&cloud.harmonics[0], &[0.5 / Y0, -0.5 / Y0, -0.3 / Y0], 1e-5);
    assert_error(read("a.splat", &bytes[1..]), ErrorKind::Truncated, "31 bytes");
    assert_error(read("a.splat", text_ply("0", "", "")), ErrorKind::Mislabelled, "a PLY file");
}
