use std::f32::consts::PI;

use any3d::cloud::Transform;
use any3d::render::Volume;

use super::fields::each_kind;
use super::*;

fn with_volumes(device: &Device, volumes: Vec<Volume>, lights: &[Light]) -> Scene {
    let mut only = group(device, []);
    only.volumes = volumes;
    scene(device, only, lights)
}

/// The cube from -1 to 1.
fn fog(device: &Device, extinction: f32) -> Volume {
    let [field, ..] = each_kind(device, |_| 0.5);
    Volume::new(field, [0.0, 1.0], vec![[1.0; 3]], vec![extinction])
}

#[test]
fn a_uniform_medium_follows_beer_and_lambert() {
    for device in fast_devices() {
        let mut smoke = fog(&device, 0.3);
        smoke.albedo = 0.0;
        let through = |volumes, z| {
            mean(&with_volumes(&device, volumes, &[uniform_sky(&device)]), &from_above(z, 1.0), 2, 8192)[0]
        };
        assert_within_1_percent(through(vec![smoke.clone()], 5.0), (-0.6_f32).exp(), "from outside");
        assert_within_1_percent(through(vec![smoke.clone()], 0.0), (-0.3_f32).exp(), "from within");
        assert_within_1_percent(through(vec![smoke.clone(); 2], 0.5), (-0.9_f32).exp(), "two at once");

        // Light goes down to a floor in it, and comes back.
        let mut both = group(&device, [(square(&device, 9.0, 0.0), Material::matte([1.0; 3]))]);
        both.volumes.push(smoke);
        let sun = Light::Directional { direction: DOWN_Z, irradiance: [PI; 3], angular_diameter: 0.0 };
        let stretched =
            Transform::from_parts([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.5]], [0.0; 3]).unwrap();
        let scene = Scene::new(&device, &[Instance::new(both, stretched)], &[sun]).unwrap();
        assert_within_1_percent(
            mean(&scene, &from_above(5.0, 1.0), 0, 8192)[0],
            (-0.9_f32).exp(),
            "there and back",
        );
    }
}

#[test]
fn each_kind_of_field_absorbs_and_emits_by_its_table() {
    for device in fast_devices() {
        for (kind, field) in each_kind(&device, |[_, _, z]| z).into_iter().enumerate() {
            // The extinction is a tent over z from -0.5 to 0.5, whose area is one.
            let mut glow = Volume::new(field, [-0.5, 0.5], vec![[0.5, 1.0, 0.0]], vec![0.0, 2.0, 0.0]);
            (glow.albedo, glow.emission) = (0.0, 4.0);
            let got = mean(&with_volumes(&device, vec![glow], &[]), &from_above(5.0, 1.0), 0, 4096);
            assert_within_1_percent(got[3], 1.0 - (-1.0_f32).exp(), kind);
            assert_near(&got[..3], &[2.0 * got[3], 4.0 * got[3], 0.0], 1e-4);
        }
    }
}

#[test]
fn a_medium_that_absorbs_nothing_vanishes_under_a_uniform_sky() {
    for device in fast_devices() {
        for anisotropy in [-0.5, 0.0, 0.9] {
            let mut cloud = fog(&device, 2.0);
            cloud.anisotropy = anisotropy;
            let got = mean(
                &with_volumes(&device, vec![cloud], &[uniform_sky(&device)]),
                &from_above(5.0, 1.0),
                500,
                1024,
            )[0];
            assert_within_1_percent(got, 1.0, anisotropy);
        }
    }
}

#[test]
fn single_scattering_follows_the_phase_function() {
    for device in fast_devices() {
        let mut haze = fog(&device, 0.5);
        haze.anisotropy = 0.6;
        // The sun shines toward the camera, so each path is as long as the cube.
        let sun =
            Light::Directional { direction: [0.0, 0.0, 1.0], irradiance: [1.0; 3], angular_diameter: 0.0 };
        let got = mean(&with_volumes(&device, vec![haze], &[sun]), &from_above(5.0, 1.0), 0, 16_384)[0];
        assert_within_1_percent(got, (-1.0_f32).exp() * 1.6 / (4.0 * PI * 0.16), "forward");
    }
}
