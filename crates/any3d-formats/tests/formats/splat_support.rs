//! Clouds to write, and measures of what comes back.

use std::array::from_fn;
use std::fs;

use any3d_formats::{Result, SplatCloud, read_splats, write_splats};

pub const WRITTEN: [&str; 4] = ["a.ply", "a.compressed.ply", "a.splat", "a.spz"];
pub const Y0: f32 = 0.282_094_8;

/// Random splats within every format's range. Splat n has an x of n / 100, by which to find it again.
pub fn cloud(count: usize, degree: u32) -> SplatCloud {
    let mut state = 1u32;
    let mut signed = move || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 8) as f32 / (1 << 23) as f32 - 1.0
    };
    let mut cloud = SplatCloud::default();
    cloud.degree = degree;
    for splat in 0..count {
        cloud.means.push([splat as f32 / 100.0, signed(), signed()]);
        cloud.quats.push(from_fn(|_| 3.0 * signed()));
        cloud.log_scales.push(from_fn(|_| 2.0 * signed() - 4.0));
        cloud.opacity_logits.push(4.0 * signed());
        cloud.harmonics.extend((0..(degree + 1).pow(2)).map(|_| from_fn(|_| 0.9 * signed())));
    }
    cloud
}

pub fn written(name: &str, cloud: &SplatCloud) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    write_splats(&path, cloud).inspect_err(|_| assert_eq!(fs::read_dir(&folder).unwrap().count(), 0))?;
    Ok(fs::read(path).unwrap())
}

/// Reads a file with this content. Any error must name it, and any cloud must be valid.
pub fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<SplatCloud> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, bytes).unwrap();
    read_splats(&path)
        .inspect(|cloud| cloud.validate().unwrap())
        .inspect_err(|error| assert!(error.to_string().starts_with(path.to_str().unwrap())))
}

pub fn round_trip(name: &str, cloud: &SplatCloud) -> SplatCloud {
    read(name, written(name, cloud).unwrap()).unwrap()
}

pub fn opacity(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

pub fn distance(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap_or(0.0)
}

#[track_caller]
pub fn assert_near(found: &[f32], expected: &[f32], tolerance: f32) {
    assert!(distance(found, expected) <= tolerance, "{found:?} is not within {tolerance} of {expected:?}");
}

/// How far apart two rotations put a splat's axes, whose signs do not matter.
pub fn axis_error(a: [f32; 4], b: [f32; 4]) -> f32 {
    let axes = |quat: [f32; 4]| {
        let length = quat.iter().map(|part| part * part).sum::<f32>().sqrt();
        let [w, x, y, z] = quat.map(|part| part / length);
        [
            [1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + w * z), 2.0 * (x * z - w * y)],
            [2.0 * (x * y - w * z), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z + w * x)],
            [2.0 * (x * z + w * y), 2.0 * (y * z - w * x), 1.0 - 2.0 * (x * x + y * y)],
        ]
    };
    let pairs = axes(a).into_iter().zip(axes(b));
    pairs.map(|(a, b)| distance(&a, &b).min(distance(&a, &b.map(|part| -part)))).fold(0.0, f32::max)
}

/// Cuts a file at every length and changes each of its bytes. Nothing may panic, and no cut may pass.
pub fn assert_damage_is_handled(name: &str, bytes: &[u8]) {
    read(name, bytes).unwrap();
    for at in 0..bytes.len() {
        let is_whole_splats = name.ends_with(".splat") && at % 32 == 0;
        assert_eq!(read(name, &bytes[..at]).is_ok(), is_whole_splats, "{name} cut at {at}");
        for byte in [bytes[at] ^ 1, b'9', 0xff] {
            let mut changed = bytes.to_vec();
            changed[at] = byte;
            _ = read(name, changed);
        }
    }
}
