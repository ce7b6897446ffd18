//! The lights and the cameras.

use std::array::from_fn;

use crate::formats::{self, Geometry, Image, srgb_to_linear};
use crate::render::{
    self, Attribute, Camera, Channel, Frame, Group, Light, Material, Rate, Scene, Settings, Surface,
};
use crate::rendering::Finish;
use crate::view::Viewpoint;
use crate::view::vector::{difference, narrow};
use crate::{Device, Result};

/// How far apart the scans, the mesh and the splats lie along x, so that a viewer shows them side by side.
pub(super) const APART: f64 = 3.0;

const DISTANCE: f64 = 5.0;
/// The vertical field of view in degrees, which holds the shell from all sides.
const FOV: f64 = 27.5;

const SKY: Light = Light::Ambient { radiance: [0.36, 0.4, 0.48] };
const SUN: Light = Light::Directional {
    direction: [0.4, -0.42, -0.85],
    irradiance: [2.6, 2.45, 2.2],
    angular_diameter: 0.2,
};

/// A view of the shell from so many degrees to its right and above it, in a picture of six by five.
pub(super) fn viewpoint(azimuth: f64, elevation: f64, width: u32) -> Viewpoint {
    let ((right, front), (up, level)) = (azimuth.to_radians().sin_cos(), elevation.to_radians().sin_cos());
    let eye = [right * level, up, front * level].map(|part| DISTANCE * part);
    Viewpoint::new(eye, [0.0; 3], [0.0, 1.0, 0.0], FOV, [width, width * 5 / 6])
}

/// The one that shows it best.
pub(super) fn best_viewpoint(width: u32) -> Viewpoint {
    let mut viewpoint = viewpoint(-9.0, 21.0, width);
    viewpoint.fov *= 0.92;
    viewpoint
}

pub(super) fn shifted(mut viewpoint: Viewpoint, along_x: f64) -> Viewpoint {
    viewpoint.eye[0] += along_x;
    viewpoint.target[0] += along_x;
    viewpoint
}

/// The direction through the middle of a pixel, of length one.
pub(super) fn ray(camera: &formats::Camera, pixel: usize) -> [f64; 3] {
    let place = [pixel % camera.size[0] as usize, pixel / camera.size[0] as usize];
    let [x, y] = from_fn(|axis| (place[axis] as f64 + 0.5 - camera.centre[axis]) / camera.focal[axis]);
    let [right, down, forward] = camera.pose;
    from_fn(|axis| (x * right[axis] + y * down[axis] + forward[axis]) / x.hypot(y).hypot(1.0))
}

/// The mesh with its colours, under a glaze.
pub(super) fn glazed(device: &Device, mesh: &Geometry) -> Result<Surface> {
    let colors = Vec::from_iter(mesh.colors.iter().flatten().map(|color| color.map(srgb_to_linear)));
    let normals = mesh.normals.as_deref().unwrap_or_default();
    let geometry =
        render::Geometry::mesh(device.upload(&mesh.positions.to_f32())?, device.upload(&mesh.faces)?)
            .with_attribute(Attribute::Normal, Rate::Vertex, device.upload(normals)?)
            .with_attribute(Attribute::Color, Rate::Vertex, device.upload(&colors)?);
    let mut material = Material::plastic([1.0; 3], 0.28);
    material.color.attribute = Some(Attribute::Color);
    Ok(Surface::new(geometry, material))
}

pub(super) fn scene(device: &Device, mesh: &Geometry) -> Result<Scene> {
    Ok(Scene::new(device, &[Group::new(device, vec![glazed(device, mesh)?])?.into()], &[SKY, SUN])?)
}

pub(super) fn trace(scene: &Scene, viewpoint: &Viewpoint, samples: u32, bounces: u32) -> Result<Frame> {
    let Viewpoint { eye, target, up, fov, size, .. } = *viewpoint;
    let [position, forward, up] = [eye, difference(target, eye), up].map(narrow);
    let camera = Camera::perspective(position, forward, up, fov.to_radians() as f32);
    let mut settings = Settings::with_bounces(bounces);
    settings.max_indirect = 1.5;
    let mut frame = Frame::new(scene.device(), size.map(|side| side as usize), &[Channel::Depth])?;
    frame.render(scene, &camera, settings, samples)?;
    Ok(frame)
}

/// With an alpha, and no background.
pub(super) fn develop(frame: &Frame) -> Result<Image> {
    Finish { background: None, ..Finish::default() }.image(frame)
}
