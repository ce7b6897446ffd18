use any3d::cloud::Transform;
use any3d::register::{Icp, Method, Status};
use any3d_suite::{cpu, devices};

use super::assert_near;
use crate::cloud::{Point, cube, hills, upload};

#[test]
fn no_pairs_leave_the_pose_as_it_was() {
    let (points, start) = (hills(20, 1), Transform::shift([50.0, 0.0, 0.0]));
    for device in devices() {
        for (source, target) in
            [(&points[..], &points[..]), (&[], &points), (&points, &[]), (&[[f32::NAN; 3]], &points)]
        {
            let icp = Icp::new(1.0).method(Method::PointToPlane).initial(start);
            let got = icp.align(&upload(&device, source), &upload(&device, target)).unwrap();
            assert_eq!((got.status, got.transform), (Status::NoCorrespondences, start));
            assert_eq!((got.fitness, got.inlier_rmse, got.iterations), (0.0, 0.0, 0));
            assert_eq!(got.correspondences.download().unwrap(), vec![-1; source.len()]);
        }
    }
}

fn shape(place: impl Fn(f32, f32) -> Point) -> Vec<Point> {
    cube(4000, 1).iter().map(|&[u, v, _]| place(u, v)).collect()
}

#[test]
fn shapes_that_slide_along_themselves_are_reported() {
    let turn = |share: f32| (share * std::f32::consts::TAU).sin_cos();
    let plane = shape(|u, v| [u, v, 0.3 * u]);
    let pipe = shape(|u, v| [turn(u).0, turn(u).1, 4.0 * v]);
    let ball = shape(|u, v| [turn(u).0 * (v - v * v).sqrt(), turn(u).1 * (v - v * v).sqrt(), v]);
    let shift = Transform::shift([0.0, 0.004, 0.004]);
    for points in [plane, pipe, ball] {
        let target = upload(&cpu(), &points);
        for method in [Method::PointToPlane, Method::Symmetric, Method::GENERALIZED] {
            let got = Icp::new(0.1).method(method).initial(shift).align(&target, &target).unwrap();
            assert_eq!(got.status, Status::Degenerate, "{method:?}: {got:?}");
            // It does not run off along what is free.
            assert_near(&got.transform, &Transform::IDENTITY, 0.01, 0.5);
        }
    }
}

#[test]
fn a_line_or_too_few_points_are_reported_and_a_long_strip_is_not() {
    for points in [shape(|u, _| [u, 2.0 * u, -u]), cube(1, 1), cube(2, 1)] {
        let cloud = upload(&cpu(), &points);
        let got = Icp::new(0.1).initial(Transform::shift([0.0, 0.0, 1e-4])).align(&cloud, &cloud).unwrap();
        assert_eq!(got.status, Status::Degenerate);
        assert_near(&got.transform, &Transform::IDENTITY, 1e-3, 0.5);
    }
    let strip = upload(&cpu(), &shape(|u, v| [40.0 * u, v, 0.2 * (80.0 * u).sin() * (5.0 * v).cos()]));
    assert_eq!(
        Icp::new(0.1).method(Method::PointToPlane).align(&strip, &strip).unwrap().status,
        Status::Converged
    );
}
