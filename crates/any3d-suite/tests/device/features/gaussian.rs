//! The Gaussian filter against its definition in float64.

use any3d::cloud::{Index, Neighborhood, PointCloud};
use any3d_suite::vector::{Vector, minus};
use any3d_suite::{assert_refused, cpu};

use super::scene::{FAR, Scene, assert_close, everywhere, narrow};

const NEIGHBORHOOD: Neighborhood = Neighborhood::hybrid(0.2, 10);
const SIGMA: f64 = 0.08;

fn reference(scene: &Scene, values: &[Vector]) -> Vec<f64> {
    let mean = |own: usize| {
        let near = scene.neighbors(own, 0.2, 10);
        let weights = near.iter().map(|&(square, at)| ((-0.5 * square / (SIGMA * SIGMA)).exp(), values[at]));
        let total: f64 = weights.clone().map(|(weight, _)| weight).sum();
        let mean =
            [0, 1, 2].map(|axis| weights.clone().map(|(weight, value)| weight * value[axis] / total).sum());
        if near.is_empty() { values[own] } else { mean }
    };
    (0..values.len()).flat_map(mean).collect()
}

#[test]
fn points_normals_and_colors_are_weighted_means() {
    let scene = Scene::hills(150).untidy();
    let colors: Vec<_> = (0..150).map(|at| [at % 2, at % 3, at % 7].map(|step| step as f64 / 8.0)).collect();
    let got = everywhere(|device| {
        let cloud = scene.cloud(device)?.with_colors(Some(device.upload(&narrow(&colors))?.into()))?;
        let smooth = Index::new(&cloud)?.gaussian_filtered(NEIGHBORHOOD, SIGMA)?;
        Ok([
            smooth.offsets().download()?,
            smooth.normals().unwrap().download()?,
            smooth.colors().unwrap().download()?,
        ])
    });
    for (got, values) in got.iter().zip([&scene.points, &scene.normals, &colors]) {
        assert_close(got.as_flattened(), &reference(&scene, values), 1e-6);
    }
}

#[test]
fn a_far_cloud_keeps_its_precision() {
    let scene = Scene::hills(100);
    let got = everywhere(|device| {
        Index::new(&scene.far_cloud(device)?.bare())?.gaussian_filtered(NEIGHBORHOOD, SIGMA)?.download()
    });
    let near: Vec<_> = got.into_iter().map(|point| minus(point, FAR)).collect();
    assert_close(narrow(&near).as_flattened(), &reference(&scene, &scene.points), 1e-6);
}

#[test]
fn sigma_may_be_any_positive_number() {
    let filtered = |points: &[[f32; 3]], sigma| {
        Index::new(&PointCloud::upload(&cpu(), points)?)?
            .gaussian_filtered(Neighborhood::nearest(2), sigma)?
            .download()
    };
    assert_eq!(filtered(&[[0.0; 3], [1.0; 3]], 1e-300).unwrap(), [[0.0; 3], [1.0; 3]]);
    assert_eq!(filtered(&[[0.0; 3], [1.0; 3]], 1e300).unwrap(), [[0.5; 3]; 2]);
    assert!(filtered(&[], 1.0).unwrap().is_empty());
    assert_refused(filtered(&[], 0.0), "sigma");
}
