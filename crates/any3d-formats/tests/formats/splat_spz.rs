//! SPZ files that are spelt out byte by byte.

use std::f32::consts::FRAC_1_SQRT_2;

use any3d_formats::{ErrorKind, SplatKind};

use crate::splat_support::*;
use crate::support::{assert_error, gzip};

/// One splat of degree 1 at (1, -2, 0.5) in SPZ's axes, turned by a quarter about y.
fn spz_arrays(version: u8) -> [Vec<u8>; 6] {
    let means: &[u8] =
        if version == 1 { &[0, 0x3c, 0, 0xc0, 0, 0x38] } else { &[0, 1, 0, 0, 0xfe, 0xff, 0x80, 0, 0] };
    let rotation: &[u8] =
        if version < 3 { &[128, 37, 128] } else { &(3u32 << 30 | 1023 << 10).to_le_bytes() };
    [means, &[51], &[255, 0, 51], &[0, 160, 176], rotation, &[192, 0, 128, 1, 2, 3, 4, 5, 6]]
        .map(<[u8]>::to_vec)
}

fn spz(version: u8, count: u32) -> Vec<u8> {
    let mut bytes = [*b"NGSP", [version, 0, 0, 0], count.to_le_bytes(), [1, 8, 3, 6]].concat();
    let arrays = spz_arrays(version);
    if version < 4 {
        return [bytes, arrays.concat()].concat();
    }
    // An unknown extension, and one that names the usual coordinate system.
    bytes.extend([52, 0, 0, 0, 7, 0, 0xADBE_0003, 4, 4].map(u32::to_le_bytes).concat());
    let lengths = arrays.iter().map(|array| array.len() as u64);
    bytes.extend(lengths.flat_map(|len| [len + 9, len].map(u64::to_le_bytes).concat()));
    for array in arrays {
        // A zstd frame of one uncompressed block.
        let len = array.len() as u8;
        bytes.extend([0x28, 0xb5, 0x2f, 0xfd, 0x20, len, len << 3 | 1, 0, 0].into_iter().chain(array));
    }
    bytes
}

#[test]
fn every_version_of_spz() {
    let legacy = (1..=3).flat_map(|version| [spz(version, 1), gzip(&spz(version, 1))]);
    for bytes in legacy.chain([spz(4, 1)]) {
        let cloud = read("a.spz", &bytes).unwrap();
        assert_eq!((cloud.means[0], cloud.log_scales[0]), ([1.0, 2.0, -0.5], [-10.0, 0.0, 1.0]));
        assert_near(&cloud.quats[0], &[FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2, 0.0], 5e-3);
        assert_near(
            cloud.harmonics[..2].as_flattened(),
            &[10.0 / 3.0, -10.0 / 3.0, -2.0, -0.5, 1.0, 0.0],
            1e-5,
        );
        assert_near(&[opacity(cloud.opacity_logits[0])], &[0.2], 1e-6);
        assert_eq!(cloud.kind, SplatKind::Antialiased);
        assert_damage_is_handled("a.spz", &bytes);
    }
}

#[test]
fn wrong_spz_files_are_explained() {
    assert_error(read("a.spz", spz(5, 1)), ErrorKind::Unsupported, "version 5");
    assert_error(read("a.spz", gzip(&spz(2, u32::MAX))), ErrorKind::Truncated, "cannot hold");
    assert_error(read("a.spz", spz(4, 1 << 30)), ErrorKind::Limit, "limit of compression");
    assert_error(read("a.spz", spz(4, 2)), ErrorKind::Invalid, "does not match");
    assert_error(read("a.spz", gzip(&[0; 99])), ErrorKind::Mislabelled, "not an SPZ file");
    assert_error(
        read("a.spz", gzip(&[spz(2, 1), vec![0; 65 << 20]].concat())),
        ErrorKind::Limit,
        "past the data",
    );
}

#[test]
fn harmonics_follow_the_change_of_axes() {
    let header = [*b"NGSP", [2, 0, 0, 0], [1, 0, 0, 0], [4, 12, 0, 0]].concat();
    let cloud = read("a.spz", [header, vec![192; 19 + 72]].concat()).unwrap();
    let signs: String = cloud.harmonics.iter().map(|term| if term[0] > 0.0 { '+' } else { '-' }).collect();
    // Each term's polynomial with y and z negated: 1; y, z, x; xy, yz, 3z² - 1, xz, x² - y²; and so on.
    assert_eq!(signs, ["+", "--+", "-++-+", "-+--+-+", "-+-++-+-+"].concat());
}

#[test]
fn an_extension_names_other_axes() {
    let in_system = |system| {
        let mut bytes = spz(4, 1);
        bytes[48] = system;
        let cloud = read("a.spz", bytes).unwrap();
        (cloud.means[0], cloud.up)
    };
    // Right, down, forward; left, up, forward; right, forward, up.
    assert_eq!(in_system(6), ([1.0, -2.0, 0.5], None));
    assert_eq!(in_system(7), ([-1.0, 2.0, 0.5], None));
    assert_eq!(in_system(12), ([1.0, -2.0, 0.5], Some([0.0, 0.0, 1.0])));
}
