use any3d::image::{Bilateral, Filter, Rgbd};
use any3d_suite::{assert_refused, cpu};

use super::Plain;

/// Wide enough for the CPU's runs, in more than one group; then narrower than the filters; then empty.
const SHAPES: [[usize; 3]; 4] = [[41, 7, 1], [27, 4, 3], [1, 2, 2], [0, 3, 1]];

fn correlated(image: &Plain, across: &[f64], down: &[f64]) -> Plain {
    let taps = |weights: &[f64]| Vec::from_iter((-(weights.len() as i32 / 2)..).zip(weights.to_vec()));
    Plain::new(image.shape, |x, y, channel| {
        let row =
            |y| taps(across).iter().map(|&(dx, weight)| weight * image.at(x + dx, y, channel)).sum::<f64>();
        taps(down).iter().map(|&(dy, weight)| weight * row(y + dy)).sum()
    })
}

fn bilateral(image: &Plain, filter: Bilateral, is_known: impl Fn(f64) -> bool) -> Plain {
    let reach = -(filter.radius as i32)..=filter.radius as i32;
    Plain::new(image.shape, |x, y, channel| {
        let (own, mut sum, mut total) = (image.at(x, y, channel), 0.0, 0.0);
        for (dx, dy) in reach.clone().flat_map(|dx| reach.clone().map(move |dy| (dx, dy))) {
            let other = image.at(x + dx, y + dy, channel);
            let distance = (f64::from(dx).hypot(dy.into()) / filter.sigma_space)
                .hypot((other - own) / filter.sigma_value);
            if is_known(other) {
                let weight = (-0.5 * distance * distance).exp();
                (sum, total) = (sum + weight * other, total + weight);
            }
        }
        if is_known(own) { sum / total } else { own }
    })
}

#[test]
fn separable_filters_match_their_sums() {
    let blur = |weights: &[f64]| Vec::from_iter(weights.iter().map(|one| one / weights.iter().sum::<f64>()));
    let (three, five) = (blur(&[1.0, 2.0, 1.0]), blur(&[1.0, 4.0, 6.0, 4.0, 1.0]));
    let seven = blur(&[2.0, 7.0, 14.0, 18.0, 14.0, 7.0, 2.0]);
    let filters: [(_, &[f64], &[f64]); 5] = [
        (Filter::Gaussian3, &three, &three),
        (Filter::Gaussian5, &five, &five),
        (Filter::Gaussian7, &seven, &seven),
        (Filter::SobelX, &[-1.0, 0.0, 1.0], &[1.0, 2.0, 1.0]),
        (Filter::SobelY, &[1.0, 2.0, 1.0], &[-1.0, 0.0, 1.0]),
    ];
    for image in SHAPES.map(Plain::random) {
        for (filter, across, down) in filters {
            correlated(&image, across, down)
                .is_given_by(1e-6, |device| image.upload(device).filtered(filter));
        }
        correlated(&image, &[0.5, 0.0, 0.0, -1.0, 0.25], &[1.0, 0.5, 0.0]).is_given_by(1e-6, |device| {
            image.upload(device).filtered_by(&[0.5, 0.0, 0.0, -1.0, 0.25], &[1.0, 0.5, 0.0])
        });
    }
}

#[test]
fn the_bilateral_filter_matches_its_sums_and_passes_over_holes() {
    let filter = Bilateral { radius: 2, sigma_value: 0.1, sigma_space: 1.5 };
    let spoil =
        |value| [f64::NAN, f64::INFINITY, 0.0, -1.0].get((value * 30.0) as usize).map_or(value, |&odd| odd);
    let images = SHAPES.map(|shape| Plain::random(shape).map(spoil));
    for image in &images {
        bilateral(image, filter, f64::is_finite)
            .is_given_by(1e-6, |device| image.upload(device).bilateral(filter));
    }
    bilateral(&images[0], filter, |depth| depth > 0.0 && depth.is_finite()).is_given_by(1e-6, |device| {
        Ok(Rgbd::new(images[0].upload(device), None)?.smoothed(filter)?.depth().clone())
    });
}

#[test]
fn pyramids_halve_with_or_without_a_blur() {
    let halved = |image: &Plain| {
        let [width, height, channels] = image.shape;
        Plain::new([width / 2, height / 2, channels], |x, y, channel| {
            (0..4).map(|corner| image.at(2 * x + corner % 2, 2 * y + corner / 2, channel) / 4.0).sum()
        })
    };
    let blurred = |image: &Plain| correlated(image, &[0.25, 0.5, 0.25], &[0.25, 0.5, 0.25]);
    let image = Plain::random([13, 10, 3]);
    halved(&halved(&image)).is_given_by(1e-6, |device| Ok(image.upload(device).pyramid(3, false)?.remove(2)));
    halved(&blurred(&halved(&blurred(&image))))
        .is_given_by(1e-6, |device| Ok(image.upload(device).pyramid(3, true)?.remove(2)));
    let bytes = image.map(|value| (value * 256.0).floor());
    (halved(&blurred(&bytes)).map(f64::round))
        .is_given_by(0.0, |device| bytes.upload_as(device, |value| value as u8).blurred_and_halved());
    let sizes =
        Vec::from_iter(image.upload(&cpu()).pyramid(6, true).unwrap().iter().map(|level| level.size()));
    assert_eq!(sizes, [[13, 10], [6, 5], [3, 2], [1, 1], [0, 0], [0, 0]]);
}

#[test]
fn bad_filters_are_refused() {
    let image = Plain::random([4, 4, 1]).upload(&cpu());
    assert_refused(image.filtered_by(&[0.5, 0.5], &[1.0]), "odd number");
    assert_refused(image.filtered_by(&[1.0], &[0.0; 131]), "up to 129");
    assert_refused(image.filtered_by(&[1.0], &[f32::NAN]), "down");
    let filter = Bilateral { radius: 1, sigma_value: 1.0, sigma_space: 1.0 };
    assert_refused(image.bilateral(Bilateral { radius: 65, ..filter }), "limit is 64");
    assert_refused(image.bilateral(Bilateral { sigma_value: 0.0, ..filter }), "sigma_value");
    assert_refused(image.bilateral(Bilateral { sigma_space: f64::NAN, ..filter }), "sigma_space");
    assert_refused(image.pyramid(usize::MAX, true), "levels");
}
