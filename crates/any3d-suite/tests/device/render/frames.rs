use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use any3d::cloud::Transform;
use any3d::ray::{Forest, Queue, Traversal, Wanted};
use any3d::render::{Attribute, NO_ID, Rate};
use any3d_suite::cpu;

use super::agreement::still_life;
use super::*;

#[test]
fn channels_tell_what_each_pixel_sees() {
    let device = cpu();
    let balls =
        Geometry::new(Shape::Sphere, device.upload(&[[-3.0, 0.0, 0.0], [-1.3, 0.0, 0.0_f32]]).unwrap())
            .with_radius(0.5);
    let mut cone =
        Geometry::new(Shape::Cone, device.upload(&[[1.0, -1.0, 0.0], [1.0, 1.0, 0.0_f32]]).unwrap());
    cone.radii = Some(device.upload(&[1.5, 0.0_f32]).unwrap().into());
    let mut surfaces = vec![
        Surface::new(balls, Material::matte([0.1, 0.2, 0.3])),
        Surface::new(cone, Material::matte([0.4; 3])),
    ];
    (surfaces[0].id, surfaces[1].id) = (7, 8);
    let group = Arc::new(Group::new(&device, surfaces).unwrap());
    let mut instances =
        [0.0, 8.0].map(|x| Instance::new(group.clone(), Transform::shift([x - 1.0, 0.0, x / 8.0])));
    (instances[0].id, instances[1].id) = (20, 21);

    let frame = picture(&Scene::new(&device, &instances, &[]).unwrap(), &from_above(3.0, 2.0), [5, 1], 0, 1);
    let ids = [frame.primitive_ids(), frame.object_ids(), frame.instance_ids()]
        .map(|ids| ids.unwrap().download().unwrap());
    assert_eq!(ids, [[0, 1, 0, NO_ID, 0], [7, 7, 8, NO_ID, 7], [20, 20, 20, NO_ID, 21]]);
    assert_near(&frame.depths().unwrap().download().unwrap(), &[2.5, 2.6, 2.25, f32::INFINITY, 1.5], 1e-4);
    let normals = [[0.0, 0.0, 1.0], [0.6, 0.0, 0.8], [0.0, 0.6, 0.8], [0.0; 3], [0.0, 0.0, 1.0]];
    assert_near(frame.normals().unwrap().download().unwrap().as_flattened(), normals.as_flattened(), 1e-4);
    assert_eq!(frame.albedos().unwrap().download().unwrap()[1..4], [[0.1, 0.2, 0.3], [0.4; 3], [0.0; 3]]);
}

#[test]
fn samples_add_up_alike_in_any_portions() {
    let (scene, camera) = still_life(&cpu(), false);
    let mut frame = picture(&scene, &from_above(1.0, 1.0), [27, 22], 3, 1);
    frame.restart();
    for samples in [1, 0, 6, 63] {
        frame.render(&scene, &camera, Settings::with_bounces(3), samples).unwrap();
    }
    let whole = picture(&scene, &camera, [27, 22], 3, 70);
    assert_eq!(frame.samples(), 70);
    assert_near(colors(&frame).as_flattened(), colors(&whole).as_flattened(), 1e-4);
    assert_eq!(frame.depths().unwrap().download().unwrap(), whole.depths().unwrap().download().unwrap());
}

#[test]
fn the_background_shows_by_the_share_that_nothing_covers() {
    let device = cpu();
    let mut camera = from_above(1.0, 1.0);
    camera.position[0] = 100.0;
    let frame = picture(&floor(&device, Material::emitter([0.5, 0.0, 0.0]), &[]), &camera, [3, 1], 0, 64);
    let blue = Background::Image([1, 2], vec![[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 2.0, 1.0]]);
    let wanted = [[0.5, 0.0, 0.0, 1.0], [0.25, 0.0, 0.5, 1.0], [0.0, 0.0, 1.0, 1.0]];
    assert_near(frame.color(&blue).unwrap().download().unwrap().as_flattened(), wanted.as_flattened(), 0.02);
    let bytes = frame.srgb(&Background::Color([0.0, 0.002, 7.0, 0.0])).unwrap().download().unwrap();
    assert_eq!([bytes[0], bytes[2]], [[188, 0, 0, 255], [0, 7, 255, 0]]);
}

#[test]
fn a_group_takes_new_places_and_materials() {
    let device = cpu();
    let mut moving = group(&device, [(square(&device, 1.0, 0.0), Material::matte([1.0; 3]))]);
    moving.refit(vec![Surface::new(square(&device, 1.0, -2.0), Material::matte([1.0; 3]))]).unwrap();
    moving.materials_mut().for_each(|material| *material = Material::emitter([3.0; 3]));
    let frame = picture(&scene(&device, moving, &[]), &from_above(1.0, 1.0), [1, 1], 0, 1);
    assert_eq!((colors(&frame)[0][0], frame.depths().unwrap().download().unwrap()[0]), (3.0, 3.0));
}

#[test]
fn all_rays_go_through_the_traversal() {
    struct Counted(Arc<Forest>, Arc<AtomicUsize>);
    impl Traversal for Counted {
        fn trace(&self, queue: Queue<'_>, wanted: Wanted) -> any3d::runtime::Result<()> {
            self.1.fetch_add(1, Ordering::Relaxed);
            self.0.trace(queue, wanted)
        }
    }
    let (calls, sun) =
        (Arc::default(), Light::Point { position: [0.0, 0.0, 1.0], intensity: [std::f32::consts::PI; 3] });
    let scene = floor(&cpu(), Material::matte([0.5; 3]), &[sun])
        .with_traversal(|own| Arc::new(Counted(own, Arc::clone(&calls))));
    assert_within_1_percent(mean(&scene, &at_origin(0.0), 1, 1)[0], 0.5, "the floor");
    assert_eq!(calls.load(Ordering::Relaxed), 4);
}

#[test]
fn bad_arguments_are_named() {
    #[track_caller]
    fn assert_names<T>(result: any3d::runtime::Result<T>, name: &str) {
        let message = result.err().expect("an error").to_string();
        assert!(message.starts_with(&format!("`{name}`")), "{message}");
    }
    let device = cpu();
    assert_names(Frame::new(&device, [0, 4], &[]), "size");
    assert_names(Frame::new(&device, [1 << 40, 1 << 40], &[]), "size");
    let short = square(&device, 1.0, 0.0).with_attribute(
        Attribute::Color,
        Rate::Vertex,
        device.upload(&[0.0_f32; 3]).unwrap(),
    );
    assert_names(Group::new(&device, vec![Surface::new(short, Material::matte([1.0; 3]))]), "attributes");
    let dark = group(&device, [(square(&device, 1.0, 0.0), Material::matte([f32::NAN; 3]))]);
    assert_names(Scene::new(&device, &[dark.into()], &[]), "color");
    let lost = Light::Directional { direction: [0.0; 3], irradiance: [1.0; 3], angular_diameter: 0.0 };
    assert_names(Scene::new(&device, &[], &[lost]), "direction");

    let (empty, mut frame) =
        (Scene::new(&device, &[], &[]).unwrap(), Frame::new(&device, [2, 2], &[]).unwrap());
    assert_names(
        frame.render(&empty, &Camera::perspective([0.0; 3], DOWN_Z, UP, 45.0), Settings::default(), 1),
        "fov_y",
    );
    assert_names(frame.color(&Background::Image([0, 0], Vec::new())), "background");
    frame.render(&empty, &Camera::perspective([0.0; 3], UP, UP, 1.0), Settings::default(), 1).unwrap();
    assert_eq!(colors(&frame), [[0.0; 4]; 4]);
}
