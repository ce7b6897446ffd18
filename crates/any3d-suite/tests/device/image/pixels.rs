use any3d::image::{Image, Weights};
use any3d_suite::{assert_refused, cpu};

use super::Plain;

fn whole_numbers(shape: [usize; 3], end: f64) -> Plain {
    Plain::random(shape).map(|value| (value * end).floor())
}

#[test]
fn flips_and_transposes_move_whole_pixels() {
    for [width, height, channels] in [[7, 4, 1], [3, 5, 3], [0, 2, 4]] {
        let image = whole_numbers([width, height, channels], 256.0);
        Plain::new(image.shape, |x, y, channel| image.at(width as i32 - 1 - x, y, channel))
            .is_given_by(0.0, |device| image.upload_as(device, |value| value as u8).flipped_horizontally());
        Plain::new(image.shape, |x, y, channel| image.at(x, height as i32 - 1 - y, channel))
            .is_given_by(0.0, |device| image.upload_as(device, |value| value as u16).flipped_vertically());
        Plain::new([height, width, channels], |x, y, channel| image.at(y, x, channel))
            .is_given_by(0.0, |device| image.upload(device).transposed());
    }
}

#[test]
fn any_channels_give_rgb_and_brightness() {
    for channels in 1..=4 {
        let image = whole_numbers([5, 3, channels], 65536.0);
        let words = |device: &_| image.upload_as(device, |value| value as u16);
        let rgb =
            Plain::new([5, 3, 3], |x, y, channel| image.at(x, y, if channels < 3 { 0 } else { channel }));
        rgb.is_given_by(0.0, |device| words(device).to_rgb());
        for (weights, shares) in [(Weights::Luma, [0.299, 0.587, 0.114]), (Weights::Equal, [1.0 / 3.0; 3])] {
            Plain::new([5, 3, 1], |x, y, _| (0..3).map(|at| shares[at] * rgb.at(x, y, at) / 65535.0).sum())
                .is_given_by(2e-7, |device| words(device).to_intensity(weights));
        }
    }
}

#[test]
fn conversions_round_and_saturate() {
    let row = |values: &[f64]| Plain { shape: [values.len(), 1, 1], values: values.to_vec() };
    let image = row(&[-3.0, 0.2, 0.25, 127.0, 200.0, 4e4, f64::INFINITY, f64::NAN]);
    row(&[0.0, 1.0, 2.0, 255.0, 255.0, 255.0, 255.0, 0.0])
        .is_given_by(0.0, |device| image.upload(device).converted::<u8>(2.0, 1.0));
    row(&[0.0, 1.0, 2.0, 255.0, 401.0, 65535.0, 65535.0, 0.0])
        .is_given_by(0.0, |device| image.upload(device).converted::<u16>(2.0, 1.0));
    image
        .map(|value| 0.5 - value)
        .is_given_by(1e-7, |device| image.upload(device).converted::<f32>(-1.0, 0.5));
    image
        .map(|value| value.clamp(0.25, 150.0))
        .is_given_by(0.0, |device| image.upload(device).clamped(0.25, 150.0));
}

#[test]
fn bad_images_are_refused() {
    assert_refused(Image::upload(&cpu(), &[0_u8; 5], 2, 2, 1), "has 5 samples");
    assert_refused(Image::upload(&cpu(), &[0_u8; 5], 1, 1, 5), "channels");
    assert_refused(Image::upload(&cpu(), &[0_u8; 5], usize::MAX, 2, 1), "2^28");
    let image = Plain::random([2, 2, 1]).upload(&cpu());
    assert_refused(image.converted::<u8>(1e300, 0.0), "scale");
    assert_refused(image.clamped(1.0, f64::NAN), "min and max");
}
