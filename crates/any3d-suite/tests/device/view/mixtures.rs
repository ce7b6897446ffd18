use any3d::runtime::Backend;
use any3d::splat::{Cameras, Renderer, Scene};
use any3d::view::{Field, Frame, Knot, Object, SplatMethod, Splats, VolumeMode};
use any3d_suite::devices;
use any3d_suite::vector::Vector;
use fastrand::Rng;

use super::*;

/// The harmonics' first term, for a colour.
fn term(color: f64) -> f32 {
    ((color - 0.5) / 0.282_094_791_8) as f32
}

fn ball(device: &Device, color: Vector) -> Object {
    let (means, quats) =
        (device.upload(&[[0.0; 3]]).unwrap(), device.upload(&[[1.0, 0.0, 0.0, 0.0]]).unwrap());
    let (scales, opacities) = (device.upload(&[[0.3; 3]]).unwrap(), device.upload(&[0.6]).unwrap());
    Object::splats(Splats::new(means, quats, scales, opacities, device.upload(&color.map(term)).unwrap(), 0))
        .unwrap()
}

/// Two cells, from z = -0.25 to 0.25, whose values are 0 and 2.
fn slab(device: &Device) -> Object {
    let mut field = Field::new(device.upload(&[0_u8, 2]).unwrap(), [1, 1, 2]);
    field.index_to_world[2] = [0.0, 0.0, 0.25, -0.125];
    Object::volume(field).unwrap()
}

/// The slab, which hides half along z.
fn haze(slab: &Object, color: Vector) -> (Object, Style) {
    let opacity = 1.0 - 0.5_f32.powf(1.5 / 100.0 / 0.5);
    unlit(slab, |style| style.transfer = vec![Knot::new(0.0, single(color), opacity)])
}

fn at_depth((object, style): &(Object, Style), depth: f64) -> (Object, Style) {
    (object.moved([0.0, 0.0, depth]), style.clone())
}

/// One of each kind about the origin, with its alpha along z.
fn kinds(device: &Device, color: Vector) -> Vec<((Object, Style), f64)> {
    let corners = [[-1.0, -1.3, 0.0], [1.0, -1.3, 0.0], [1.0, 1.3, 0.0], [-1.0, 1.3, 0.0]];
    let opaque = [
        Object::points(vertices(device, &[[0.0; 3]])).unwrap(),
        quad(vertices(device, &corners)),
        Object::lines(vertices(device, &corners), device.upload(&[[0, 2]]).unwrap(), None).unwrap(),
        Object::voxels(device.upload(&[[0; 3]]).unwrap(), None, [-0.25, -0.25, 0.0], 0.5).unwrap(),
        slab(device),
    ];
    let solid = |style: &mut Style| {
        (style.color, style.volume_mode, style.level) = (single(color), VolumeMode::Surface, 1.0)
    };
    let veils = [(haze(&opaque[4], color), 0.5), (unlit(&ball(device, color), |_| {}), 0.6)];
    opaque.iter().map(|object| (unlit(object, solid), 1.0)).chain(veils).collect()
}

#[test]
fn each_kind_hides_or_veils_each_other_in_either_order() {
    let (camera, middle, red, green) = (upright([5, 5], 10.0), 12, [1.0, 0.0, 0.2], [0.0, 1.0, 0.2]);
    for device in devices() {
        let (nears, fars) = (kinds(&device, red), kinds(&device, green));
        for (first, (near, alpha)) in nears.iter().enumerate() {
            // Emulated GPUs are slow, so other devices take each kind before and behind one other.
            let is_cpu = device.info().backend == Backend::Cpu;
            for (second, (far, far_alpha)) in
                fars.iter().enumerate().filter(|&(at, _)| is_cpu || at == (first + 3) % 7)
            {
                let mut objects = [at_depth(near, 2.0), at_depth(far, 3.0)];
                for _ in 0..1 + is_cpu as usize {
                    println!("kind {first} before kind {second}");
                    let shot = Shot::new(&objects, &camera);
                    shot.assert_color(
                        middle,
                        plus(red.map(|part| part * alpha), green, (1.0 - alpha) * far_alpha),
                        0.7,
                    );
                    if *alpha == 1.0 {
                        shot.assert_depth(middle, 2.0, 1e-5);
                    }
                    objects.reverse();
                }
            }
        }
    }
}

