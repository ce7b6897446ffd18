//! `register`, with no options, on scans and on shapes in any unit.

use std::fs;

use any3d::cloud::{PointCloud, Transform};
use any3d::geometry::read_cloud;
use any3d::register::{RegisterOptions, Registration, Status, register};
use any3d_device::Random;
use any3d_suite::{cpu, data};

use super::scene::{FAR, assert_near, everywhere, motion, moved, potato, single};

fn align(source: &[[f64; 3]], target: &[[f64; 3]], options: RegisterOptions) -> Registration {
    register(&single(&cpu(), source), &single(&cpu(), target), &options).unwrap()
}

fn scaled(factor: f64) -> Transform {
    Transform::from_parts(Transform::IDENTITY.linear().map(|row| row.map(|entry| entry * factor)), [0.0; 3])
        .unwrap()
}

/// Random points of a landscape, on a square of side 100 from this x.
fn terrain(count: u32, west: f64, relief: f64) -> Vec<[f64; 3]> {
    let point = |at| {
        let [x, y] = [0, 1].map(|axis| 100.0 * Random::new(west as u64).at(at).at(axis).uniform() as f64);
        let waves = (0..20).map(|wave| Random::new(5).at(wave).normals().to_array().map(f64::from));
        [
            x + west,
            y,
            relief
                * waves
                    .map(|[a, b, phase]| (0.15 * (a * (x + west) + b * y) + 5.0 * phase).sin())
                    .sum::<f64>(),
        ]
    };
    (0..count).map(point).collect()
}

#[test]
fn every_device_recovers_a_motion() {
    let (source, truth) = (potato(60, 1), motion(100.0, [1.0, 1.0, 0.0], [5.0, 0.0, 1.0]));
    let (target, options) = (moved(&source, truth), RegisterOptions::default().max_iterations(1));
    let found =
        everywhere(|device| register(&single(device, &source), &single(device, &target), &options).unwrap());
    assert_near(&found, truth, [0.0; 3], 1e-4, 0.01);
    assert_eq!(found.fitness, 1.0);
}

#[test]
fn the_lidar_pair_aligns_from_any_start_and_far_away() {
    let Some(folder) = data("cloud/lidar_pair") else { return };
    let [source, target] =
        ["source.ply", "target.ply"].map(|name| read_cloud(&cpu(), folder.join(name)).unwrap());
    let text = fs::read_to_string(folder.join("T_target_source.txt")).unwrap();
    let numbers: Vec<f64> = text.split_whitespace().map(|word| word.parse().unwrap()).collect();
    let truth = Transform::from_matrix(bytemuck::cast_slice(&numbers).try_into().unwrap()).unwrap();
    let check = |source: &PointCloud, start: Transform, target: &PointCloud, end: Transform, seed| {
        let (source, target) = (source.transformed(&start).unwrap(), target.transformed(&end).unwrap());
        let found = register(&source, &target, &RegisterOptions::default().seed(seed)).unwrap();
        assert_near(&found, end * truth * start.inverse().unwrap(), start.translation(), 0.05, 0.5);
        assert_eq!(found.status, Status::Converged);
    };
    let (still, quarter) = (Transform::IDENTITY, motion(90.0, [0.0, 0.0, 1.0], [0.0; 3]));
    let (tumbled, far) = (motion(170.0, [1.0, 0.3, 0.2], [40.0, -25.0, 9.0]), Transform::shift(FAR));
    for (seed, start) in [still, quarter, tumbled].into_iter().enumerate() {
        check(&source, start, &target, still, seed as u64);
    }
    check(&source.to_f64().unwrap(), far * quarter, &target.to_f64().unwrap(), far, 0);
    check(&source, quarter, &target.to_f64().unwrap(), far, 0);
}

#[test]
fn two_sparse_views_of_the_bunny_align() {
    let Some(folder) = data("formats/pcl") else { return };
    let [source, target] =
        ["bun0.pcd", "bun4.pcd"].map(|name| read_cloud(&cpu(), folder.join(name)).unwrap());
    // Where Open3D's point-to-plane ICP ends, from the identity.
    let wanted = motion(-33.88, [-0.029, 1.0, 0.005], [0.0371, -0.0001, 0.0380]);
    for seed in 0..6 {
        let start = motion(60.0 * seed as f64, [1.0, seed as f64, -2.0], [0.0; 3]);
        let options = RegisterOptions::default().seed(seed);
        let found = register(&source.transformed(&start).unwrap(), &target, &options).unwrap();
        assert_near(&found, wanted * start.inverse().unwrap(), start.apply([-0.03, 0.1, 0.03]), 0.002, 1.5);
    }
}

