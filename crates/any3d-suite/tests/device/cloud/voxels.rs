use std::collections::BTreeMap;

use any3d::cloud::{Attribute, ElementType, PointCloud};
use any3d_suite::{assert_refused, cpu, devices};
use bytemuck::pod_read_unaligned;

use super::*;

/// The indices of each voxel's points.
fn voxels(points: &[[f64; 3]], size: f64) -> Vec<Vec<usize>> {
    let finite =
        || points.iter().enumerate().filter(|(_, point)| point.iter().all(|value| value.is_finite()));
    let corner =
        [0, 1, 2].map(|axis| finite().map(|(_, point)| point[axis]).fold(f64::MAX, f64::min) - size / 2.0);
    let mut cells = BTreeMap::<_, Vec<_>>::new();
    for (index, point) in finite() {
        cells
            .entry([0, 1, 2].map(|axis| ((point[axis] - corner[axis]) / size).floor() as i64))
            .or_default()
            .push(index);
    }
    cells.into_values().collect()
}

fn mean(indices: &[usize], value: impl Fn(usize) -> f64) -> f64 {
    indices.iter().map(|&index| value(index)).sum::<f64>() / indices.len() as f64
}

#[test]
fn centroids_are_the_float64_means_rounded() {
    let near: Vec<_> = awkward(300).into_iter().filter(|point| point[0] != 3e9).collect();
    let wide = [cube(200, 1), cube(200, 1), vec![[1e5; 3], [f32::NAN; 3]]].concat();
    // The lattice lies on the faces of the first. The others need one, two and three keys.
    for (points, size) in [(&near, 0.25), (&near, 50.0), (&wide, 3.0), (&wide, 1e-3)] {
        let exact: Vec<_> = points.iter().map(|point| point.map(f64::from)).collect();
        let centroid =
            |cell: &Vec<usize>| [0, 1, 2].map(|axis| mean(cell, |index| exact[index][axis]) as f32);
        let wanted: Vec<_> = voxels(&exact, size).iter().map(centroid).collect();
        for device in devices() {
            let got = upload(&device, points).voxel_down_sample(size).unwrap();
            assert!(got.offsets().download().unwrap() == wanted, "{size} on {device}");
        }
    }
}

#[test]
fn all_that_goes_with_survey_points_is_averaged() {
    let (points, colors) = (far_away(&[cube(100, 1), vec![[0.5; 3]; 300]].concat()), cube(400, 2));
    let times: Vec<f64> = (0..1600).map(|at| 1e9 + at as f64).collect();
    let (classes, cells) = ((0..400).map(|at| at as u8).collect::<Vec<_>>(), voxels(&points, 0.5));
    for device in devices() {
        let vectors = || Some(device.upload(&colors).unwrap().into());
        let cloud = PointCloud::upload_f64(&device, &points).unwrap().with_colors(vectors()).unwrap();
        let time =
            Attribute::new("time", ElementType::F64, 4, device.upload(&times).unwrap().cast::<u8>()).unwrap();
        let class = Attribute::new("class", ElementType::U8, 1, device.upload(&classes).unwrap()).unwrap();
        let cloud = cloud
            .with_normals(vectors())
            .unwrap()
            .with_attribute(time)
            .unwrap()
            .with_attribute(class)
            .unwrap();

        let got = cloud.voxel_down_sample(0.5).unwrap();
        let [got_colors, got_normals] =
            [got.colors(), got.normals()].map(|vectors| vectors.unwrap().download().unwrap());
        let [got_times, got_classes] = [0, 1].map(|at| got.attributes()[at].bytes().download().unwrap());
        let (got_points, got_times) = (
            got.download().unwrap(),
            got_times.chunks(32).map(pod_read_unaligned).collect::<Vec<[f64; 4]>>(),
        );
        assert_eq!(got_classes, cells.iter().map(|cell| classes[cell[0]]).collect::<Vec<_>>());
        for (at, cell) in cells.iter().enumerate() {
            let color = [0, 1, 2].map(|axis| mean(cell, |index| colors[index][axis].into()) as f32);
            let length = color.iter().map(|part| part * part).sum::<f32>().sqrt();
            assert_eq!(got_colors[at], color);
            assert_eq!(
                got_times[at],
                [0, 1, 2, 3].map(|column| mean(cell, |index| times[4 * index + column]))
            );
            for axis in 0..3 {
                assert!((got_points[at][axis] - mean(cell, |index| points[index][axis])).abs() < 1e-7);
                assert!((got_normals[at][axis] - color[axis] / length).abs() < 1e-6);
            }
        }
    }
}

#[test]
fn nothing_gives_nothing_and_wrong_sizes_an_error() {
    for points in [&[][..], &[[f32::NAN; 3]]] {
        assert!(upload(&cpu(), points).voxel_down_sample(1.0).unwrap().is_empty());
    }
    let cloud = upload(&cpu(), &cube(9, 1));
    assert_refused(cloud.voxel_down_sample(0.0), "`voxel_size` must be positive");
    assert_refused(cloud.voxel_down_sample(1e-12), "makes over 2147483647 voxels");
}
