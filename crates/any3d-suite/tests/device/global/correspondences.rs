//! Fast global registration and RANSAC, on correspondences of which a known share is wrong.

use any3d::cloud::{Index, Neighborhood, PointCloud, Transform};
use any3d::register::{FastGlobal, Ransac, Registration, Status, fpfh};
use any3d::runtime::{Buffer, Device, Result};
use any3d_device::Random;
use any3d_suite::cpu;

use super::scene::{FAR, assert_near, everywhere, motion, moved, potato, single};

/// A source, a target and their pairs.
type Problem = (Vec<[f64; 3]>, Vec<[f64; 3]>, Vec<[u32; 2]>);

type Align = fn(&PointCloud, &PointCloud, &Buffer<[u32; 2]>) -> Result<Registration>;

const FAST: Align = |source, target, pairs| FastGlobal::default().align(source, target, pairs);
const RANSAC: Align = |source, target, pairs| Ransac::new(0.03).align(source, target, pairs);

fn truth() -> Transform {
    motion(140.0, [1.0, -2.0, 0.5], [3.0, -1.0, 2.0])
}

/// The target is the moved source in reverse, and every `stride`-th pair is right.
fn problem(count: usize, stride: u32, noise: f32) -> Problem {
    let (source, random, last) = (potato(count, 1), Random::new(2), count as u32 - 1);
    let mut target = moved(&source, truth());
    target.reverse();
    for (at, point) in target.iter_mut().enumerate() {
        *point = Transform::shift((random.at(at as u32).normals() * noise).to_array().map(f64::from))
            .apply(*point);
    }
    let other = |at: u32| {
        if at.is_multiple_of(stride) { last - at } else { random.at(at).below(count as u64) as u32 }
    };
    (source, target, (0..=last).map(|at| [at, other(at)]).collect())
}

fn solve(
    device: &Device,
    (source, target, pairs): &Problem,
    align: impl Fn(&PointCloud, &PointCloud, &Buffer<[u32; 2]>) -> Result<Registration>,
) -> Registration {
    align(&single(device, source), &single(device, target), &device.upload(pairs).unwrap()).unwrap()
}

#[test]
fn every_device_recovers_a_motion_among_wrong_pairs() {
    let mut problem = problem(90, 2, 0.0);
    problem.0[4] = [f64::NAN; 3];
    let fast = FastGlobal::default().iterations(10).division_factor(30.0).max_tuples(60);
    let by_fast = everywhere(|device| solve(device, &problem, |a, b, pairs| fast.align(a, b, pairs)));
    let by_ransac = everywhere(|device| solve(device, &problem, RANSAC));
    assert_near(&by_fast, truth(), [0.0; 3], 2e-3, 0.1);
    assert_near(&by_ransac, truth(), [0.0; 3], 1e-5, 1e-3);
    for found in [by_fast, by_ransac] {
        assert_eq!((found.status, found.fitness), (Status::Converged, 89.0 / 90.0));
        assert_eq!(found.correspondences.download().unwrap()[3..6], [86, -1, 84]);
    }
}

#[test]
fn one_right_pair_in_ten_is_enough_with_any_seed() {
    let problem = problem(3000, 10, 0.005);
    for seed in 0..5 {
        let fast = solve(&cpu(), &problem, |a, b, pairs| FastGlobal::default().seed(seed).align(a, b, pairs));
        assert_near(&fast, truth(), [0.0; 3], 0.01, 0.5);
        // Three noisy pairs alone are about half a degree off, so this needs the refit.
        let ransac = solve(&cpu(), &problem, |a, b, pairs| Ransac::new(0.03).seed(seed).align(a, b, pairs));
        assert_near(&ransac, truth(), [0.0; 3], 0.0015, 0.08);
    }
}

#[test]
fn the_graduated_loss_sheds_outliers_without_the_tuple_test() {
    let (problem, fast) = (problem(1000, 3, 0.0), FastGlobal::default().tuple_test(false));
    let error = |fast: FastGlobal| {
        let found = solve(&cpu(), &problem, |a, b, pairs| fast.align(a, b, pairs));
        super::scene::gap(found.transform, truth(), [0.0; 3]).1
    };
    assert!(error(fast) < 0.1 && error(fast.division_factor(1.0)) > 1.0, "{}", error(fast));
}

