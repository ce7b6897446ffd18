use any3d::cloud::Transform;
use any3d::render::{Affine, Attribute, Image, Rate, Texture, Wrap};
use any3d_suite::cpu;

use super::*;

const UV: Attribute = Attribute::Custom(0);

/// The albedos of a square's pixels, from its top left.
fn albedos(geometry: Geometry, material: Material, size: [usize; 2]) -> Vec<[f32; 3]> {
    let mut camera = from_above(1.0, 2.0);
    camera.aspect = Some(1.0);
    picture(&scene(&cpu(), group(&cpu(), [(geometry, material)]), &[]), &camera, size, 0, 1)
        .albedos()
        .unwrap()
        .download()
        .unwrap()
}

/// A square whose coordinates run from zero at its top left to one.
fn mapped_square() -> Geometry {
    let corners = cpu().upload(&[[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0_f32]]).unwrap();
    square(&cpu(), 1.0, 0.0).with_attribute(UV, Rate::Vertex, corners)
}

fn reds(texture: Texture, size: [usize; 2]) -> Vec<f32> {
    let mut material = Material::matte([1.0; 3]);
    material.color.texture = Some(texture);
    albedos(mapped_square(), material, size).iter().map(|albedo| albedo[0]).collect()
}

#[test]
fn attributes_are_read_at_each_rate() {
    let (device, mut material) = (cpu(), Material::matte([1.0; 3]));
    material.color.attribute = Some(Attribute::Color);
    let corners = [
        [-1.0, -1.0, 0.0],
        [0.0, -1.0, 0.0],
        [1.0, -1.0, 0.0],
        [-1.0, 1.0, 0.0],
        [0.0, 1.0, 0.0],
        [1.0, 1.0, 0.0_f32],
    ];
    let halves = Geometry::new(Shape::Quad, device.upload(&corners).unwrap())
        .with_indices(device.upload(&[[0, 1, 4, 3], [1, 2, 5, 4_u32]]).unwrap());
    let cases: [(Rate, &[f32], [f32; 4]); 4] = [
        (Rate::Constant, &[0.3], [0.3; 4]),
        (Rate::Shape, &[0.2, 0.6], [0.2, 0.2, 0.6, 0.6]),
        (Rate::Vertex, &[0.0, 0.4, 0.0, 0.0, 0.4, 0.0], [0.1, 0.3, 0.3, 0.1]),
        (Rate::Corner, &[0.0, 0.4, 0.4, 0.0, 0.8, 0.8, 1.0, 1.0], [0.1, 0.3, 0.9, 0.9]),
    ];
    for (rate, values, wanted) in cases {
        let geometry = halves.clone().with_attribute(Attribute::Color, rate, device.upload(values).unwrap());
        assert_near(
            albedos(geometry, material.clone(), [4, 1]).as_flattened(),
            wanted.map(|red| [red, 0.0, 0.0]).as_flattened(),
            1e-5,
        );
    }
    assert_eq!(albedos(halves, material.clone(), [1, 1]), [[1.0; 3]]);

    let ends = device.upload(&[[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0_f32]]).unwrap();
    let colors = device.upload(&[[1.0, 0.0, 0.0], [0.0, 0.0, 1.0_f32]]).unwrap();
    let rod = Geometry::new(Shape::Cylinder, ends).with_radius(0.5).with_attribute(
        Attribute::Color,
        Rate::Vertex,
        colors,
    );
    assert_near(albedos(rod, material, [2, 1]).as_flattened(), &[0.75, 0.0, 0.25, 0.25, 0.0, 0.75], 1e-5);
}

#[test]
fn images_of_each_dimension_are_filtered() {
    let image = |size: &[usize], texels: &[f32]| Image::from_floats(&cpu(), size, 1, texels).unwrap();
    let mut texture = Texture::new(image(&[2], &[0.0, 0.8]), UV);
    texture.wrap = [Wrap::Clamp; 3];
    assert_near(&reds(texture.clone(), [4, 1]), &[0.0, 0.2, 0.6, 0.8], 1e-5);
    texture.image = Some(image(&[2, 2], &[0.0, 0.4, 0.8, 1.0]));
    assert_near(&reds(texture.clone(), [2, 2]), &[0.0, 0.4, 0.8, 1.0], 1e-5);
    assert_near(&reds(texture.clone(), [1, 1]), &[0.55], 1e-5);
    texture.image = Some(image(&[1, 2, 2], &[0.0, 0.4, 0.8, 1.0]));
    texture.before = Affine::scaled([1.0; 4], [0.0, 0.0, 0.625, 0.0]);
    assert_near(&reds(texture, [1, 2]), &[0.6, 0.85], 1e-5);
}