#[test]
fn parts_align_in_any_unit_among_strays_and_void_returns() {
    let part = |seed, keep: fn(&[f64; 3]) -> bool| {
        let mut points: Vec<_> = potato(4000, seed).into_iter().filter(keep).collect();
        points.extend(
            (0..200).map(|at| (Random::new(seed + 9).at(at).normals() * 2.0).to_array().map(f64::from)),
        );
        points.extend([[f64::NAN; 3], [1e25; 3]]);
        points
    };
    let (source, target) = (part(1, |point| point[0] > -0.3), part(2, |point| point[0] < 0.5));
    for unit in [1e-3, 1e3] {
        let truth = motion(120.0, [0.2, -1.0, 0.4], [2.0 * unit, 0.0, -unit]);
        let [mut source, mut target] = [moved(&source, scaled(unit)), moved(&target, truth * scaled(unit))];
        source.extend([[0.0; 3]; 5000]);
        target.extend([[0.0; 3]; 5000]);
        let found = align(&source, &target, RegisterOptions::default());
        assert_near(&found, truth, [0.0; 3], 0.005 * unit, 0.3);
        assert_eq!(found.status, Status::Converged);
    }
}

#[test]
fn tiles_of_terrain_align_where_they_overlap_and_nowhere_else() {
    let (truth, target) = (motion(150.0, [1.0, 0.0, 0.3], [0.0; 3]), terrain(4000, 45.0, 0.7));
    let found = align(&terrain(4000, 0.0, 0.7), &moved(&target, truth), RegisterOptions::default());
    assert_near(&found, truth, [70.0, 50.0, 0.0], 0.05, 0.1);
    let unrelated = align(&moved(&potato(9000, 1), scaled(30.0)), &target, RegisterOptions::default());
    assert_eq!(unrelated.status, Status::PoorFit, "{unrelated:?}");
}

#[test]
fn the_given_pose_wins_among_equals() {
    // An ellipsoid fits itself in four ways.
    let ellipsoid = |seed| -> Vec<_> {
        let directions = (0..1500).map(|at| Random::new(seed).at(at).normals().normalized().to_array());
        directions.map(|[x, y, z]| [3.0 * x, 2.0 * y, z].map(f64::from)).collect()
    };
    for wanted in [Transform::IDENTITY, motion(180.0, [0.0, 1.0, 0.0], [0.0; 3])] {
        let options = RegisterOptions::default().initial(motion(8.0, [1.0; 3], [0.1; 3]) * wanted);
        assert_near(&align(&ellipsoid(1), &ellipsoid(2), options), wanted, [0.0; 3], 0.02, 1.0);
    }
}

#[test]
fn problems_without_an_answer_are_reported() {
    let (points, options) = (potato(300, 1), RegisterOptions::default());
    assert_eq!(align(&terrain(500, 0.0, 0.0), &terrain(500, 1.0, 0.0), options).status, Status::Degenerate);
    let line: Vec<_> = (0..50).map(|at| [at as f64, 0.0, 0.0]).collect();
    assert_eq!(align(&line, &line, options).status, Status::Degenerate);
    for nothing in [vec![], vec![[f64::NAN; 3]; 5], vec![[1.0; 3]; 50]] {
        assert_eq!(align(&nothing, &points, options).status, Status::NoCorrespondences);
        assert_eq!(align(&points, &nothing, options).status, Status::NoCorrespondences);
    }
    let away = moved(&points, Transform::shift([100.0; 3]));
    assert_eq!(align(&points, &away, options.global(false)).status, Status::NoCorrespondences);
}

#[test]
fn a_given_change_of_unit_stays() {
    let (source, truth) = (potato(500, 1), motion(130.0, [0.0, 1.0, 1.0], [9.0, 0.0, 0.0]) * scaled(25.4));
    let found = align(&source, &moved(&source, truth), RegisterOptions::default().initial(scaled(25.4)));
    assert_near(&found, truth, [0.0; 3], 0.01, 0.1);
}
