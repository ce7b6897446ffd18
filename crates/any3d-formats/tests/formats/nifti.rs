use std::f32::consts::FRAC_1_SQRT_2;

use any3d_formats::ErrorKind::*;
use any3d_formats::{Result, Volume, read_volume};

use crate::support::*;

/// `qform.nii` with bytes overwritten at each offset.
fn patched(patches: &[(usize, &[u8])]) -> Vec<u8> {
    let mut bytes = fixture("qform.nii");
    for &(at, patch) in patches {
        bytes[at..at + patch.len()].copy_from_slice(patch);
    }
    bytes
}

fn read_patched(at: usize, patch: &[u8]) -> Result<Volume> {
    read_bytes("a.nii", patched(&[(at, patch)]))
}

#[test]
fn reads_what_nibabel_writes() {
    for name in
        ["qform.nii", "sform_big.nii.gz", "v2_qform_big.nii.gz", "v2_sform.nii.gz", "pair.hdr", "pair.img"]
    {
        let volume = read_volume(fixture_path(name)).unwrap();
        assert_fixture_grid(&volume);
        assert_eq!(volume.value_range(), Some((-637.0, 5.0)), "{name}");
    }
}

#[test]
fn finds_the_other_half_of_a_pair() {
    let (header, image) = (fixture("pair.hdr"), fixture("pair.img"));
    assert_fixture_grid(&read_files(&[("A.HDR", &header), ("A.IMG.GZ", &gzip(&image))]).unwrap());
    assert_fixture_grid(&read_files(&[("a.b.img", &image), ("a.b.hdr.gz", &gzip(&header))]).unwrap());
    assert_error(read_bytes("a.hdr", &header), Invalid, "a.img, is missing");
    assert_error(read_files(&[("a.hdr", &header), ("a.img", &image[1..])]), Truncated, "a.img");
    assert_error(read_bytes("a.nii", &header), Mislabelled, ".hdr and .img pair");
}

#[test]
fn pixdim_places_a_grid_with_neither_form() {
    let volume = read_bytes("a.nii", patched(&[(252, &[0, 0]), (84, &[0; 4])])).unwrap();
    assert_map(&volume, [[3.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.5, 0.0]]);
}

#[test]
fn a_half_turn_survives_rounding() {
    let quaternion = [FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0].map(f32::to_le_bytes);
    let volume = read_patched(256, quaternion.as_flattened()).unwrap();
    assert_map(&volume, [[0.0, 6.0, 0.0, 10.0], [3.0, 0.0, 0.0, -20.0], [0.0, 0.0, 1.5, 30.0]]);
}

#[test]
fn a_slope_of_zero_or_nan_means_no_scaling() {
    for slope in [0.0, f32::NAN] {
        let volume = read_patched(112, &slope.to_le_bytes()).unwrap();
        assert_eq!((volume.slope, volume.intercept), (1.0, 0.0));
    }
}

#[test]
fn data_starts_at_vox_offset_but_not_inside_the_header() {
    assert_fixture_grid(&read_patched(108, &[0; 4]).unwrap());
    let mut extended = patched(&[(108, &368f32.to_le_bytes())]);
    extended.splice(352..352, [9; 16]);
    assert_fixture_grid(&read_bytes("a.nii", &extended).unwrap());
    assert_fixture_grid(&read_bytes("a.nii.gz", gzip(&extended)).unwrap());
}

#[test]
fn bad_fields_are_named() {
    assert_error(read_patched(40, &[8, 0]), Invalid, "`dim[0]` is 8");
    assert_error(read_patched(44, &[255, 255]), Invalid, "`dim[2]` is -1");
    assert_error(read_patched(48, &[5, 0]), Unsupported, "4 x 3 x 2 x 5");
    assert_error(read_patched(70, &[128, 0]), Unsupported, "`datatype` 128");
    assert_error(read_patched(108, &f32::NAN.to_le_bytes()), Invalid, "`vox_offset`");
    assert_error(read_patched(268, &f32::INFINITY.to_le_bytes()), Invalid, "qform");
    assert_error(read_bytes("a.nii", patched(&[(254, &[1, 0]), (280, &[0; 4])])), Invalid, "singular");
    assert_error(read_patched(344, &[0; 4]), Mislabelled, "Analyze");
}

#[test]
fn sizes_that_the_file_cannot_back_are_refused() {
    let claim = |len: i16| patched(&[(42, [len.to_le_bytes(); 3].as_flattened())]);
    assert_error(read_bytes("a.nii", claim(4000)), Truncated, "128000000000 bytes, but 48 are left");
    assert_error(read_bytes("a.nii.gz", gzip(&claim(4000))), Truncated, "cannot hold");
    assert_error(read_bytes("a.nii", claim(i16::MAX)), Limit, "68719476736 samples");
}

#[test]
fn gzip_may_have_several_members_and_padding() {
    let bytes = fixture("qform.nii");
    let joined = [gzip(&bytes[..360]), gzip(&[]), gzip(&bytes[360..]), vec![0; 7]].concat();
    assert_fixture_grid(&read_bytes("a.nii.gz", joined).unwrap());
}

#[test]
fn the_gzip_checksum_is_verified() {
    let mut bytes = fixture("sform_big.nii.gz");
    let checksum = bytes.len() - 8;
    bytes[checksum] ^= 1;
    assert_error(read_bytes("a.nii.gz", bytes), Invalid, "corrupt");
}

#[test]
fn a_compression_bomb_after_the_data_is_refused() {
    let bomb = [fixture("sform_big.nii.gz"), gzip(&vec![0; 1 << 20]).repeat(65)].concat();
    assert_error(read_bytes("a.nii.gz", bomb), Limit, "past the data");
}
