use std::f32::consts::PI;

use any3d::cloud::Transform;
use any3d::render::{Geometry, Instance, Light, Material, Scene, Shape};
use any3d_suite::cpu;

use super::*;

fn grey() -> Material {
    Material::matte([0.5; 3])
}

/// The irradiance under the middle of a square with a radiance of one.
fn under_square(half: f32, height: f32) -> f32 {
    let sine = half / half.hypot(height);
    4.0 * sine * sine.atan()
}

fn ceiling(sides: [bool; 2], is_visible: bool) -> Light {
    let edges = [[0.0, 2.0, 0.0], [2.0, 0.0, 0.0]];
    Light::Quad { corner: [-1.0, -1.0, 1.5], edges, radiance: [3.0; 3], sides, is_visible }
}

#[test]
fn an_albedo_of_a_half_under_a_uniform_sky_gives_a_half() {
    for device in fast_devices() {
        for (light, bounces) in
            [AMBIENT, uniform_sky(&device)].iter().flat_map(|light| [(light, 0), (light, 3)])
        {
            let scene = floor(&device, grey(), std::slice::from_ref(light));
            assert_within_1_percent(mean(&scene, &at_origin(30.0), bounces, 256)[0], 0.5, (light, bounces));
        }
    }
}

#[test]
fn sunlight_falls_with_the_cosine() {
    for device in fast_devices() {
        for (degrees, angular_diameter) in [(0.0_f32, 0.0), (60.0, 0.0), (80.0, 0.0), (0.0, 1.0), (45.0, 0.8)]
        {
            let (sine, cosine) = degrees.to_radians().sin_cos();
            let sun = Light::Directional {
                direction: [0.0, 7.0 * sine, -7.0 * cosine],
                irradiance: [2.0; 3],
                angular_diameter,
            };
            let got = mean(&floor(&device, grey(), &[sun]), &at_origin(20.0), 2, 64)[0];
            assert_within_1_percent(got, cosine / PI, (degrees, angular_diameter));
        }
    }
}

#[test]
fn points_and_spots_fall_with_the_square_of_the_distance() {
    let (position, intensity) = ([3.0, 0.0, 4.0], [100.0; 3]);
    let spot =
        |opening: f32, falloff| Light::Spot { position, direction: DOWN_Z, intensity, opening, falloff };
    // The origin is 0.6435 from the spots' axis.
    let rim = (0.8 - 0.8_f32.cos()) / (0.5_f32.cos() - 0.8_f32.cos());
    let cases = [
        (Light::Point { position, intensity }, 1.0),
        (spot(1.6, 0.1), 1.0),
        (spot(1.2, 0.0), 0.0),
        (spot(1.6, 0.3), rim * rim * (3.0 - 2.0 * rim)),
    ];
    for (light, share) in cases {
        let got = mean(&floor(&cpu(), grey(), std::slice::from_ref(&light)), &at_origin(0.0), 1, 4)[0];
        assert_within_1_percent(got, share * 0.5 / PI * 100.0 / 25.0 * 0.8, light);
    }
}

#[test]
fn area_lights_give_their_form_factor() {
    let wanted = 0.5 / PI * 3.0 * under_square(1.0, 1.5);
    for (device, bounces) in fast_devices().iter().flat_map(|device| [(device, 0), (device, 2)]) {
        let measure = |scene: Scene| mean(&scene, &at_origin(0.0), bounces, 1024)[0];
        assert_within_1_percent(
            measure(floor(device, grey(), &[ceiling([true, false], true)])),
            wanted,
            "a quad",
        );
        assert_eq!(measure(floor(device, grey(), &[ceiling([false, true], true)])), 0.0);

        let with = |geometry: Geometry, material: Material, transform: Transform| {
            let ground = group(device, [(square(device, 100.0, 0.0), grey())]).into();
            measure(
                Scene::new(
                    device,
                    &[ground, Instance::new(group(device, [(geometry, material)]), transform)],
                    &[],
                )
                .unwrap(),
            )
        };
        // Uneven triangles, which a transform stretches into the same square.
        let corners =
            [[-1.0, -4.0, 0.0], [1.0, -4.0, 0.0], [1.0, 4.0, 0.0], [-1.0, 4.0, 0.0], [0.7, 3.0, 0.0_f32]];
        let fan = Geometry::mesh(
            device.upload(&corners).unwrap(),
            device.upload(&[[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4_u32]]).unwrap(),
        );
        let stretch =
            Transform::from_parts([[1.0, 0.0, 0.0], [0.0, 0.25, 0.0], [0.0, 0.0, 3.0]], [0.0, 0.0, 1.5])
                .unwrap();
        let mut lamp = Material::emitter([3.0; 3]);
        assert_within_1_percent(with(fan.clone(), lamp.clone(), stretch), wanted, "a mesh");
        let got = with(ball(device, [0.0, 0.0, 2.0], 1.0), lamp.clone(), Transform::IDENTITY);
        assert_within_1_percent(got, 0.5 * 3.0 / 4.0, "a sphere");
        lamp.is_one_sided = true;
        assert_eq!(with(fan, lamp, stretch), 0.0);
    }
}

