//! What each written format keeps, and what it says that it loses.

use any3d_formats::{ErrorKind, SplatCloud, SplatFormat, SplatKind};

use crate::splat_support::*;
use crate::support::assert_error;

fn losses(name: &str, cloud: &SplatCloud) -> String {
    SplatFormat::from_path(name).unwrap().losses(cloud).join("\n")
}

#[test]
fn ply_keeps_everything() {
    for degree in 0..=4 {
        let mut cloud = cloud(5000, degree);
        (cloud.kind, cloud.up) = (SplatKind::Unscented, Some([0.1, -1e-20, 3.0]));
        cloud.means[3][1] = f32::INFINITY;
        assert_eq!(round_trip("a.PLY", &cloud), cloud);
        assert_eq!(losses("a.ply", &cloud), "");
    }
}

#[test]
fn lossy_formats_stay_within_their_rounding() {
    // Means, axes, logarithmic scales, constant terms and further terms.
    let formats = [
        ("a.compressed.ply", 3, [2.5e-3, 5e-3, 2e-3, 3.6e-3, 0.0157]),
        ("a.splat", 0, [0.0, 0.02, 1e-6, 7e-3, 0.0]),
        ("a.spz", 3, [1.3e-4, 0.03, 0.0313, 0.0131, 0.0626]),
    ];
    for (name, most, [mean, axis, scale, constant, rest]) in formats {
        for degree in 0..=4 {
            let before = cloud(700, degree);
            let after = round_trip(name, &before);
            assert_eq!((after.len(), after.degree), (700, degree.min(most)));
            assert_eq!(losses(name, &before).is_empty(), degree <= most);
            let terms = after.harmonics.len() / 700;
            let mut is_seen = [false; 700];
            for (new, harmonics) in after.harmonics.chunks(terms).enumerate() {
                let old = (after.means[new][0] * 100.0).round() as usize;
                is_seen[old] = true;
                assert_near(&after.means[new], &before.means[old], mean);
                assert!(axis_error(after.quats[new], before.quats[old]) < axis, "{name}");
                assert_near(&after.log_scales[new], &before.log_scales[old], scale);
                assert_near(
                    &[opacity(after.opacity_logits[new])],
                    &[opacity(before.opacity_logits[old])],
                    2e-3,
                );
                let original = &before.harmonics[old * before.harmonics.len() / 700..][..terms];
                assert_near(&harmonics[0], &original[0], constant);
                assert_near(harmonics[1..].as_flattened(), original[1..].as_flattened(), rest);
            }
            assert_eq!(is_seen, [true; 700]);
        }
    }
}

#[test]
fn a_far_floater_does_not_blur_a_compressed_ply() {
    let mut before = cloud(20_000, 0);
    for (splat, mean) in before.means.iter_mut().enumerate() {
        *mean = [(splat * 7919 % 20_000) as f32, 0.0, 0.0];
    }
    before.means.push([1e12; 3]);
    before.means.swap_remove(0);
    let after = round_trip("a.compressed.ply", &before);
    let exact = after.means.iter().filter(|mean| (mean[0] - mean[0].round()).abs() < 0.07).count();
    assert!(exact > 20_000 - 256, "{exact}");
}

#[test]
fn surfels_are_thin_in_every_format() {
    let mut surfels = cloud(10, 0);
    surfels.kind = SplatKind::Surfels;
    surfels.log_scales.fill([-1.0, -2.0, f32::NAN]);
    for name in WRITTEN {
        let after = round_trip(name, &surfels);
        assert_near(&after.log_scales[9], &[-1.0, -2.0, -9.0], 1e-5);
        assert_eq!(after.kind == SplatKind::Surfels, name.ends_with("ply"));
        assert_eq!(losses(name, &surfels).contains("surfels"), !name.ends_with("ply"));
    }
    surfels.kind = SplatKind::Antialiased;
    assert_eq!(round_trip("a.spz", &surfels).kind, SplatKind::Antialiased);
}

#[test]
fn lossy_formats_leave_out_what_is_not_finite() {
    let mut before = cloud(8, 1);
    before.means[0][2] = f32::NAN;
    before.quats[1] = [0.0; 4];
    before.log_scales[2][0] = 1000.0;
    before.opacity_logits[3] = f32::NAN;
    before.harmonics[4 * 4 + 2][1] = f32::NEG_INFINITY;
    before.opacity_logits[5] = f32::INFINITY;
    before.log_scales[6][1] = f32::NEG_INFINITY;
    before.quats[7] = [1e30; 4];
    for name in &WRITTEN[1..] {
        let after = round_trip(name, &before);
        assert!(after.len() == 3 && (0..3).all(|splat| after.is_drawable(splat)), "{name}: {after:?}");
        assert!(after.opacity_logits.iter().all(|logit| logit.is_finite()));
        assert!(losses(name, &before).contains("5 of 8 splats are left out"));
    }
}

#[test]
fn spz_positions_never_wrap() {
    let mut far = cloud(2, 0);
    for coordinate in [2047.999, 2048.0, -2048.5, 500_000.0] {
        far.means[1][2] = coordinate;
        assert_near(&round_trip("a.spz", &far).means[1], &far.means[1], 1.0 / 32.0);
        assert_eq!(losses("a.spz", &far).contains("positions are rounded"), coordinate.abs() >= 2048.0);
    }
    far.means[1][2] = -524_288.0;
    assert_error(written("a.spz", &far), ErrorKind::Limit, "a.spz: a splat has a coordinate of 524288");
}

#[test]
fn clamped_values_are_told() {
    let mut bright = cloud(3, 1);
    (bright.harmonics[0][0], bright.harmonics[1][0]) = (9.0, 9.0);
    for name in &WRITTEN[1..] {
        assert!(losses(name, &bright).contains("1 of 3 splats have a colour or size that is clamped"));
    }
}

#[test]
fn an_empty_cloud_is_a_valid_file() {
    for name in WRITTEN {
        assert!(round_trip(name, &cloud(0, 2)).is_empty());
    }
}

#[test]
fn wrong_clouds_and_names_write_nothing() {
    let with = |change: fn(&mut SplatCloud)| {
        let mut cloud = cloud(2, 1);
        change(&mut cloud);
        assert_eq!(losses("a.spz", &cloud), "");
        written("a.spz", &cloud)
    };
    assert_error(
        with(|cloud| cloud.degree = 2),
        ErrorKind::Invalid,
        "`harmonics` has 8 items, but 2 splats need 18",
    );
    assert_error(with(|cloud| cloud.degree = u32::MAX), ErrorKind::Invalid, "the limit is 4");
    assert_error(with(|cloud| cloud.quats.clear()), ErrorKind::Invalid, "`quats`");
    assert_error(with(|cloud| cloud.up = Some([0.0; 3])), ErrorKind::Invalid, "`up`");
    assert_error(written("a.sog", &cloud(1, 0)), ErrorKind::Unsupported, "SOG is only read");
    assert_error(written("a.obj", &cloud(1, 0)), ErrorKind::UnknownFormat, ".spz");
}

#[test]
fn damaged_files_never_panic() {
    for name in WRITTEN {
        assert_damage_is_handled(name, &written(name, &cloud(3, 1)).unwrap());
    }
}
