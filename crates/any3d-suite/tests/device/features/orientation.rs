//! Consistent normals, on shapes whose outside is known and against Kruskal's algorithm.

use std::f64::consts::TAU;

use any3d::cloud::PointCloud;
use any3d::runtime::Result;
use any3d_suite::vector::{Vector, dot, unit};
use any3d_suite::{assert_refused, cpu};

use super::scene::{Scene, everywhere, narrow};

fn oriented(cloud: Result<PointCloud>, k: usize) -> Result<Vec<[f32; 3]>> {
    cloud?.with_consistent_normals(k)?.normals().map_or(Ok(Vec::new()), |normals| normals.download())
}

fn scrambled(scene: &Scene) -> Scene {
    let mut random = fastrand::Rng::with_seed(1);
    let flipped = |&normal: &Vector| if random.bool() { normal.map(|part| -part) } else { normal };
    Scene { points: scene.points.clone(), normals: scene.normals.iter().map(flipped).collect() }
}

/// Evenly spread on a ring with a tube of radius 0.4, on whose inner side normals point to the centroid.
fn ring(len: usize, x: f64) -> impl Iterator<Item = (Vector, Vector)> {
    (0..len).map(move |at| {
        let ((s, c), (rise, out)) =
            ((TAU * at as f64 / len as f64).sin_cos(), (2.399_963 * at as f64).sin_cos());
        ([x + c * (1.0 + 0.4 * out), s * (1.0 + 0.4 * out), 0.4 * rise], [c * out, s * out, rise])
    })
}

#[test]
fn each_closed_part_faces_outward() {
    let (points, normals) = ring(200, 0.0).chain(ring(170, 50.0)).unzip();
    let scene = Scene { points, normals };
    assert_eq!(everywhere(|device| oriented(scrambled(&scene).cloud(device), 6)), narrow(&scene.normals));

    let (points, normals) = (0..5).flat_map(|at| ring(4000, 1000.0 * at as f64)).unzip();
    let scene = Scene { points, normals };
    assert_eq!(oriented(scrambled(&scene).far_cloud(&cpu()), 10).unwrap(), narrow(&scene.normals));
}

#[test]
fn normals_agree_along_the_best_spanning_forest() {
    let (mut scene, mut random, k) = (Scene::hills(200).untidy(), fastrand::Rng::with_seed(2), 4);
    scene.normals.iter_mut().for_each(|normal| *normal = normal.map(|_| random.f64() - 0.5));
    (scene.normals[30], scene.normals[31]) = ([0.0; 3], [f64::NAN; 3]);
    let got = everywhere(|device| oriented(scene.cloud(device), k));
    let got: Vec<_> = got.iter().map(|normal| normal.map(f64::from)).collect();

    let strength = |&(a, b): &(usize, usize)| dot(unit(scene.normals[a]), unit(scene.normals[b])).abs();
    let edges =
        (0..200).flat_map(|a| scene.neighbors(a, f64::INFINITY, k).into_iter().map(move |(_, b)| (a, b)));
    let mut edges: Vec<_> = edges.filter(|edge| strength(edge) > 0.0).collect();
    edges.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
    let (mut trees, mut joined): (Vec<_>, _) = ((0..200).collect(), 0);
    for (a, b) in edges {
        let (kept, dropped) = (trees[a], trees[b]);
        if kept != dropped {
            assert!(dot(got[a], got[b]) > 0.0, "points {a} and {b} disagree");
            trees.iter_mut().filter(|tree| **tree == dropped).for_each(|tree| *tree = kept);
            joined += 1;
        }
    }
    assert!(joined > 170);
}

#[test]
fn a_plane_faces_up_with_its_lengths_kept() {
    let mut scene = Scene::hills(3000).flattened();
    scene.normals.fill([0.0, 0.0, 4.0]);
    assert_eq!(oriented(scrambled(&scene).cloud(&cpu()), 8).unwrap(), narrow(&scene.normals));
}

#[test]
fn small_clouds_are_defined() {
    for len in 0..4 {
        let scene = Scene::hills(len).flattened();
        assert_eq!(oriented(scrambled(&scene).cloud(&cpu()), usize::MAX).unwrap(), narrow(&scene.normals));
    }
    assert_refused(oriented(Scene::hills(5).cloud(&cpu()), 0), "at least 1");
    assert_refused(oriented(PointCloud::upload(&cpu(), &[[0.0; 3]]), 3), "no normals");
}

#[test]
fn unit_normals_keep_their_direction() {
    let scene = Scene { points: vec![[0.0; 3]; 2], normals: vec![[0.0, -4.0, 0.0], [0.0; 3]] };
    let got = everywhere(|device| scene.cloud(device)?.with_unit_normals()?.normals().unwrap().download());
    assert_eq!(got, [[0.0, -1.0, 0.0], [0.0; 3]]);
    assert!(scene.cloud(&cpu()).unwrap().bare().with_unit_normals().unwrap().normals().is_none());
}