#[test]
fn a_splat_and_a_point_inside_a_volume_each_have_their_share_of_it_before_them() {
    for device in devices() {
        let point = unlit(&Object::points(vertices(&device, &[[0.0; 3]])).unwrap(), |style| {
            style.color = [0.0, 0.0, 1.0]
        });
        let (splat, haze) =
            (unlit(&ball(&device, [0.0, 1.0, 0.0]), |_| {}), haze(&slab(&device), [1.0, 0.0, 0.0]));
        let shot = Shot::new(
            &[at_depth(&haze, 2.0), at_depth(&splat, 1.9), at_depth(&point, 2.15)],
            &upright([5, 5], 10.0),
        );
        let [before, between] = [0.15, 0.25].map(|length: f64| 0.5_f64.powf(length / 0.5));
        let wanted = [1.0 - before + 0.4 * before * (1.0 - between), 0.6 * before, 0.4 * before * between];
        shot.assert_color(12, wanted, 0.7);
    }
}

#[test]
fn splats_look_as_splatting_draws_them_alone_and_as_two_objects() {
    let camera = camera().resized([35, 19]);
    for device in devices() {
        let mut rng = Rng::with_seed(4);
        let mut floats = |count: usize, low: f32, high: f32| {
            Vec::from_iter((0..count).map(|_| low + (high - low) * rng.f32()))
        };
        let (means, quats, scales) =
            (floats(3 * 40, -1.2, 1.2), floats(4 * 40, -1.0, 1.0), floats(3 * 40, 0.02, 0.4));
        let (opacities, harmonics) = (floats(40, 0.1, 1.0), floats(27 * 40, -0.7, 0.7));
        let part = |first: usize, end: usize| {
            let rows =
                |all: &[f32]| device.upload(&all[all.len() / 40 * first..all.len() / 40 * end]).unwrap();
            Splats::new(
                rows(&means).cast(),
                rows(&quats).cast(),
                rows(&scales).cast(),
                rows(&opacities),
                rows(&harmonics),
                2,
            )
        };
        let object = |splats: Splats| unlit(&Object::splats(splats).unwrap(), |_| {});
        let rows = [camera.pose.as_flattened(), &[0.0, 0.0, 0.0, 1.0]].concat();
        let pose = device.upload(&[from_fn(|at| rows[at] as f32)]).unwrap();
        let ([fx, fy], [cx, cy]) = (camera.focal, camera.centre);
        let intrinsics =
            device.upload(&[[fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0].map(|entry| entry as f32)]).unwrap();
        let assert_like = |renderer: Renderer, objects: &[(Object, Style)]| {
            let (all, shot) = (part(0, 40), Shot::new(objects, &camera));
            let scene = Scene::new(
                all.shapes(),
                all.colors(),
                Cameras::new(pose.view(), intrinsics.view(), camera.size),
            );
            let colors = renderer
                .render(&device, &scene)
                .unwrap()
                .images
                .colors
                .cast::<[f32; 3]>()
                .download()
                .unwrap();
            colors
                .iter()
                .enumerate()
                .for_each(|(pixel, color)| shot.assert_color(pixel, color.map(f64::from), 0.51));
            assert!(shot.covered() > 100);
            shot
        };
        let alone = assert_like(Renderer::default(), &[object(part(0, 40))]);
        let joined = assert_like(Renderer::default(), &[object(part(0, 15)), object(part(15, 40))]);
        alone
            .depths
            .iter()
            .enumerate()
            .for_each(|(pixel, &depth)| joined.assert_depth(pixel, depth.into(), 1e-5));
        if device.info().backend == Backend::Cpu {
            let clear = unlit(&slab(&device), |style| style.transfer = vec![Knot::new(0.0, [1.0; 3], 0.0)]);
            assert_like(Renderer::default(), &[object(part(0, 40)), clear]);
            for (kind, renderer) in
                [(SplatMethod::Surfels, Renderer::surfels()), (SplatMethod::Unscented, Renderer::unscented())]
            {
                let mut splats = part(0, 40);
                splats.kind = kind;
                assert_like(renderer, &[object(splats)]);
            }
            assert!(Frame::draw(&device, &[object(part(0, 40))], &camera, &on_black()).unwrap().is_refined());
        }
    }
}
