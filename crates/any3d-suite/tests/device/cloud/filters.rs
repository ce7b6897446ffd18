use any3d::cloud::{Aabb, Distance, Index, PointCloud, Selection};
use any3d_suite::devices;

use super::*;

fn indices(selection: any3d::runtime::Result<Selection>) -> Vec<u32> {
    selection.unwrap().indices().download().unwrap()
}

fn those<T>(items: &[T], is_kept: impl Fn(&T) -> bool) -> Vec<u32> {
    (0..items.len() as u32).filter(|&index| is_kept(&items[index as usize])).collect()
}

#[test]
fn the_radius_filter_counts_the_other_points() {
    let points = awkward(80);
    let wanted = those(&points, |&point| by_distance(&points, point, 0.25).len() > 4);
    assert!(wanted.len() > 240 && wanted.len() < 310);
    for device in devices() {
        assert_eq!(indices(Index::new(&upload(&device, &points)).unwrap().radius_inliers(4, 0.25)), wanted);
    }
}

#[test]
fn the_statistical_filter_drops_sparse_points_and_heaps_of_duplicates() {
    let points = [hills(280, 1), vec![[0.0, 0.0, 3.0]; 12], vec![[f32::NAN; 3]]].concat();
    for (distance, power) in [(Distance::Plain, 0.5), (Distance::Squared, 1.0)] {
        let mean_of = |&point| {
            by_distance(&points, point, 9.0)[..10].iter().map(|near| (near.1 as f64).powf(power)).sum::<f64>()
                / 10.0
        };
        let means: Vec<_> = points[..292].iter().map(mean_of).collect();
        let mean = means.iter().sum::<f64>() / 292.0;
        let deviation = (means[..280].iter().map(|value| (value - mean).powi(2)).sum::<f64>() / 291.0).sqrt();
        let wanted = those(&means, |&value| value > 0.0 && value < mean + deviation);
        assert!(wanted.len() > 200 && wanted.len() < 270);
        for device in devices() {
            let index = Index::new(&upload(&device, &points)).unwrap();
            assert_eq!(indices(index.statistical_inliers(10, 1.0, distance)), wanted, "{device}");
        }
    }
}

#[test]
fn mean_distances_take_any_number_of_neighbors() {
    let points = hills(70, 1);
    for (device, k) in devices().iter().flat_map(|device| [1, 32, 33].map(|k| (device, k))) {
        let means = Index::new(&upload(device, &points)).unwrap().mean_distances(k, Distance::Plain).unwrap();
        for (&point, got) in points.iter().zip(means.download().unwrap()) {
            let sum: f64 =
                by_distance(&points, point, 9.0)[..k].iter().map(|near| (near.1 as f64).sqrt()).sum();
            assert!((got as f64 - sum / k as f64).abs() < 1e-6, "{k} on {device}");
        }
    }
}

#[test]
fn filters_of_nothing_keep_nothing() {
    for device in devices() {
        for points in [&[][..], &[[f32::NAN; 3]; 2], &[[1.0; 3]]] {
            let index = Index::new(&upload(&device, points)).unwrap();
            assert!(index.radius_inliers(1, 1.0).unwrap().is_empty());
            assert!(index.statistical_inliers(20, 2.0, Distance::Plain).unwrap().is_empty());
        }
    }
}

#[test]
fn boxes_strides_and_finiteness_select() {
    let points = awkward(30);
    let slab =
        Aabb { min: [f64::NEG_INFINITY, 0.5, f64::NEG_INFINITY], max: [f64::INFINITY, 1.0, f64::INFINITY] };
    for device in devices() {
        let cloud = upload(&device, &points);
        assert_eq!(indices(cloud.inside(&slab)), those(&points, |point| (0.5..=1.0).contains(&point[1])));
        assert_eq!(indices(cloud.finite(true, true)), those(&points, is_finite));
        assert_eq!(indices(cloud.finite(true, false)), those(&points, |point| !point[0].is_nan()));
        assert_eq!(indices(cloud.every(50)), [0, 50, 100]);
        assert_eq!(
            indices(cloud.every(2).unwrap().inverted()),
            indices(cloud.every(1)).into_iter().skip(1).step_by(2).collect::<Vec<_>>()
        );
    }
}

#[test]
fn a_survey_cloud_is_cropped_to_the_millimetre() {
    let points: Vec<_> =
        (0..100).map(|at| [SURVEY[0] + 1e4 * (at % 2) as f64, SURVEY[1] + 1e-3 * at as f64, 0.0]).collect();
    let bounds = Aabb { min: points[10], max: points[19] };
    for device in devices() {
        let cloud = PointCloud::upload_f64(&device, &points).unwrap();
        assert_eq!(
            cloud.select(&cloud.inside(&bounds).unwrap()).unwrap().download().unwrap(),
            points[10..20]
        );
        assert_eq!(cloud.bounds().unwrap(), Some(Aabb { min: points[0], max: points[99] }));
    }
}
