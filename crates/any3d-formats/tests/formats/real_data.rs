//! Real volumes, against what nibabel, pynrrd and VTK read from them.

use any3d_formats::read_volume;

use crate::support::*;

/// `checksum` weights sample n by n % 251, so that it depends on their order.
fn check(name: &str, size: [usize; 3], max: f64, checksum: f64, map: [[f64; 4]; 3]) {
    let Some(path) = shared_data(&format!("volumes/{name}")) else { return };
    let volume = read_volume(path).unwrap();
    assert_eq!(volume.size, size);
    assert_eq!(volume.value_range(), Some((0.0, max)));
    let sum: f64 = floats(&volume.values).iter().enumerate().map(|(n, value)| value * (n % 251) as f64).sum();
    assert!((sum - checksum).abs() < 1e-4, "{sum} is not {checksum}");
    assert_map(&volume, map);
}

#[test]
fn ct_with_gantry_tilt() {
    let map = [
        [0.8125, 0.0, 0.0, -69.02076],
        [0.0, 0.779041, 0.680799, -134.385605],
        [0.0, -0.230762, 2.298338, -13.568821],
    ];
    check("CT_pitch.nii.gz", [175, 248, 58], 255.0, 11_956_476_126.0, map);
}

#[test]
fn ct_with_scaled_values() {
    let map = [[0.719943, 0.0, 0.0, -73.39769], [0.0, 0.720914, 0.0, -69.694199], [0.0, 0.0, 1.0, -64.11]];
    check("CT_AVM.nii.gz", [256, 242, 154], 255.0 * 2.208627462387085, 2_784_017_601.0, map);
}

#[test]
fn detached_nrrd() {
    let map = [[3.2, 0.0, 0.0, 0.0], [0.0, 3.2, 0.0, 0.0], [0.0, 0.0, 1.5, 0.0]];
    check("headsq.nhdr", [64, 64, 93], 3926.0, 24_186_023_061.0, map);
}

#[test]
fn compressed_vti() {
    let map = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]];
    check("hydrogen.vti", [64; 3], 1.0, 606_953.085_582_5, map);
}
