//! The work that checks the path tracer.

use std::sync::Arc;
use std::{panic, thread};

use super::Answer;
use crate::Device;
use crate::cloud::Transform;
use crate::render::{
    AmrBlock, Attribute, Background, Brick, Camera, CellValues, Channel, Field, Frame, Geometry, Group,
    Image, Instance, Isosurface, Light, Material, Ranks, Samples, Scene, Settings, Shape, Sky, Surface,
    Texture, ThreadRank, Volume,
};
use crate::runtime::Result;

fn answer_of(scene: &Scene, position: [f32; 3], bounces: u32) -> Result<Answer> {
    let mut frame = Frame::new(scene.device(), [8, 8], &[Channel::Depth, Channel::Normal])?;
    let camera = Camera::perspective(position, [0.0, 0.0, -1.0], [0.0, 1.0, 0.0], 0.8);
    frame.render(scene, &camera, Settings::with_bounces(bounces), 1)?;
    let mut answer = Answer::default();
    answer.exact("colours", &frame.color(&Background::Color([0.2; 4]))?.download()?);
    answer.exact("depths", &frame.depths().map_or(Ok(Vec::new()), |depths| depths.download())?);
    answer.exact("normals", &frame.normals().map_or(Ok(Vec::new()), |normals| normals.download())?);
    Ok(answer)
}

pub(super) fn surfaces(device: &Device) -> Result<Answer> {
    let ball = |center: [f32; 3]| device.upload(&[center]).map(|center| Geometry::new(Shape::Sphere, center));
    let mut floor = Material::plastic([0.8; 3], 0.3);
    let image = Image::from_bytes(device, &[2, 1], 3, &[255, 40, 0, 0, 90, 255], true)?;
    (floor.color.texture, floor.opacity) = (Some(Texture::new(image, Attribute::WorldPosition)), 0.8.into());
    let corners = device.upload(&[[-9.0, -9.0, -1.0], [9.0, -9.0, -1.0], [0.0, 9.0, -1.0_f32]])?;
    let surfaces = vec![
        Surface::new(Geometry::new(Shape::Triangle, corners), floor),
        Surface::new(ball([-1.0, 0.0, 0.0])?, Material::glass(1.5, 0.2)),
        Surface::new(ball([1.5, 1.0, 0.5])?, Material::emitter([2.0, 1.0, 0.5])),
    ];
    let image = Sky::new(device, [2, 1], &[[0.2, 0.3, 0.9], [1.0; 3]])?;
    let sky = Light::Sky {
        image,
        scale: [1.0; 3],
        up: [0.0, 0.0, 1.0],
        direction: [1.0, 0.0, 0.0],
        is_visible: true,
    };
    answer_of(&Scene::new(device, &[Group::new(device, surfaces)?.into()], &[sky])?, [0.0, 0.0, 5.0], 2)
}

pub(super) fn fields(device: &Device) -> Result<Answer> {
    let values: [f32; 512] = std::array::from_fn(|at| (at / 64 + at % 3) as f32 / 9.0);
    let corners = [[0.0; 3], [9.0, 0.0, 0.0], [0.0, 9.0, 0.0], [0.0, 0.0, 9.0]];
    let fields = [
        Field::regular(Samples::F32(device.upload(&values)?.into()), [8; 3], false)?,
        Field::sparse(device, &[Brick { origin: [0; 3], values }], &[], 1.0)?,
        Field::amr(device, &[AmrBlock { origin: [0; 3], cell_width: 1.0, size: [8; 3], values: &values }])?,
        Field::unstructured(
            device,
            &corners,
            [&[0, 1, 2, 3][..]],
            CellValues::Vertices(&[0.0, 0.3, 0.5, 1.0]),
        )?,
    ];
    let mut instances = Vec::new();
    for (at, field) in (0..).zip(fields) {
        let mut group = Group::new(device, Vec::new())?;
        group.isosurfaces.push(Isosurface::new(field.clone(), 0.3, Material::matte([0.7; 3])));
        group.volumes.push(Volume::new(field, [0.0, 1.0], vec![[1.0, 0.5, 0.2]], vec![0.3, 0.0]));
        instances.push(Instance::new(group, Transform::shift([at % 2 * -8, at / 2 * -8, 0].map(f64::from))));
    }
    answer_of(&Scene::new(device, &instances, &[Light::Ambient { radiance: [1.0; 3] }])?, [0.0, 0.0, 22.0], 0)
}

/// One rank holds a lamp, and the other a ball under it.
pub(super) fn parts(device: &Device) -> Result<Answer> {
    let work = |rank: ThreadRank, center: [f32; 3], material: Material| {
        let ball = Surface::new(Geometry::new(Shape::Sphere, device.upload(&[center])?), material);
        let ranks: Arc<dyn Ranks> = Arc::new(rank);
        answer_of(
            &Scene::part(&ranks, device, &[Group::new(device, vec![ball])?.into()], &[])?,
            [0.0, 0.0, 4.0],
            0,
        )
    };
    let [first, second] = ThreadRank::ring(2).try_into().expect("it has that many");
    thread::scope(|scope| {
        let lamp = scope.spawn(|| work(second, [1.6, 0.5, 1.5], Material::emitter([2.0, 1.0, 0.5])));
        let answer = work(first, [-0.3, 0.0, 0.0], Material::matte([0.7; 3]));
        lamp.join().unwrap_or_else(|panic| panic::resume_unwind(panic)).and(answer)
    })
}
