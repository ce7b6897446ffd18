//! Plane segmentation on planes that are known.

use any3d::cloud::{PlaneSearch, PointCloud};
use any3d::runtime::Result;
use any3d_suite::vector::{dot, minus};
use any3d_suite::{assert_refused, cpu};

use super::scene::{FAR, Scene, everywhere, principal_axes};

fn segmented(
    cloud: Result<PointCloud>,
    distance: f64,
    iterations: usize,
    seed: u64,
) -> Result<Option<([f64; 4], Vec<u32>)>> {
    let mut search = PlaneSearch::new(distance);
    (search.iterations, search.seed) = (iterations, seed);
    cloud?
        .segment_plane(&search)?
        .map(|plane| Ok((plane.equation, plane.inliers.indices().download()?)))
        .transpose()
}

/// A rough slanted floor, with a smaller one over it and clutter under it. The first three of each five are on it.
fn floors(len: usize) -> (Scene, Vec<u32>) {
    let mut scene = Scene::hills(len);
    for (at, [_, _, z]) in scene.points.iter_mut().enumerate() {
        *z = [*z / 200.0, -*z / 200.0, 0.0, 0.3, *z - 0.3][at % 5];
    }
    scene.points[5][0] = f64::NAN;
    (scene.moved(), (0..len as u32).filter(|&at| at % 5 < 3 && at != 5).collect())
}

#[test]
fn the_largest_plane_is_fitted_to_its_inliers() {
    let (scene, on_floor) = floors(1100);
    let points = on_floor.iter().map(|&at| scene.points[at as usize]);
    let mean =
        [0, 1, 2].map(|axis| points.clone().map(|point| point[axis]).sum::<f64>() / on_floor.len() as f64);
    let normal = principal_axes(points.map(|point| (1.0, minus(point, mean))))[0].1;

    let near = everywhere(|device| segmented(scene.cloud(device), 0.01, 40, 0));
    let far = segmented(scene.far_cloud(&cpu()), 0.01, 300, 7).unwrap();
    for (found, origin) in [(near, [0.0; 3]), (far, FAR)] {
        let ([a, b, c, d], inliers) = found.unwrap();
        assert_eq!(inliers, on_floor);
        assert!(1.0 - dot([a, b, c], normal).abs() < 1e-12 && a > 0.0);
        assert!((dot([a, b, c], mean) + dot([a, b, c], origin) + d).abs() < 1e-6);
    }
}

#[test]
fn the_seed_decides_the_draws() {
    let scene = Scene::hills(200);
    let [first, again, other] = [1, 1, 2].map(|seed| segmented(scene.cloud(&cpu()), 0.01, 3, seed).unwrap());
    assert!(first == again && first != other);
}

#[test]
fn three_finite_points_need_one_draw() {
    let points = [[0.0, 0.0, 2.0], [f32::NAN; 3], [1.0, 0.0, 2.0], [f32::INFINITY; 3], [0.0, 1.0, 2.0]];
    for seed in 0..20 {
        let found = segmented(PointCloud::upload(&cpu(), &points), 0.1, 1, seed).unwrap();
        assert_eq!(found, Some(([0.0, 0.0, 1.0, -2.0], vec![0, 2, 4])));
    }
}

#[test]
fn lines_and_too_few_points_have_no_plane() {
    let line: Vec<_> = (0..90).map(|at| [0.1, 0.7, -0.3].map(|step| 5.0 + step * at as f32)).collect();
    for points in [&line[..], &line[..2], &[[1.0; 3]; 9], &[[f32::NAN; 3]; 9], &[]] {
        assert_eq!(everywhere(|device| segmented(PointCloud::upload(device, points), 0.01, 100, 0)), None);
    }
    for (distance, iterations, words) in
        [(0.0, 1, "distance"), (1.0, 0, "iterations"), (1.0, 1 << 25, "limit")]
    {
        assert_refused(segmented(PointCloud::upload(&cpu(), &line), distance, iterations, 0), words);
    }
}
