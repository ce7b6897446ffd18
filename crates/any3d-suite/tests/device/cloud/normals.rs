use any3d::cloud::{Index, Neighborhood, PointCloud};
use any3d_suite::vector::dot;
use any3d_suite::{assert_refused, cpu, devices};

use super::*;

/// The least eigenvector of the covariance, by power iteration on its adjugate.
fn least_axis(points: &[[f64; 3]]) -> [f64; 3] {
    let mean =
        [0, 1, 2].map(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / points.len() as f64);
    let at = |p: usize, q: usize| {
        points.iter().map(|x| (x[p % 3] - mean[p % 3]) * (x[q % 3] - mean[q % 3])).sum::<f64>()
    };
    let adjugate = [0, 1, 2].map(|p| {
        [0, 1, 2].map(|q| at(p + 1, q + 1) * at(p + 2, q + 2) - at(p + 1, q + 2) * at(p + 2, q + 1))
    });
    (0..200).fold([0.1, 0.2, 1.0], |vector, _| {
        let next = adjugate.map(|row| dot(row, vector));
        next.map(|part| part / dot(next, next).sqrt())
    })
}

fn normals_of(cloud: &PointCloud, neighborhood: Neighborhood) -> Vec<Point> {
    Index::new(cloud).unwrap().normals(neighborhood).unwrap().download().unwrap()
}

#[test]
fn normals_are_the_least_axes_and_identical_everywhere() {
    let points = hills(300, 1);
    let cases = [
        (Neighborhood::nearest(30), 30, 9.0),
        (Neighborhood::within(0.6), 300, 0.6),
        (Neighborhood::hybrid(0.6, 35), 35, 0.6),
    ];
    for (neighborhood, k, radius) in cases {
        let on_cpu = normals_of(&upload(&cpu(), &points), neighborhood);
        for (&point, normal) in points.iter().zip(&on_cpu) {
            let near = by_distance(&points, point, radius);
            let near: Vec<_> = near.iter().take(k).map(|found| points[found.0].map(f64::from)).collect();
            assert!(dot(least_axis(&near), normal.map(f64::from)).abs() > 0.999_999 && normal[2] > 0.0);
        }
        for device in devices() {
            assert!(normals_of(&upload(&device, &points), neighborhood) == on_cpu, "{device}");
        }
    }
}

#[test]
fn normals_do_not_depend_on_place_or_unit() {
    let (points, nearest) = (hills(5000, 2), Neighborhood::nearest(30));
    let wanted = normals_of(&upload(&cpu(), &points), nearest);
    // A void return lies at the origin.
    let survey = PointCloud::upload_f64(&cpu(), &[far_away(&points), vec![[0.0; 3]]].concat()).unwrap();
    let scaled = |scale: f32| {
        upload(&cpu(), &points.iter().map(|point| point.map(|value| value * scale)).collect::<Vec<_>>())
    };
    for cloud in [survey, scaled(2e-12), scaled(4e12)] {
        let got = normals_of(&cloud, nearest);
        assert!(wanted.iter().zip(got).all(|(a, b)| dot(a.map(f64::from), b.map(f64::from)) > 0.9999));
    }
}

#[test]
fn points_without_a_plane_get_the_z_axis() {
    let points = [vec![[1.0; 3]; 5], vec![[9.0, 0.0, 0.0], [9.1, 0.0, 0.2], [f32::NAN; 3]]].concat();
    for device in devices() {
        assert_eq!(
            normals_of(&upload(&device, &points), Neighborhood::hybrid(1.0, 30)),
            [[0.0, 0.0, 1.0]; 8]
        );
        assert!(normals_of(&upload(&device, &[]), Neighborhood::nearest(30)).is_empty());
    }
}

#[test]
fn normals_face_a_direction_a_place_or_their_old_side() {
    let points = [[0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [0.0, 1.0, 1.0]];
    let (up, down) = ([0.0, 0.0, 1.0], [0.0, 0.0, -1.0]);
    for device in devices() {
        let bare = upload(&device, &points);
        let cloud =
            bare.clone().with_normals(Some(device.upload(&[[0.0; 3], up, down]).unwrap().into())).unwrap();
        let normals =
            |cloud: any3d::runtime::Result<PointCloud>| cloud.unwrap().normals().unwrap().download().unwrap();
        assert_eq!(normals(cloud.with_normals_along([0.0, 0.0, 2.0])), [up; 3]);
        assert_eq!(normals(cloud.with_normals_toward([0.0; 3])), [down; 3]);
        assert_eq!(normals(cloud.with_estimated_normals(Neighborhood::nearest(3))), [up, up, down]);
        assert_refused(bare.with_normals_along([1.0; 3]), "has no normals");
    }
}
