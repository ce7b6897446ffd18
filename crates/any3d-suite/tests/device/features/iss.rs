//! ISS keypoints against their definition in float64.

use any3d::cloud::{Index, PointCloud};
use any3d::register::{Iss, iss_keypoints};
use any3d::runtime::Result;
use any3d_suite::vector::minus;
use any3d_suite::{assert_refused, cpu};

use super::scene::{Scene, everywhere, principal_axes};

fn keypoints(cloud: Result<PointCloud>, options: &Iss) -> Result<Vec<u32>> {
    iss_keypoints(&Index::new(&cloud?)?, options)?.indices().download()
}

fn resolution(scene: &Scene) -> f64 {
    let gap = |own| Some(scene.neighbors(own, f64::INFINITY, 2).get(1)?.0.sqrt());
    let gaps: Vec<_> = (0..scene.points.len()).filter_map(gap).collect();
    gaps.iter().sum::<f64>() / gaps.len() as f64
}

fn reference(scene: &Scene, options: &Iss) -> Vec<u32> {
    let resolution = resolution(scene);
    let around = |own, radius: Option<f64>, steps: f64| {
        let near = scene.neighbors(
            own,
            radius.unwrap_or(steps * resolution),
            options.max_neighbors.unwrap_or(usize::MAX),
        );
        (near.len() >= options.min_neighbors).then_some(near)
    };
    let saliency = |own| {
        let near = around(own, options.salient_radius, 6.0)?;
        let share = 1.0 / near.len() as f64;
        let mean = [0, 1, 2].map(|axis| near.iter().map(|&(_, at)| share * scene.points[at][axis]).sum());
        let [least, second, largest] =
            principal_axes(near.iter().map(|&(_, at)| (share, minus(scene.points[at], mean))))
                .map(|axis| axis.0);
        (second / largest < options.gamma_21 && least / second < options.gamma_32).then_some(least)
    };
    let saliencies: Vec<_> = (0..scene.points.len()).map(saliency).collect();
    let is_peak = |&own: &usize| {
        let near = around(own, options.non_max_radius, 4.0);
        saliencies[own].is_some()
            && near.is_some_and(|near| near.iter().all(|&(_, at)| saliencies[at] <= saliencies[own]))
    };
    (0..saliencies.len()).filter(is_peak).map(|own| own as u32).collect()
}

#[test]
fn keypoints_follow_the_definition() {
    let (scene, mut strict) = (Scene::hills(300).untidy(), Iss::default());
    (strict.salient_radius, strict.non_max_radius, strict.max_neighbors) = (Some(0.2), Some(0.08), Some(25));
    (strict.gamma_21, strict.gamma_32, strict.min_neighbors) = (0.7, 0.04, 6);
    for options in [Iss::default(), strict] {
        let wanted = reference(&scene, &options);
        assert!(wanted.len() > 3);
        assert_eq!(everywhere(|device| keypoints(scene.cloud(device), &options)), wanted);
        assert_eq!(keypoints(scene.moved().far_cloud(&cpu()), &options).unwrap(), wanted);
    }
    let got = Index::new(&scene.cloud(&cpu()).unwrap()).unwrap().resolution().unwrap();
    assert!((got / resolution(&scene) - 1.0).abs() < 1e-6);
}

#[test]
fn planes_duplicates_and_nothing_have_none() {
    let (slanted, device) = (Scene::hills(2000).flattened().moved(), cpu());
    for cloud in [
        slanted.cloud(&device),
        PointCloud::upload(&device, &[[1.0; 3]; 20]),
        PointCloud::upload(&device, &[]),
    ] {
        assert!(keypoints(cloud, &Iss::default()).unwrap().is_empty());
    }
    let mut options = Iss::default();
    options.non_max_radius = Some(-1.0);
    assert_refused(keypoints(slanted.cloud(&device), &options), "non_max_radius");
}
