use any3d::Device;
use any3d::cloud::{Neighborhood, PointCloud, Transform};
use any3d::register::{Icp, Loss, Method, Scale, Status, evaluate, kabsch};
use any3d_suite::{assert_refused, cpu, devices};

use super::{apart, assert_near, pose};
use crate::cloud::{Point, SURVEY, by_distance, cube, far_away, hills, upload};

const METHODS: [Method; 5] =
    [Method::PointToPoint, Method::PointToPlane, Method::Symmetric, Method::GENERALIZED, Method::COLORED];

/// Painted with smooth stripes.
fn painted(device: &Device, points: &[Point]) -> PointCloud {
    let colors: Vec<_> =
        points.iter().map(|[x, y, _]| [0.5 + 0.2 * ((3.0 * x).sin() + (4.0 * y).cos()); 3]).collect();
    upload(device, points).with_colors(Some(device.upload(&colors).unwrap().into())).unwrap()
}

#[test]
fn every_method_recovers_a_pose_with_the_same_bits_everywhere() {
    let (points, wanted) = (hills(270, 1), pose(2.0, [0.03, -0.02, 0.01]));
    let mut on_cpu = Vec::new();
    for device in devices() {
        let target = painted(&device, &points).with_estimated_normals(Neighborhood::nearest(8)).unwrap();
        let source = target.transformed(&wanted.inverse().unwrap()).unwrap();
        for (at, method) in METHODS.into_iter().enumerate() {
            let got = Icp::new(0.3).method(method).align(&source, &target).unwrap();
            assert_near(&got.transform, &wanted, 1e-5, 1e-3);
            assert!(
                got.fitness == 1.0 && got.inlier_rmse < 1e-5 && got.status == Status::Converged,
                "{got:?}"
            );
            assert!(got.correspondences.download().unwrap().into_iter().eq(0..270));
            on_cpu.push((got.transform, got.iterations));
            assert_eq!((got.transform, got.iterations), on_cpu[at], "{method:?} on {device}");
        }
    }
}

#[test]
fn surface_methods_align_two_samplings_that_have_no_normals() {
    let wanted = pose(3.0, [0.05, 0.04, -0.03]);
    let source = painted(&cpu(), &hills(9000, 1)).transformed(&wanted.inverse().unwrap()).unwrap();
    for method in &METHODS[1..] {
        let got = Icp::new(0.2).method(*method).align(&source, &painted(&cpu(), &hills(9000, 2))).unwrap();
        assert_near(&got.transform, &wanted, 1e-3, 0.03);
    }
}

#[test]
fn a_pose_is_scored_by_its_exact_pairs() {
    let (source, target, at) = (hills(300, 1), hills(200, 2), Transform::shift([0.25, 0.0, 0.0]));
    let nearest = |&[x, y, z]: &Point| by_distance(&target, [x + 0.25, y, z], 0.1).first().copied();
    let pairs: Vec<_> = source.iter().map(nearest).collect();
    let (count, squares) =
        pairs.iter().flatten().fold((0.0, 0.0), |sums, pair| (sums.0 + 1.0, sums.1 + pair.1 as f64));
    for device in devices() {
        let got = evaluate(&upload(&device, &source), &upload(&device, &target), 0.1, at).unwrap();
        assert!(
            got.correspondences
                .download()
                .unwrap()
                .into_iter()
                .eq(pairs.iter().map(|pair| pair.map_or(-1, |pair| pair.0 as i32)))
        );
        assert_eq!((got.transform, got.iterations, got.fitness), (at, 0, count / 300.0));
        assert!((got.inlier_rmse - (squares / count).sqrt()).abs() < 1e-6);
    }
}

#[test]
fn later_rounds_keep_their_pairs_exact() {
    let (source, target) = (upload(&cpu(), &hills(5000, 1)), upload(&cpu(), &hills(5000, 2)));
    for steps in [1, 2, 5, 12, 30] {
        let icp =
            Icp::new(0.04).initial(pose(2.0, [0.05, 0.0, 0.0])).max_iterations(steps).tolerances(0.0, 0.0);
        let got = icp.align(&source, &target).unwrap();
        let anew = evaluate(&source, &target, 0.04, got.transform).unwrap();
        let [kept, found] = [&got, &anew].map(|result| result.correspondences.download().unwrap());
        // The pose's last bit may tip a tie.
        assert!(kept.iter().zip(&found).filter(|(a, b)| a != b).count() <= 1);
        assert_eq!((got.iterations, got.status), (steps, Status::IterationLimit));
    }
}