#[test]
fn lights_add_up() {
    let lights = [
        AMBIENT,
        ceiling([true; 2], false),
        Light::Directional { direction: DOWN_Z, irradiance: [2.0; 3], angular_diameter: 0.0 },
        Light::Point { position: [0.0, 0.0, 2.0], intensity: [8.0; 3] },
    ];
    for (device, bounces) in fast_devices().iter().flat_map(|device| [(device, 0), (device, 1)]) {
        let scene = floor(device, grey(), &[&lights[..], &[uniform_sky(device)]].concat());
        let wanted = 0.5 / PI * (2.0 * PI + 3.0 * under_square(1.0, 1.5) + 2.0 + 2.0);
        assert_within_1_percent(mean(&scene, &at_origin(0.0), bounces, 2048)[0], wanted, bounces);
    }
}

#[test]
fn the_camera_sees_only_the_lights_that_are_visible() {
    let upward = Camera::perspective([0.0; 3], [0.0, 0.0, 1.0], UP, 0.1);
    let see = |light: Light| mean(&Scene::new(&cpu(), &[], &[light]).unwrap(), &upward, 1, 1);
    assert_eq!(see(ceiling([true, false], true)), [3.0, 3.0, 3.0, 1.0]);
    assert_eq!(see(ceiling([true, false], false)), [0.0; 4]);
    assert_eq!(see(AMBIENT), [0.0; 4]);
}

#[test]
fn a_sky_lights_by_its_picture() {
    // Red is brighter toward the zenith and green toward the middle of the picture. Blue is one small spot.
    let (width, height) = (128, 64);
    let pixel = |at: usize| {
        let (turn, tilt) =
            (((at % width) as f32 + 0.5) / width as f32 - 0.5, ((at / width) as f32 + 0.5) / height as f32);
        let ((level, up), ahead) = ((PI * tilt).sin_cos(), (2.0 * PI * turn).cos());
        [1.0 + up, 1.0 + level * ahead, if at == 16 * width + 96 { 1000.0 } else { 0.0 }]
    };
    let pixels: Vec<_> = (0..width * height).map(pixel).collect();
    for (device, bounces) in fast_devices().iter().flat_map(|device| [(device, 0), (device, 1)]) {
        let scene = floor(device, grey(), &[sky(device, [width, height], &pixels)]);
        let (level, up) = (PI * 16.5 / 64.0).sin_cos();
        let spot = 1000.0 * level * up * (PI / 64.0).powi(2) / PI;
        let got = mean(&scene, &at_origin(0.0), bounces, 16_384);
        for (part, wanted) in [1.0 + 2.0 / 3.0, 1.0, spot].into_iter().enumerate() {
            assert_within_1_percent(got[part], 0.5 * wanted, (part, bounces));
        }
        // Seen from inside, the spot is to the right of the middle.
        let toward = |direction| {
            mean(&scene, &Camera::perspective([0.0, 0.0, 1.0], direction, [0.0, 0.0, 1.0], 0.02), 0, 1)
        };
        assert!(toward([-0.02, -level, up])[2] > 300.0 && toward([0.6, 0.0, 0.8])[1] > 1.59);
    }
}

#[test]
fn each_bounce_in_a_glowing_room_adds_a_term() {
    for device in fast_devices() {
        let mut wall = grey();
        wall.emission = [1.0; 3].into();
        let corners = [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0_f32]]
            .map(|corner| corner.map(|part| 3.0 * part));
        let faces = device.upload(&[0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2_u32]).unwrap();
        let room = Geometry::new(Shape::Triangle, device.upload(&corners).unwrap()).with_indices(faces);
        for (geometry, bounces) in
            [(ball(&device, [0.0; 3], 2.0), 0), (ball(&device, [0.0; 3], 2.0), 2), (room, 1000)]
        {
            let got = mean(
                &scene(&device, group(&device, [(geometry, wall.clone())]), &[]),
                &at_origin(10.0),
                bounces,
                1024,
            )[0];
            assert_within_1_percent(got, 2.0 - 0.5_f32.powi(bounces as i32 + 1), bounces);
        }
    }
}

#[test]
fn surfaces_do_not_shadow_themselves_at_any_scale_or_place() {
    let device = cpu();
    for (scale, shift) in [(1e-6, 0.0), (1.0, 0.0), (1e6, 0.0), (1.0, 1e3)] {
        let turn = Transform::rotation([1.0, 0.2, 0.1, 0.3])
            .unwrap()
            .linear()
            .map(|row| row.map(|part| part * scale));
        let transform = Transform::from_parts(turn, [shift; 3]).unwrap();
        let ends = || device.upload(&[[-1.0, 0.0, 0.0], [1.0, 0.1, 0.0_f32]]).unwrap();
        let round = [Shape::Cylinder, Shape::Capsule].map(|shape| Geometry::new(shape, ends()));
        for geometry in [square(&device, 2.0, 0.0), ball(&device, [0.0; 3], 1.0)].into_iter().chain(round) {
            let scene = Scene::new(
                &device,
                &[Instance::new(group(&device, [(geometry, grey())]), transform)],
                &[AMBIENT],
            )
            .unwrap();
            let camera = Camera::perspective(
                [shift, shift, shift + 30.0 * scale].map(|part| part as f32),
                DOWN_Z,
                UP,
                0.01,
            );
            assert_near(&mean(&scene, &camera, 0, 64), &[0.5, 0.5, 0.5, 1.0], 1e-3);
        }
    }
}
