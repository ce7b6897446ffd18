//! The splats that a run starts from.

use any3d::train::{Method, Settings, Snapshot, Strategy, View};

use super::sigmoid;
use crate::splat::case::uniform;

/// Cameras that look along z, from these places on the x axis.
fn views(places: &[f32]) -> Vec<View> {
    let pose = |x: f32| [[1.0, 0.0, 0.0, -x], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]];
    places.iter().map(|&x| View::pinhole(pose(x), [20, 10], [10.0; 2], [10.0, 5.0])).collect()
}

fn settings(change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = Settings::default();
    change(&mut settings);
    settings
}

fn spacing(points: &[[f32; 3]], own: usize) -> f64 {
    let square =
        |other: &[f32; 3]| (0..3).map(|axis| f64::from(other[axis] - points[own][axis]).powi(2)).sum();
    let mut squares: Vec<f64> = points.iter().map(square).collect();
    squares.sort_by(f64::total_cmp);
    let nearest = &squares[1..squares.len().min(4)];
    (nearest.iter().sum::<f64>() / nearest.len() as f64).sqrt()
}

#[test]
fn scales_follow_the_three_nearest_neighbours() {
    let mut points = uniform(-1.0..1.0, 3 * 700, 1).as_chunks().0.to_vec();
    // A plane, a lattice full of ties, pairs, and a heap of one point.
    points[..100].iter_mut().for_each(|point| point[1] = 0.25);
    points[100..300].iter_mut().for_each(|point| *point = point.map(|part| (3.0 * part).round()));
    points.copy_within(300..350, 350);
    points[400..410].fill([0.5; 3]);
    for (strategy, opacity, size) in [(Strategy::Mcmc, 0.5, 0.1), (Strategy::Default, 0.1, 1.0)] {
        for points in [&points[..], &points[..2], &points[..3], &points[..4]] {
            let start = Snapshot::start(
                &settings(|it| it.strategy = strategy),
                &views(&[1.0, 2.0, 6.0]),
                points,
                &[],
            );
            let Snapshot { splats, extent, step, .. } = start.unwrap();
            assert!(step == 0 && (extent - 3.3).abs() < 1e-6 && splats.means == points);
            for (splat, logs) in splats.log_scales.iter().enumerate() {
                let wanted = (size * spacing(points, splat)).max(3.3e-7).ln();
                assert!(
                    logs.iter().all(|&log| (f64::from(log) - wanted).abs() < 1e-5),
                    "{splat} of {}",
                    points.len()
                );
                assert!((sigmoid(splats.opacity_logits[splat]) - opacity).abs() < 1e-6);
            }
        }
    }
}

#[test]
fn a_short_run_of_mcmc_starts_with_larger_splats() {
    let points = [[0.0, 0.0, 4.0], [2.0, 0.0, 4.0]];
    for (steps, size) in [(0, 1.0), (700, 1.0), (1400, 0.5), (7000, 0.1), (u32::MAX, 0.1)] {
        let start = Snapshot::start(&settings(|it| it.steps = steps), &views(&[0.0, 1.0]), &points, &[]);
        let scale = start.unwrap().splats.log_scales[0][0].exp();
        assert!((scale - 2.0 * size).abs() < 1e-5, "{scale} for {steps} steps");
    }
}

#[test]
fn a_cap_takes_an_even_share_of_the_points_with_their_colours() {
    let (points, colors): (Vec<_>, Vec<_>) =
        (0..100).map(|nth| ([f32::from(nth), 0.0, 1.0], [nth, 0, 255])).unzip();
    let settings = settings(|it| (it.max_splats, it.degree, it.method) = (10, 1, Method::Surfels));
    let splats = Snapshot::start(&settings, &views(&[0.0, 9.0]), &points, &colors).unwrap().splats;
    assert!(splats.means.iter().eq(points.iter().step_by(10)));
    for (terms, color) in splats.harmonics.chunks(4).zip(colors.iter().step_by(10)) {
        assert_eq!(terms[0].map(|term| (255.0 * (0.5 + 0.282_094_8 * term)).round() as u8), *color);
        assert_eq!(terms[1..], [[0.0; 3]; 3]);
    }
    assert!(splats.log_scales.iter().all(|[x, y, z]| x == y && *z < x - 10.0), "surfels are flat");
}

#[test]
fn without_points_splats_lie_where_the_views_see_them() {
    let start = Snapshot::start(&settings(|it| it.max_splats = 400), &views(&[-1.0, 1.0]), &[], &[]).unwrap();
    assert_eq!(start.splats.means.len(), 100);
    let is_seen = |&[x, y, z]: &[f32; 3]| y.abs() <= 0.5 * z && (x.abs() - 1.0).abs() <= z;
    assert!(start.splats.means.iter().all(is_seen));
}

#[test]
fn a_camera_that_stands_still_takes_the_scale_from_the_points() {
    for (points, extent) in [(&[[5.0, 0.0, 7.0]][..], 7.0), (&[[5.0, 0.0, 0.0]], 1.0), (&[], 1.0)] {
        let start =
            Snapshot::start(&settings(|it| it.max_splats = 9), &views(&[5.0, 5.0]), points, &[]).unwrap();
        assert_eq!(start.extent, extent);
        assert!(start.splats.log_scales.as_flattened().iter().all(|log| log.is_finite()));
    }
}
