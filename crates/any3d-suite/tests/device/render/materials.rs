use any3d::render::{Affine, Attribute, Light, Material, Texture};
use any3d_suite::cpu;

use super::*;

fn white_materials(roughness: f32) -> Vec<Material> {
    let mut all = vec![
        Material::plastic([1.0; 3], roughness),
        Material::metal([1.0; 3], roughness),
        Material::glass(1.5, roughness),
    ];
    let (mut mixed, mut sheet, mut faint) = (all[0].clone(), all[2].clone(), all[0].clone());
    (mixed.metallic, mixed.transmission, sheet.is_thin, faint.ior) = (0.3.into(), 0.5.into(), true, 1.05);
    all.extend([mixed, sheet, faint]);
    all
}

/// Looks at the top of a ball, at an angle from its normal.
fn in_furnace(
    device: &Device,
    material: &Material,
    light: Light,
    degrees: f32,
    bounces: u32,
    samples: u32,
) -> f32 {
    let scene =
        scene(device, group(device, [(ball(device, [0.0, 0.0, -1.0], 1.0), material.clone())]), &[light]);
    mean(&scene, &at_origin(degrees), bounces, samples)[0]
}

#[test]
fn no_material_gains_energy_and_smooth_ones_lose_none() {
    for device in fast_devices() {
        for (roughness, degrees) in
            [0.0, 0.3, 1.0].into_iter().flat_map(|own| [0.0, 60.0, 85.0].map(|angle| (own, angle)))
        {
            for (number, material) in white_materials(roughness).iter().enumerate() {
                // Light that grazes a glass ball can circle within it for thousands of bounces.
                let got = in_furnace(&device, material, AMBIENT, degrees, 100_000, 256);
                let least = if roughness == 0.0 && [1, 2, 4].contains(&number) { 0.99 } else { 0.1 };
                assert!(
                    (least..=1.01).contains(&got),
                    "material {number}, {roughness} rough, at {degrees}: {got}"
                );
            }
        }
    }
}

/// Ambient light is found by drawing from the material alone, and a sky with no bounce by evaluating it alone.
#[test]
fn materials_draw_directions_as_they_say() {
    for device in fast_devices() {
        for degrees in [10.0, 70.0, 150.0] {
            for (number, material) in white_materials(0.8).into_iter().enumerate() {
                let measure = |light| {
                    mean(&floor(&device, material.clone(), &[light]), &at_origin(degrees), 0, 4096)[0]
                };
                assert_within_1_percent(measure(uniform_sky(&device)), measure(AMBIENT), (number, degrees));
            }
        }
    }
}

#[test]
fn a_dielectric_reflects_as_fresnel_says() {
    // At Brewster's angle one polarisation is all that is left.
    let brewster = 0.5 * (1.25_f32 / 3.25).powi(2);
    for (degrees, wanted) in [(0.0, 0.04), (1.5_f32.atan().to_degrees(), brewster)] {
        let got =
            mean(&floor(&cpu(), Material::plastic([0.0; 3], 0.0), &[AMBIENT]), &at_origin(degrees), 1, 64)[0];
        assert_within_1_percent(got, wanted, degrees);
    }
}

#[test]
fn glass_bends_light_as_snell_says_and_a_sheet_does_not() {
    let (device, mut screen) = (cpu(), Material::emitter([1.0; 3]));
    // Red tells how far along -x the screen is hit, in units of green.
    let mut ruler = Texture::new(None, Attribute::WorldPosition);
    ruler.after = Affine::scaled([-1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]);
    screen.emission.texture = Some(ruler);
    for (is_thin, sine) in [(false, 0.75_f32.sqrt() / 1.5), (true, 0.75_f32.sqrt())] {
        let mut glass = Material::glass(1.5, 0.0);
        glass.is_thin = is_thin;
        let both = group(
            &device,
            [(square(&device, 9.0, 0.0), glass), (square(&device, 9.0, -1.0), screen.clone())],
        );
        let got = mean(&scene(&device, both, &[]), &at_origin(60.0), 1, 256);
        assert_within_1_percent(got[0] / got[1], sine.asin().tan(), is_thin);
    }
}

#[test]
fn each_layer_stops_its_opacity_of_the_view_and_of_the_light() {
    for device in fast_devices() {
        let mut veil = Material::matte([0.0; 3]);
        veil.opacity = 0.2.into();
        let mut cut = veil.clone();
        cut.cutoff = Some(0.5);
        let layers = [(1.0, &veil), (1.5, &cut), (2.0, &veil)]
            .map(|(z, material)| (square(&device, 9.0, z), material.clone()));
        let all = group(
            &device,
            [(square(&device, 9.0, 0.0), Material::matte([1.0; 3]))].into_iter().chain(layers),
        );
        let sun = Light::Directional {
            direction: DOWN_Z,
            irradiance: [std::f32::consts::PI; 3],
            angular_diameter: 0.0,
        };
        let scene = scene(&device, all, &[sun]);
        assert_within_1_percent(mean(&scene, &from_above(0.5, 1.0), 1, 4096)[0], 0.64, "from under them");
        assert_within_1_percent(
            mean(&scene, &from_above(3.0, 1.0), 1, 8192)[0],
            0.64 * 0.64,
            "from above them",
        );
    }
}
