use any3d::image::{Color, DepthEncoding, Intrinsics, Rgbd};
use any3d_suite::{assert_refused, cpu};

use super::Plain;

fn row(values: &[f64]) -> Plain {
    Plain { shape: [values.len(), 1, 1], values: values.to_vec() }
}

#[test]
fn each_convention_gives_metres() {
    // NYU's raw 800 and 1000 are 351.3 / 292.5 and 351.3 / 92.5 metres, and 2047 is none.
    let cases = [
        (DepthEncoding::REDWOOD, [0, 1234, 3999, 4000], [0.0, 1.234, 3.999, 0.0]),
        (DepthEncoding::TUM, [0, 1234, 19_999, 20_000], [0.0, 0.2468, 3.9998, 0.0]),
        (DepthEncoding::SUN, [0, 1234 << 3, 6999 << 3, 7000 << 3], [0.0, 1.234, 6.999, 0.0]),
        (DepthEncoding::SUN.max_depth(20.0), [1, 2, 3, 8], [8.192, 16.384, 0.0, 0.001]),
        (DepthEncoding::NYU, [800, 1000, 1050, 2047].map(u16::swap_bytes), [1.201, 3.798, 0.0, 0.0]),
        (DepthEncoding::scaled(256.0), [0, 1, 512, 65_280], [0.0, 1.0 / 256.0, 2.0, 255.0]),
    ];
    for (encoding, stored, metres) in cases {
        let stored = row(&stored.map(f64::from));
        row(&metres)
            .is_given_by(1e-6, |device| stored.upload_as(device, |value| value as u16).to_depth(encoding));
    }
    let metres = row(&[1.2344, 65.535, 65.536, -1.0, f64::NAN, f64::INFINITY]);
    row(&[1234.0, 65535.0, 0.0, 0.0, 0.0, 0.0])
        .is_given_by(0.0, |device| metres.upload(device).to_depth_steps(1000.0));
}

#[test]
fn disparities_give_depths() {
    let left = Intrinsics { width: 6, height: 1, fx: 500.0, fy: 500.0, cx: 2.0, cy: 0.0 };
    let disparities = row(&[20.0, 7.5, 0.0, -1.0, f64::NAN, f64::INFINITY]);
    row(&[2.0, 4.0, 0.0, 0.0, 0.0, 0.0]).is_given_by(1e-6, |device| {
        disparities.upload(device).disparity_to_depth(&left, &Intrinsics { cx: 7.0, ..left }, 0.1)
    });
}

#[test]
fn halved_depths_keep_to_the_nearest_surface() {
    let rows = [[1.0, 1.0625, 3.0, 0.0, 0.0, f64::NAN, 9.0], [2.0, 2.0, f64::INFINITY, -1.0, 0.0, 0.0, 9.0]];
    let depths = Plain { shape: [7, 2, 1], values: rows.concat() };
    row(&[1.03125, 3.0, 0.0]).is_given_by(0.0, |device| {
        Ok(Rgbd::new(depths.upload(device), None)?.pyramid(2, 0.1)?[1].depth().clone())
    });
}

#[test]
fn bad_depths_are_refused() {
    let [grey, rgb, wide] =
        [[2, 2, 1], [2, 2, 3], [3, 2, 1]].map(|shape| Plain::random(shape).upload(&cpu()));
    assert_refused(rgb.to_depth(DepthEncoding::TUM), "depth");
    assert_refused(grey.to_depth(DepthEncoding::SUN), "16-bit");
    assert_refused(grey.to_depth(DepthEncoding::scaled(0.0)), "depth_scale");
    assert_refused(grey.to_depth(DepthEncoding::TUM.max_depth(f64::NAN)), "max_depth");
    assert_refused(
        grey.disparity_to_depth(&Intrinsics::PRIME_SENSE, &Intrinsics::PRIME_SENSE, 0.1),
        "640 x 480",
    );
    assert_refused(Rgbd::new(grey, Some(Color::Intensity(wide))), "3 x 2");
}