#[test]
fn robust_losses_pass_over_outliers() {
    let mut points = hills(3000, 1);
    let (target, wanted) = (upload(&cpu(), &points), pose(1.0, [0.01, 0.01, 0.0]));
    let target = target.with_estimated_normals(Neighborhood::nearest(20)).unwrap();
    points.iter_mut().step_by(4).for_each(|point| point[2] += 0.15);
    let source = target.clone().with_points_of(&upload(&cpu(), &points)).unwrap();
    let source = source.transformed(&wanted.inverse().unwrap()).unwrap();
    for method in &METHODS[..4] {
        let off = |loss| {
            let icp = Icp::new(0.3).method(*method).loss(loss).max_iterations(100);
            apart(&icp.align(&source, &target).unwrap().transform, &wanted, [0.0; 3]).0
        };
        let plain = off(Loss::L2);
        for loss in
            [Loss::L1, Loss::Huber(0.002), Loss::Cauchy(0.01), Loss::GemanMcClure(0.03), Loss::Tukey(0.05)]
        {
            assert!(
                off(loss) < plain / 8.0,
                "{method:?} with {loss:?} is {} off, and {plain} without",
                off(loss)
            );
        }
    }
}

#[test]
fn coarse_scales_widen_the_reach() {
    let (target, wanted) = (upload(&cpu(), &hills(20_000, 1)), pose(12.0, [0.2, -0.2, 0.3]));
    let source = target.transformed(&wanted.inverse().unwrap()).unwrap();
    let scales = [(Some(0.2), 0.8), (Some(0.05), 0.15), (None, 0.02)]
        .map(|(voxel_size, max_distance)| Scale { voxel_size, max_distance, max_iterations: 20 });
    let icp = Icp::new(0.02).method(Method::PointToPlane);
    assert_near(&icp.align_at_scales(&source, &target, &scales).unwrap().transform, &wanted, 1e-5, 1e-3);
    assert!(evaluate(&source, &target, 0.02, Transform::IDENTITY).unwrap().fitness < 0.1);
}

#[test]
fn survey_coordinates_give_the_same_pose() {
    let (source, target) = (hills(4000, 1), hills(4000, 2));
    let (start, there) = (pose(2.0, [0.03, 0.02, 0.0]), Transform::shift(SURVEY));
    let back = there.inverse().unwrap();
    for method in &METHODS[..4] {
        let icp = Icp::new(0.2).method(*method);
        let here = icp.initial(start).align(&upload(&cpu(), &source), &upload(&cpu(), &target)).unwrap();
        let [source, target] =
            [&source, &target].map(|points| PointCloud::upload_f64(&cpu(), &far_away(points)).unwrap());
        let got = icp.initial(there * start * back).align(&source, &target).unwrap();
        assert_near(&(back * got.transform * there), &here.transform, 2e-5, 2e-3);
    }
}

#[test]
fn kabsch_finds_any_turn_and_no_mirror() {
    let mut points = cube(40, 1);
    points[3] = [f32::NAN; 3];
    for device in devices() {
        let source = upload(&device, &points);
        for wanted in [pose(100.0, [50.0, 2.0, 3.0]), pose(180.0, [0.0; 3])] {
            let got = kabsch(&source, &source.transformed(&wanted).unwrap()).unwrap();
            assert_near(&got.transform, &wanted, 1e-5, 1e-3);
            assert_eq!((got.status, got.fitness), (Status::Converged, 39.0 / 40.0));
        }
    }
    let (source, mirror) = (upload(&cpu(), &points), [[-1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
    let mirrored = source.transformed(&Transform::from_parts(mirror, [0.0; 3]).unwrap()).unwrap();
    assert!((kabsch(&source, &mirrored).unwrap().transform.determinant() - 1.0).abs() < 1e-12);
}

#[test]
fn wrong_arguments_are_named() {
    let cloud = upload(&cpu(), &cube(9, 1));
    assert_refused(Icp::new(0.0).align(&cloud, &cloud), "`max_distance` must be positive");
    assert_refused(Icp::new(1.0).method(Method::COLORED).align(&cloud, &cloud), "`source` has no colours");
    assert_refused(
        Icp::new(1.0).method(Method::Generalized { epsilon: 0.0 }).align(&cloud, &cloud),
        "`epsilon`",
    );
    assert_refused(Icp::new(1.0).loss(Loss::Huber(-1.0)).align(&cloud, &cloud), "`loss_scale`");
    assert_refused(Icp::new(1.0).align_at_scales(&cloud, &cloud, &[]), "`scales`");
    assert_refused(kabsch(&cloud, &upload(&cpu(), &cube(8, 1))), "has 8 points, but the source has 9");
}

#[test]
fn colour_holds_a_flat_picture_in_place() {
    let flat =
        |seed| painted(&cpu(), &hills(6000, seed).iter().map(|&[x, y, _]| [x, y, 0.0]).collect::<Vec<_>>());
    let wanted = Transform::shift([0.06, -0.05, 0.02]);
    let source = flat(1).transformed(&wanted.inverse().unwrap()).unwrap();
    let got = Icp::new(0.15).method(Method::COLORED).align(&source, &flat(2)).unwrap();
    assert_near(&got.transform, &wanted, 2e-3, 0.1);
    assert_ne!(got.status, Status::Degenerate, "{got:?}");
}
