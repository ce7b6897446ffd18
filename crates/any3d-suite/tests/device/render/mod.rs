//! The path tracer, against closed forms.

mod agreement;
mod cameras;
mod fields;
mod frames;
mod lights;
mod materials;
mod media;
mod parts;
mod shared;
mod textures;

use any3d::Device;
use any3d::render::{
    Background, Camera, Channel, Frame, Geometry, Group, Instance, Light, Material, Projection, Scene,
    Settings, Shape, Sky, Surface,
};
use any3d::runtime::Backend;

const UP: [f32; 3] = [0.0, 1.0, 0.0];
const DOWN_Z: [f32; 3] = [0.0, 0.0, -1.0];
const AMBIENT: Light = Light::Ambient { radiance: [1.0; 3] };
const CHANNELS: &[Channel] = &[
    Channel::Depth,
    Channel::Normal,
    Channel::Albedo,
    Channel::PrimitiveId,
    Channel::ObjectId,
    Channel::InstanceId,
];

/// The devices that take many samples in little time. An AMD GPU may be an emulated one.
fn fast_devices() -> Vec<Device> {
    let is_fast = |device: &Device| matches!(device.info().backend, Backend::Cpu | Backend::Cuda);
    any3d_suite::devices().into_iter().filter(is_fast).collect()
}

/// A square about the z axis, which faces up.
fn square(device: &Device, half: f32, z: f32) -> Geometry {
    let corners = [[-half, -half, z], [half, -half, z], [half, half, z], [-half, half, z]];
    Geometry::new(Shape::Quad, device.upload(&corners).unwrap())
}

fn ball(device: &Device, center: [f32; 3], radius: f32) -> Geometry {
    Geometry::new(Shape::Sphere, device.upload(&[center]).unwrap()).with_radius(radius)
}

fn group(device: &Device, surfaces: impl IntoIterator<Item = (Geometry, Material)>) -> Group {
    Group::new(
        device,
        surfaces.into_iter().map(|(geometry, material)| Surface::new(geometry, material)).collect(),
    )
    .unwrap()
}

fn scene(device: &Device, group: Group, lights: &[Light]) -> Scene {
    Scene::new(device, &[Instance::from(group)], lights).unwrap()
}

fn floor(device: &Device, material: Material, lights: &[Light]) -> Scene {
    scene(device, group(device, [(square(device, 100.0, 0.0), material)]), lights)
}

fn sky(device: &Device, size: [usize; 2], pixels: &[[f32; 3]]) -> Light {
    let image = Sky::new(device, size, pixels).unwrap();
    Light::Sky { image, scale: [1.0; 3], up: [0.0, 0.0, 1.0], direction: [1.0, 0.0, 0.0], is_visible: true }
}

fn uniform_sky(device: &Device) -> Light {
    sky(device, [1, 1], &[[1.0; 3]])
}

/// Looks down from a height at a square with this side.
fn from_above(z: f32, side: f32) -> Camera {
    Camera::new([0.0, 0.0, z], DOWN_Z, UP, Projection::Orthographic { height: side })
}

/// Looks at the origin alone, from half a unit away and at an angle from the z axis.
fn at_origin(degrees: f32) -> Camera {
    let (sine, cosine) = degrees.to_radians().sin_cos();
    Camera::new(
        [0.5 * sine, 0.0, 0.5 * cosine],
        [-sine, 0.0, -cosine],
        UP,
        Projection::Orthographic { height: 1e-4 },
    )
}

fn picture(scene: &Scene, camera: &Camera, size: [usize; 2], bounces: u32, samples: u32) -> Frame {
    let mut frame = Frame::new(scene.device(), size, CHANNELS).unwrap();
    frame.render(scene, camera, Settings::with_bounces(bounces), samples).unwrap();
    frame
}

fn colors(frame: &Frame) -> Vec<[f32; 4]> {
    frame.color(&Background::TRANSPARENT).unwrap().download().unwrap()
}

/// The colours, the depths, the normals and albedos, and the ids.
type Everything = (Vec<[f32; 4]>, Vec<f32>, [Vec<[f32; 3]>; 2], [Vec<u32>; 3]);

fn everything(frame: &Frame) -> Everything {
    let ids = [frame.primitive_ids(), frame.object_ids(), frame.instance_ids()]
        .map(|ids| ids.unwrap().download().unwrap());
    let guides = [frame.normals(), frame.albedos()].map(|means| means.unwrap().download().unwrap());
    (colors(frame), frame.depths().unwrap().download().unwrap(), guides, ids)
}

/// The mean colour and opacity of sixteen pixels.
fn mean(scene: &Scene, camera: &Camera, bounces: u32, samples: u32) -> [f32; 4] {
    let pixels = colors(&picture(scene, camera, [4, 4], bounces, samples));
    [0, 1, 2, 3].map(|part| pixels.iter().map(|pixel| pixel[part]).sum::<f32>() / 16.0)
}

#[track_caller]
fn assert_within_1_percent(got: f32, wanted: f32, case: impl std::fmt::Debug) {
    assert!((got - wanted).abs() <= 0.01 * wanted, "{case:?}: {got} is not {wanted}");
}

#[track_caller]
fn assert_near(got: &[f32], wanted: &[f32], tolerance: f32) {
    assert_eq!(got.len(), wanted.len());
    assert!(
        got.iter().zip(wanted).all(|(a, b)| a == b || (a - b).abs() <= tolerance),
        "{got:?} is not {wanted:?}"
    );
}
