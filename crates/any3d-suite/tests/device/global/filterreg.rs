//! FilterReg, against a sum over all pairs and on injected motions.

use any3d::cloud::{PointCloud, Transform};
use any3d::register::{FilterReg, Status};
use any3d_device::Random;
use any3d_suite::cpu;
use any3d_suite::vector::distance;

use super::scene::{FAR, assert_near, everywhere, motion, moved, potato, single};

fn truth() -> Transform {
    motion(10.0, [1.0, 2.0, -1.0], [0.08, -0.05, 0.04])
}

#[test]
fn every_device_recovers_a_motion() {
    let (mut source, truth) = (potato(150, 3), motion(2.0, [1.0, 2.0, -1.0], [0.02, -0.01, 0.01]));
    let mut target = moved(&source, truth);
    (source[0], target[0]) = ([f64::NAN; 3], [f64::INFINITY; 3]);
    let found = everywhere(|device| {
        let filterreg = FilterReg::default().sigma(0.05).max_iterations(6);
        filterreg.align(&single(device, &source), &single(device, &target)).unwrap().registration
    });
    assert_near(&found, truth, [0.0; 3], 1e-4, 0.01);
    assert_eq!(found.fitness, 149.0 / 150.0);
}

#[test]
fn the_filter_agrees_with_a_sum_over_all_pairs() {
    let (source, target, device) = (moved(&potato(300, 4), truth()), potato(20_000, 5), cpu());
    // At the least sigma hardly a node is one mass. At the others, the masses widen the Gaussian by 1 or 2%.
    for (sigma, tolerance) in [(0.01, 1e-3), (0.1, 0.04), (0.4, 0.04)] {
        let mut wanted = 0.0;
        for &point in &source {
            let (mut density, mut sum) = (0.0, [0.0; 3]);
            for &other in target.iter().filter(|&&other| distance(point, other) < 3.0 * sigma) {
                let weight = (-0.5 * (distance(point, other) / sigma).powi(2)).exp();
                density += weight;
                (0..3).for_each(|axis| sum[axis] += weight * (point[axis] - other[axis]));
            }
            wanted += (distance(sum, [0.0; 3]) / (density + 0.2)).powi(2);
        }
        let filterreg = FilterReg::default().sigma(sigma).max_iterations(0);
        let got = filterreg.align(&single(&device, &source), &single(&device, &target)).unwrap().residual;
        assert!((got / wanted - 1.0).abs() < tolerance, "{got} and not {wanted} at {sigma}");
    }
}

#[test]
fn another_sampling_with_outliers_aligns_also_far_away() {
    let (mut source, target, device) = (potato(3000, 6), moved(&potato(6000, 7), truth()), cpu());
    source.extend((0..600).map(|at| Random::new(8).at(at).normals().to_array().map(f64::from)));
    for far in [[0.0; 3], FAR].map(Transform::shift) {
        let [source, target] =
            [&source, &target].map(|points| PointCloud::upload_f64(&device, &moved(points, far)));
        let filterreg = FilterReg::default().sigma(0.15).min_sigma(0.04).max_iterations(100);
        let found = filterreg.align(&source.unwrap(), &target.unwrap()).unwrap();
        assert_near(
            &found.registration,
            far * truth() * far.inverse().unwrap(),
            far.translation(),
            0.01,
            0.5,
        );
        assert!((found.sigma - 0.04).abs() < 1e-6, "{found:?}");
    }
}

#[test]
fn clouds_out_of_reach_or_on_a_line_are_reported() {
    let (device, points) = (cpu(), potato(100, 9));
    let line: Vec<_> = (0..50).map(|at| [at as f64 / 10.0, 0.0, 0.0]).collect();
    let status = |source: &[[f64; 3]], target: &[[f64; 3]]| {
        FilterReg::default()
            .align(&single(&device, source), &single(&device, target))
            .unwrap()
            .registration
            .status
    };
    assert_eq!(status(&points, &moved(&points, Transform::shift([9.0; 3]))), Status::NoCorrespondences);
    assert_eq!([status(&points, &[]), status(&[], &points)], [Status::NoCorrespondences; 2]);
    assert_eq!(status(&line, &line), Status::Degenerate);
    assert_eq!(status(&points, &points), Status::Converged);
    let cloud = single(&device, &points);
    assert!(
        FilterReg::default().sigma(0.0).align(&cloud, &cloud).unwrap_err().to_string().starts_with("`sigma`")
    );
}
