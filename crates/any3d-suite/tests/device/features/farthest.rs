//! Farthest-point sampling against the plain loop.

use any3d::cloud::{Index, PointCloud};
use any3d::runtime::{Device, Result};
use any3d_suite::{assert_refused, cpu};

use super::scene::everywhere;

/// Whole numbers, so that distances are exact and ties and duplicates many. The third point has a NaN.
fn lattice(len: usize, side: u16) -> Vec<[f32; 3]> {
    let mut random = fastrand::Rng::with_seed(len as u64);
    let mut points: Vec<_> =
        (0..len).map(|_| [side, side, side / 4].map(|end| random.u16(..=end).into())).collect();
    points[2][1] = f32::NAN;
    points
}

fn sampled(device: &Device, points: &[[f32; 3]], count: usize, start: usize) -> Result<Vec<u32>> {
    Index::new(&PointCloud::upload(device, points)?)?.farthest_points(count, start)?.indices().download()
}

fn reference(points: &[[f32; 3]], count: usize, start: usize) -> Vec<u32> {
    let mut open: Vec<_> = (0..points.len()).filter(|&at| at != 2).map(|at| (at, f32::INFINITY)).collect();
    let next = |&last: &usize| {
        open.retain(|&(at, _)| at != last);
        for (at, square) in &mut open {
            *square = square.min((0..3).map(|axis| (points[*at][axis] - points[last][axis]).powi(2)).sum());
        }
        Some(open.iter().min_by(|a, b| b.1.total_cmp(&a.1))?.0)
    };
    std::iter::successors(Some(start), next).take(count).map(|at| at as u32).collect()
}

#[test]
fn samples_equal_the_plain_loop() {
    for (len, side, count, start) in [(500, 12, 16, 7), (13, 1, 20, 0), (40, 9, 1, 39)] {
        let points = lattice(len, side);
        assert_eq!(
            everywhere(|device| sampled(device, &points, count, start)),
            reference(&points, count, start)
        );
    }
}

#[test]
fn long_runs_go_on_across_launches() {
    for (len, side, count) in [(6000, 1000, 2049), (1500, 6, 1500)] {
        let points = lattice(len, side);
        assert_eq!(sampled(&cpu(), &points, count, 1).unwrap(), reference(&points, count, 1));
    }
}

#[test]
fn the_start_is_a_finite_point() {
    let points = lattice(9, 4);
    assert_refused(sampled(&cpu(), &points, 3, 9), "there are 9 points");
    assert_eq!(sampled(&cpu(), &points, 3, 2).unwrap(), reference(&points, 3, 3));
    assert_eq!(sampled(&cpu(), &points[..3], 3, 2).unwrap(), [0, 1]);
    assert!(sampled(&cpu(), &points[2..3], 3, 0).unwrap().is_empty());
    assert!(sampled(&cpu(), &points, 0, 0).unwrap().is_empty());
    assert!(sampled(&cpu(), &[], 3, 0).unwrap().is_empty());
}
