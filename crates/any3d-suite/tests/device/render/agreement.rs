//! Every device gives the CPU's picture.

use std::sync::Arc;

use any3d::cloud::Transform;
use any3d::render::{Attribute, Image, Isosurface, Texture, Volume};
use any3d_suite::{cpu, devices};

use super::fields::each_kind;
use super::*;

/// One of each kind.
pub fn still_life_lights(device: &Device) -> [Light; 5] {
    [
        Light::Ambient { radiance: [0.1; 3] },
        sky(device, [2, 2], &[[0.3; 3], [0.1, 0.2, 0.5], [0.0; 3], [0.1; 3]]),
        Light::Directional { direction: [1.0, 0.5, -1.0], irradiance: [1.0; 3], angular_diameter: 0.1 },
        Light::Spot {
            position: [0.0, -2.0, 2.0],
            direction: [0.0, 1.0, -1.0],
            intensity: [4.0; 3],
            opening: 1.0,
            falloff: 0.2,
        },
        Light::Quad {
            corner: [0.0, 0.0, 3.0],
            edges: [UP, [1.0, 0.0, 0.0]],
            radiance: [3.0; 3],
            sides: [true; 2],
            is_visible: true,
        },
    ]
}

/// Instances of triangles, spheres, cylinders and more, under each kind of light.
pub fn still_life(device: &Device, is_transparent: bool) -> (Scene, Camera) {
    let ends = || device.upload(&[[-0.8, 0.5, 0.2], [0.3, 0.7, 0.6_f32]]).unwrap();
    let (mut checked, mut veil) = (Material::plastic([0.9; 3], 0.4), Material::matte([0.2, 0.8, 0.2]));
    let image =
        Image::from_bytes(device, &[2, 2], 3, &[255, 0, 0, 0, 255, 0, 0, 0, 255, 200, 200, 200], true)
            .unwrap();
    checked.color.texture = Some(Texture::new(image, Attribute::ObjectPosition));
    veil.opacity = if is_transparent { 0.5 } else { 1.0 }.into();
    let things = Arc::new(group(
        device,
        [
            (ball(device, [0.0, -0.3, 0.4], 0.4), Material::glass(1.5, 0.1)),
            (ball(device, [0.7, 0.0, 0.2], 0.2), Material::emitter([2.0, 1.0, 0.5])),
            (Geometry::new(Shape::Cylinder, ends()).with_radius(0.2), Material::metal([0.9, 0.6, 0.2], 0.3)),
            (square(device, 0.4, 1.0), veil),
        ],
    ));
    let moved = Transform::shift([1.0, 1.0, 0.0]) * Transform::rotation([1.0, 0.0, 0.0, 2.0]).unwrap();
    let instances = [
        Instance::new(things.clone(), Transform::IDENTITY),
        Instance::new(things, moved),
        group(device, [(square(device, 2.0, 0.0), checked)]).into(),
    ];
    let lens = Projection::Perspective { fov_y: 0.6, aperture_radius: 0.02, focus_distance: 4.0 };
    (
        Scene::new(device, &instances, &still_life_lights(device)).unwrap(),
        Camera::new([0.3, -3.0, 3.0], [0.0, 1.1, -0.9], [0.0, 0.0, 1.0], lens),
    )
}

fn assert_agreed(size: [usize; 2], bounces: u32, build: impl Fn(&Device) -> (Scene, Camera)) {
    let render = |device: &Device| {
        let (scene, camera) = build(device);
        everything(&picture(&scene, &camera, size, bounces, 2))
    };
    let wanted = render(&cpu());
    assert!(wanted.0.iter().filter(|pixel| pixel[0] > 0.0).count() > wanted.0.len() / 4);
    for device in &devices()[1..] {
        assert!(render(device) == wanted, "{device} differs from the CPU");
    }
}

#[test]
fn surfaces_look_the_same_on_every_device() {
    for is_transparent in [false, true] {
        assert_agreed([14, 10], 5, |device| still_life(device, is_transparent));
    }
}

#[test]
fn fields_look_the_same_on_every_device() {
    assert_agreed([12, 4], 1, |device| {
        let place = |(at, field): (usize, any3d::render::Field)| {
            let mut both = group(device, []);
            both.isosurfaces.push(Isosurface::new(field.clone(), -0.5, Material::matte([0.8; 3])));
            both.volumes.push(Volume::new(
                field,
                [-1.5, 0.0],
                vec![[1.0, 0.5, 0.2], [0.2, 0.5, 1.0]],
                vec![0.0, 2.0],
            ));
            Instance::new(both, Transform::shift([1.5 * at as f64 - 2.25, 0.0, 0.0]))
        };
        let fields = each_kind(device, |[x, y, z]| -(x * x + y * y + z * z).sqrt());
        let instances: Vec<_> = fields.into_iter().enumerate().map(place).collect();
        (Scene::new(device, &instances, &[AMBIENT]).unwrap(), from_above(3.0, 1.8))
    });
}