#[test]
fn ransac_stops_at_its_confidence() {
    let problem = problem(2000, 10, 0.0);
    let end = |ransac: Ransac| {
        let found = solve(&cpu(), &problem, |a, b, pairs| ransac.align(a, b, pairs));
        (found.iterations, found.status)
    };
    // ln(0.001) / ln(1 - 0.1³) is 6,904, and batches grow fourfold.
    let (trials, status) = end(Ransac::new(0.01));
    assert!((6_800..4 * 6_904).contains(&trials) && status == Status::Converged, "{trials}");
    assert_eq!(end(Ransac::new(0.01).max_iterations(5000)), (5000, Status::IterationLimit));
    assert_eq!(end(Ransac::new(0.01).confidence(1.0)), (100_000, Status::IterationLimit));
}

#[test]
fn survey_coordinates_lose_nothing() {
    let ((source, target, pairs), far, device) = (problem(500, 2, 0.0), Transform::shift(FAR), cpu());
    let [source, target] =
        [source, target].map(|points| PointCloud::upload_f64(&device, &moved(&points, far)).unwrap());
    for align in [FAST, RANSAC] {
        let found = align(&source, &target, &device.upload(&pairs).unwrap()).unwrap();
        assert_near(&found, far * truth() * far.inverse().unwrap(), FAR, 1e-3, 0.05);
    }
}

#[test]
fn pairs_that_hold_no_pose_are_reported() {
    let (source, target, _) = problem(50, 1, 0.0);
    let line: Vec<_> = (0..50).map(|at| [at as f64 / 10.0, 0.0, 0.0]).collect();
    let in_order: Vec<_> = (0..50).map(|at| [at, at]).collect();
    for align in [FAST, RANSAC] {
        for pairs in [vec![], vec![[0, 49], [1, 48]], vec![[7, 42]; 20]] {
            let found = solve(&cpu(), &(source.clone(), target.clone(), pairs), align);
            assert_eq!((found.status, found.fitness), (Status::NoCorrespondences, 0.0));
        }
        assert_eq!(solve(&cpu(), &Default::default(), align).status, Status::NoCorrespondences);
    }
    let problem = (line.clone(), moved(&line, truth()), in_order);
    assert_eq!(solve(&cpu(), &problem, FAST).status, Status::Degenerate);
    assert_eq!(solve(&cpu(), &problem, RANSAC).status, Status::NoCorrespondences);
}

#[test]
fn bad_arguments_are_named() {
    let (cloud, pairs) = (single(&cpu(), &potato(10, 0)), [[0, 0], [1, 10]]);
    let (good, bad) = (cloud.device().upload(&pairs[..1]).unwrap(), cloud.device().upload(&pairs).unwrap());
    let fast = |fast: FastGlobal| fast.align(&cloud, &cloud, &good);
    let ransac = |ransac: Ransac| ransac.align(&cloud, &cloud, &good);
    for (result, start) in [
        (FAST(&cloud, &cloud, &bad), "`correspondences` holds 10, but there are 10 points in the target"),
        (fast(FastGlobal::default().division_factor(0.5)), "`division_factor`"),
        (fast(FastGlobal::default().tuple_scale(1.0)), "`tuple_scale`"),
        (fast(FastGlobal::default().max_distance(f64::NAN)), "`max_distance`"),
        (ransac(Ransac::new(0.0)), "`max_distance`"),
        (ransac(Ransac::new(1.0).confidence(2.0)), "`confidence`"),
        (ransac(Ransac::new(1.0).edge_similarity(-1.0)), "`edge_similarity`"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.starts_with(start), "{message}");
    }
}

#[test]
fn features_give_the_correspondences() {
    let (device, near) = (cpu(), Neighborhood::hybrid(0.4, 100));
    let describe = |points: &[[f64; 3]], inside: [f64; 3]| {
        let cloud = single(&device, points).with_estimated_normals(Neighborhood::nearest(20)).unwrap();
        let cloud = cloud.with_normals_toward(inside).unwrap().voxel_down_sample(0.08).unwrap();
        (fpfh(&Index::new(&cloud).unwrap(), near).unwrap(), cloud)
    };
    let (of_source, source) = describe(&potato(8000, 1), [0.0; 3]);
    let (of_target, target) = describe(&moved(&potato(8000, 2), truth()), truth().translation());
    let fast = FastGlobal::default().align_features(&source, &target, &of_source, &of_target);
    assert_near(&fast.unwrap(), truth(), [0.0; 3], 0.03, 2.0);
    for ransac in [Ransac::new(0.1), Ransac::new(0.1).mutual(true)] {
        let found = ransac.align_features(&source, &target, &of_source, &of_target).unwrap();
        assert_near(&found, truth(), [0.0; 3], 0.03, 2.0);
    }
    let swapped = Ransac::new(0.1).align_features(&source, &target, &of_target, &of_source);
    assert!(swapped.unwrap_err().to_string().starts_with("`source_features` has"));
}
