use any3d::Device;
use any3d::cloud::Index;
use any3d_suite::{cpu, devices};

use super::*;

/// The algorithm as Ester, Kriegel, Sander and Xu gave it.
fn serial(points: &[Point], eps: f64, min_points: usize) -> Vec<i32> {
    let near: Vec<_> = points.iter().map(|&point| by_distance(points, point, eps)).collect();
    let (mut labels, mut next) = (vec![-1; points.len()], 0);
    for seed in 0..points.len() {
        if labels[seed] >= 0 || near[seed].len() < min_points {
            continue;
        }
        let mut waiting = vec![seed];
        while let Some(point) = waiting.pop() {
            if labels[point] < 0 {
                labels[point] = next;
                waiting.extend(
                    near[point].iter().map(|found| found.0).filter(|_| near[point].len() >= min_points),
                );
            }
        }
        next += 1;
    }
    labels
}

fn check(devices: &[Device], points: &[Point], eps: f64, min_points: usize) -> usize {
    let wanted = serial(points, eps, min_points);
    let count = wanted.iter().max().map_or(0, |last| (last + 1) as usize);
    for device in devices {
        let got = Index::new(&upload(device, points)).unwrap().dbscan(eps, min_points).unwrap();
        assert!(
            got.labels.download().unwrap() == wanted && got.count == count,
            "{eps}, {min_points} on {device}"
        );
    }
    count
}

#[test]
fn labels_are_those_of_the_serial_algorithm() {
    assert!(check(&devices(), &awkward(100), 0.17, 4) > 5);
    assert!(check(&devices(), &hills(500, 1), 0.14, 4) > 10);
}

#[test]
fn any_radius_and_threshold_agree_with_it() {
    let clumped: Vec<_> =
        cube(3000, 2).iter().map(|point| point.map(|value| (value * 9.0).sin().powi(3))).collect();
    for (eps, min_points) in [(0.01, 1), (0.05, 3), (0.1, 10), (0.2, 40), (0.4, 300), (9.0, 2), (9.0, 3001)] {
        check(&[cpu()], &clumped, eps, min_points);
    }
}

#[test]
fn nothing_has_no_clusters() {
    assert_eq!(check(&devices(), &[], 1.0, 1) + check(&devices(), &[[f32::NAN; 3]; 4], 1.0, 1), 0);
}

/// With work for each pair in reach, this would take hours.
#[test]
fn dense_heaps_are_clustered() {
    let heap = |at: f32| cube(200_000, 1).into_iter().map(move |point| point.map(|value| at + value));
    let points: Vec<_> = heap(0.0).chain(vec![[9.0; 3]; 200_000]).chain(heap(3.0)).collect();
    let labels =
        Index::new(&upload(&cpu(), &points)).unwrap().dbscan(0.7, 10).unwrap().labels.download().unwrap();
    assert!(labels.iter().enumerate().all(|(index, &label)| label as usize == index / 200_000));
}