#[test]
fn each_wrap_continues_an_image() {
    let mut texture = Texture::new(Image::from_floats(&cpu(), &[2], 1, &[0.2, 0.6]).unwrap(), UV);
    (texture.before, texture.border) = (Affine::scaled([3.0; 4], [-1.0; 4]), [1.0; 4]);
    let cases = [
        (Wrap::Repeat, [0.2, 0.6, 0.2, 0.6, 0.2, 0.6], 0.4),
        (Wrap::Mirror, [0.6, 0.2, 0.2, 0.6, 0.6, 0.2], 0.2),
        (Wrap::Clamp, [0.2, 0.2, 0.2, 0.6, 0.6, 0.6], 0.2),
        (Wrap::Border, [1.0, 1.0, 0.2, 0.6, 1.0, 1.0], 0.6),
    ];
    for (wrap, texels, at_zero) in cases {
        texture.wrap = [wrap; 3];
        for is_nearest in [true, false] {
            texture.is_nearest = is_nearest;
            assert_near(&reds(texture.clone(), [6, 1]), &texels, 1e-5);
        }
        let mut edge = texture.clone();
        edge.before = Affine::scaled([0.0; 4], [0.0; 4]);
        assert_near(&reds(edge, [1, 1]), &[at_zero], 1e-5);
    }
}

#[test]
fn bytes_are_linear_or_srgb_and_their_alpha_can_cut_holes() {
    let image =
        |is_srgb| Image::from_bytes(&cpu(), &[2, 1], 4, &[128, 0, 0, 128, 255, 0, 0, 127], is_srgb).unwrap();
    let mut texture = Texture::new(image(false), UV);
    assert_near(&reds(texture.clone(), [2, 1]), &[128.0 / 255.0, 1.0], 1e-5);
    texture.image = Some(image(true));
    assert_near(&reds(texture.clone(), [2, 1]), &[0.215_861, 1.0], 1e-5);

    let mut material = Material::matte([1.0; 3]);
    (material.color.texture, material.color_has_opacity, material.cutoff) =
        (Some(texture.clone()), true, Some(0.5));
    assert_near(
        albedos(mapped_square(), material, [2, 1]).as_flattened(),
        &[0.215_861, 0.0, 0.0, 0.0, 0.0, 0.0],
        1e-5,
    );
    texture.after = Affine::spread(3);
    assert_near(&reds(texture, [2, 1]), &[128.0 / 255.0, 127.0 / 255.0], 1e-5);
}

#[test]
fn normals_are_interpolated_mapped_and_transformed() {
    let device = cpu();
    let normal = |geometry: Geometry, material: &Material, transform: Transform| {
        let scene = Scene::new(
            &device,
            &[Instance::new(group(&device, [(geometry, material.clone())]), transform)],
            &[],
        )
        .unwrap();
        picture(&scene, &from_above(1.0, 1.0), [1, 1], 0, 1).normals().unwrap().download().unwrap()[0]
    };
    let constant = |name, value: [f32; 4]| {
        mapped_square().with_attribute(name, Rate::Constant, device.upload(&[value]).unwrap())
    };
    let mut material = Material::matte([1.0; 3]);
    let wide = Transform::from_parts([[4.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], [0.0; 3]).unwrap();
    assert_near(
        &normal(constant(Attribute::Normal, [3.0, 0.0, 1.0, 0.0]), &material, wide),
        &[0.6, 0.0, 0.8],
        1e-5,
    );

    material.normal_map =
        Some(Texture::new(Image::from_floats(&device, &[1, 1], 3, &[1.0, 2.0, 2.0]).unwrap(), UV));
    // The second coordinate grows downward.
    assert_near(
        &normal(mapped_square(), &material, Transform::IDENTITY),
        &[1.0, -2.0, 2.0].map(|part| part / 3.0),
        1e-5,
    );
    let turned = constant(Attribute::Tangent, [0.0, 1.0, 0.0, 1.0]);
    assert_near(
        &normal(turned, &material, Transform::IDENTITY),
        &[-2.0, 1.0, 2.0].map(|part| part / 3.0),
        1e-5,
    );
}
