//! FPFH against its definition in float64.

use std::f64::consts::PI;

use any3d::cloud::{Index, Neighborhood, PointCloud};
use any3d::register::fpfh;
use any3d_suite::vector::{cross, dot, minus, unit};
use any3d_suite::{assert_refused, cpu};

use super::scene::{Scene, assert_close, everywhere};

fn angles(scene: &Scene, a: usize, b: usize) -> [f64; 3] {
    if scene.points[a] == scene.points[b] {
        return [0.0; 3];
    }
    let line = unit(minus(scene.points[b], scene.points[a]));
    let (u, normal) = (scene.normals[a], scene.normals[b]);
    if dot(u, line).abs() < dot(normal, line).abs() {
        return angles(scene, b, a);
    }
    let v = unit(cross(line, u));
    [dot(cross(u, v), normal).atan2(dot(u, normal)) / PI, dot(v, normal), dot(u, line)]
}

fn reference(scene: &Scene, radius: f64, count: usize) -> Vec<f64> {
    let others = |own| scene.neighbors(own, radius, count).into_iter().skip(1);
    let mut simple = vec![[0.0; 33]; scene.points.len()];
    for (own, histogram) in simple.iter_mut().enumerate() {
        let share = 100.0 / others(own).len() as f64;
        for (_, other) in others(own) {
            for (part, angle) in angles(scene, own, other).into_iter().enumerate() {
                histogram[11 * part + (((angle + 1.0) * 5.5) as usize).min(10)] += share;
            }
        }
    }
    let blended = |own: usize| {
        let apart: Vec<_> = others(own).filter(|&(square, _)| square > 0.0).collect();
        let total: f64 = apart.iter().map(|(square, _)| 1.0 / square).sum();
        let mean =
            |bin| apart.iter().map(|&(square, other)| simple[other][bin] / square / total).sum::<f64>();
        std::array::from_fn::<_, 33, _>(|bin: usize| simple[own][bin] + mean(bin))
    };
    (0..simple.len()).flat_map(blended).collect()
}

#[test]
fn histograms_follow_the_definition() {
    let scene = Scene::hills(150).untidy();
    for (neighborhood, radius, count) in [
        (Neighborhood::within(0.2), 0.2, usize::MAX),
        (Neighborhood::hybrid(0.25, 16), 0.25, 16),
        (Neighborhood::nearest(3), f64::INFINITY, 3),
    ] {
        let got =
            everywhere(|device| fpfh(&Index::new(&scene.cloud(device)?)?, neighborhood)?.values().download());
        assert_close(&got, &reference(&scene, radius, count), 1e-3);
    }
}

#[test]
fn a_far_cloud_has_the_same_histograms() {
    let scene = Scene::hills(300);
    let index = Index::new(&scene.far_cloud(&cpu()).unwrap()).unwrap();
    let got = fpfh(&index, Neighborhood::nearest(40)).unwrap().values().download().unwrap();
    assert_close(&got, &reference(&scene, f64::INFINITY, 40), 1e-3);
}

#[test]
fn only_an_empty_cloud_needs_no_normals() {
    let of = |points| fpfh(&Index::new(&PointCloud::upload(&cpu(), points)?)?, Neighborhood::nearest(5));
    assert_refused(of(&[[0.0; 3]]), "no normals");
    let empty = of(&[]).unwrap();
    assert_eq!((empty.len(), empty.dimension()), (0, 33));
}
