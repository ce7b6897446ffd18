//! Moving, bounding and selecting whole clouds.

use any3d::cloud::{Aabb, Attribute, ElementType, PointCloud, Selection, Transform};
use any3d_suite::{assert_refused, cpu, devices};

use super::*;

fn is_near(got: &[f64], wanted: &[f64], tolerance: f64) -> bool {
    got.len() == wanted.len() && got.iter().zip(wanted).all(|(a, b)| (a - b).abs() <= tolerance)
}

#[test]
fn points_move_and_normals_stay_normal() {
    let stretch = [[0.0, -2.0, 0.0, 1.0], [1.0, 0.0, 0.0, 2.0], [0.0, 0.0, -1.0, 3.0], [0.0, 0.0, 0.0, 1.0]];
    let stretch = Transform::from_matrix(stretch).unwrap();
    for device in devices() {
        let normals = device.upload(&[[0.0; 3], [2.0, 3.0, 0.0], [0.0, 0.0, 1.0]]).unwrap();
        let cloud = upload(&device, &[[1.0, 2.0, 3.0]; 3]).with_normals(Some(normals.into())).unwrap();
        let moved = cloud.transformed(&stretch).unwrap();
        assert_eq!(moved.download().unwrap(), [[-3.0, 3.0, 0.0]; 3]);
        let normals: Vec<_> =
            moved.normals().unwrap().download().unwrap().concat().into_iter().map(f64::from).collect();
        assert!(is_near(&normals, &[0.0, 0.0, 0.0, -0.6, 0.8, 0.0, 0.0, 0.0, -1.0], 1e-6), "{normals:?}");
    }
}

#[test]
fn a_cloud_in_float64_comes_back_from_far_away() {
    let (points, there) =
        (cube(70, 1), Transform::shift(SURVEY) * Transform::rotation([1.0, 2.0, 3.0, 4.0]).unwrap());
    for device in devices() {
        let cloud = upload(&device, &points);
        let back = cloud
            .to_f64()
            .unwrap()
            .transformed(&there)
            .unwrap()
            .transformed(&there.inverse().unwrap())
            .unwrap();
        assert!(is_near(
            back.download().unwrap().as_flattened(),
            cloud.download().unwrap().as_flattened(),
            1e-8
        ));
    }
}

#[test]
fn bounds_and_moments_are_those_of_the_finite_points() {
    let mut points: Vec<_> = cube(4200, 1).iter().map(|&[x, y, z]| [100.0 + x, x - y, -3.0 * z]).collect();
    let exact: Vec<_> = points.iter().map(|point| point.map(f64::from)).collect();
    points.insert(9, [f32::INFINITY, 9.0, 9.0]);
    let along = |axis: usize| exact.iter().map(move |point| point[axis]);
    let [min, max] = [f64::min, f64::max].map(|pick| [0, 1, 2].map(|axis| along(axis).reduce(pick).unwrap()));
    let mean = [0, 1, 2].map(|axis| along(axis).sum::<f64>() / 4200.0);
    let covariance = [0, 1, 2].map(|p| {
        [0, 1, 2].map(|q| exact.iter().map(|x| (x[p] - mean[p]) * (x[q] - mean[q])).sum::<f64>() / 4200.0)
    });
    let on_cpu = upload(&cpu(), &points).spread().unwrap().unwrap();
    assert!(on_cpu.count == 4200 && is_near(&on_cpu.mean, &mean, 1e-7));
    assert!(is_near(on_cpu.covariance.as_flattened(), covariance.as_flattened(), 1e-6));
    for device in devices() {
        let cloud = upload(&device, &points);
        assert_eq!(
            (cloud.bounds().unwrap(), cloud.spread().unwrap()),
            (Some(Aabb { min, max }), Some(on_cpu))
        );
        let void = upload(&device, &[[f32::NAN; 3]]);
        assert_eq!((void.bounds().unwrap(), void.oriented_bounds().unwrap()), (None, None));
    }
}

#[test]
fn an_oriented_box_fits_a_turned_brick_and_holds_all_of_it() {
    let brick: Vec<_> = (0..60).map(|at| [at % 5, at / 5 % 4, at / 20].map(|step| step as f32)).collect();
    for device in devices() {
        let cloud = upload(&device, &brick);
        for (cloud, place) in [(cloud.to_f64().unwrap(), SURVEY), (cloud, [1.0; 3])] {
            let there = Transform::shift(place) * Transform::rotation([4.0, 1.0, -2.0, 3.0]).unwrap();
            let cloud = cloud.transformed(&there).unwrap();
            let mut bounds = cloud.oriented_bounds().unwrap().unwrap();
            assert!(
                is_near(&bounds.extent, &[4.0, 3.0, 2.0], 1e-4)
                    && is_near(&bounds.center, &there.apply([2.0, 1.5, 1.0]), 1e-4)
            );
            assert_eq!(cloud.inside_oriented(&bounds).unwrap().len(), 60);
            bounds.extent[0] = 1.0;
            assert_eq!(cloud.inside_oriented(&bounds).unwrap().len(), 12);
        }
    }
}

#[test]
fn a_selection_takes_every_table_along() {
    let (points, colors) = (cube(4, 1), cube(4, 2));
    for device in devices() {
        let words = device.upload(&[0_u16, 1, 2, 3]).unwrap().cast::<u8>();
        let cloud =
            upload(&device, &points).with_colors(Some(device.upload(&colors).unwrap().into())).unwrap();
        let cloud =
            cloud.with_attribute(Attribute::new("ring", ElementType::U16, 1, words).unwrap()).unwrap();
        let selection = Selection::from_indices(device.upload(&[3, 0, 3]).unwrap(), 4).unwrap();
        let got = cloud.select(&selection).unwrap();
        assert_eq!(got.offsets().download().unwrap(), [points[3], points[0], points[3]]);
        assert_eq!(got.colors().unwrap().download().unwrap(), [colors[3], colors[0], colors[3]]);
        assert_eq!(got.attributes()[0].bytes().download().unwrap(), [3, 0, 0, 0, 3, 0]);
        assert_eq!(selection.inverted().unwrap().indices().download().unwrap(), [1, 2]);
        assert_refused(got.select(&selection), "is one among 4 points, but there are 3");
    }
}

#[test]
fn wrong_tables_and_maps_are_refused() {
    let (device, cloud) = (cpu(), PointCloud::upload(&cpu(), &cube(4, 1)).unwrap());
    assert_refused(
        Selection::from_indices(device.upload(&[1, 4]).unwrap(), 4),
        "holds 4, but there are 4 points",
    );
    assert_refused(cloud.clone().with_normals(Some(device.zeros(3).unwrap().into())), "`normals` has 3 rows");
    assert_refused(Attribute::new("odd", ElementType::F32, 2, device.zeros(12).unwrap()), "not rows of 2");
    assert_refused(cloud.every(0), "`stride`");
    assert_refused(cloud.transformed(&Transform::shift([f64::NAN; 3])), "must be finite");
    assert_refused(Transform::from_matrix([[1.0; 4]; 4]), "must end in the row");
    assert_refused(Transform::from_parts([[1.0; 3]; 3], [0.0; 3]).unwrap().inverse(), "has no inverse");
}
