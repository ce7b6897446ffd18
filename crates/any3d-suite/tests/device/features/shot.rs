//! SHOT against its definition in float64.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use any3d::cloud::{Index, PointCloud};
use any3d::register::shot;
use any3d::runtime::Result;
use any3d_suite::vector::{Vector, cross, dot, minus};
use any3d_suite::{assert_refused, cpu};

use super::scene::{Scene, assert_close, everywhere, principal_axes};

fn described(cloud: Result<PointCloud>, radius: f64, count: Option<usize>) -> Result<Vec<f32>> {
    shot(&Index::new(&cloud?)?, radius, count)?.values().download()
}

/// Every bin takes a tent's weight from every neighbour, in each of the four dimensions.
fn reference(scene: &Scene, own: usize, radius: f64, count: usize) -> Vec<f64> {
    let apart = scene.neighbors(own, radius, count).into_iter().filter(|&(square, _)| square > 0.0);
    let near: Vec<_> = apart
        .map(|(square, at)| {
            let offset = minus(scene.points[at], scene.points[own]).map(|part| part / radius);
            (square.sqrt() / radius, offset, scene.normals[at])
        })
        .collect();
    if near.len() < 5 {
        return vec![0.0; 352];
    }
    let [(_, z), _, (_, x)] = principal_axes(near.iter().map(|&(length, offset, _)| (1.0 - length, offset)));
    let [x, z] = [x, z].map(|axis: Vector| {
        let heights = near.iter().map(|&(_, offset, _)| dot(axis, offset));
        let votes: f64 = heights.clone().filter(|height| height.abs() > 1e-4).map(f64::signum).sum();
        let side = if votes == 0.0 { heights.sum() } else { votes };
        axis.map(|part| part * side.signum())
    });
    let tent = |distance: f64| (1.0 - distance.abs()).max(0.0);
    let weight = |bin: usize, &(length, offset, normal): &(f64, Vector, Vector)| {
        let [sector, shell, half, bin] = [bin / 44, bin / 22 % 2, bin / 11 % 2, bin % 11].map(|at| at as f64);
        let turn = dot(cross(z, x), offset).atan2(dot(x, offset)) - (-PI + (sector + 0.5) * FRAC_PI_4);
        let elevation = (dot(z, offset) / length).asin().clamp(-FRAC_PI_4, FRAC_PI_4);
        tent(((turn + PI).rem_euclid(2.0 * PI) - PI) / FRAC_PI_4)
            * tent((length.clamp(0.25, 0.75) - 0.25) / 0.5 - shell)
            * tent((elevation + FRAC_PI_4) / FRAC_PI_2 - half)
            * tent((dot(z, normal) + 1.0) / 0.2 - bin)
    };
    let bins: Vec<f64> = (0..352).map(|bin| near.iter().map(|other| weight(bin, other)).sum()).collect();
    let length = bins.iter().map(|value| value * value).sum::<f64>().sqrt();
    bins.iter().map(|value| value / length).collect()
}

#[test]
fn signatures_follow_the_definition() {
    let scene = Scene::hills(120).untidy();
    for count in [None, Some(12)] {
        let got = everywhere(|device| described(scene.cloud(device), 0.25, count));
        let wanted: Vec<_> =
            (0..120).flat_map(|own| reference(&scene, own, 0.25, count.unwrap_or(120))).collect();
        assert!(wanted.chunks(352).filter(|row| row.iter().any(|&value| value > 0.0)).count() > 100);
        assert_close(&got, &wanted, 2e-4);
    }
}

#[test]
fn a_rigid_motion_changes_nothing() {
    for scene in [Scene::hills(400), Scene::hills(400).flattened()] {
        let wanted = described(scene.cloud(&cpu()), 0.2, None).unwrap();
        let wanted: Vec<_> = wanted.into_iter().map(f64::from).collect();
        assert_close(&described(scene.moved().far_cloud(&cpu()), 0.2, None).unwrap(), &wanted, 1e-3);
    }
}

#[test]
fn bad_arguments_are_refused() {
    let cloud = || Scene::hills(9).cloud(&cpu());
    assert_refused(described(cloud(), f64::INFINITY, None), "radius");
    assert_refused(described(cloud(), 1.0, Some(0)), "max_neighbors");
    assert_refused(described(cloud().map(|cloud| cloud.bare()), 1.0, None), "no normals");
    assert!(described(PointCloud::upload(&cpu(), &[]), 1.0, None).unwrap().is_empty());
}
