//! Splats that stay on a device, to be drawn from many cameras.

use std::array::from_fn;

use super::discs::{self, Disc};
use super::{Object, Picture, SplatMethod, Splats};
use crate::formats::{Camera, SplatCloud, SplatKind};
use crate::splat::{Cameras, Colors, Depth, Images, Renderer, Scene};
use crate::{Buffer, Device, Result};

/// A pixel that is less opaque has no depth.
const MIN_DEPTH_ALPHA: f32 = 0.5;

/// A [`SplatCloud`] on a device, with the renderer for its kind. Only a camera's pinhole part counts.
pub struct SplatScene {
    renderer: Renderer,
    splats: Splats,
    /// For surfels, each one's label on the device and its plane on the host.
    surfels: Option<(Buffer<f32>, Vec<Disc>)>,
}

impl SplatScene {
    /// Copies a cloud to a device. Splats that are not [drawable](SplatCloud::is_drawable) are never seen.
    pub fn upload(device: &Device, cloud: &SplatCloud) -> Result<Self> {
        let (splats, all) = (splats_of(device, cloud)?, 0..cloud.len());
        let surfels = (cloud.kind == SplatKind::Surfels).then(|| {
            let labels = device.upload(&Vec::from_iter(all.clone().map(discs::label)));
            labels.map(|labels| (labels, all.map(|surfel| Disc::of(cloud, surfel)).collect()))
        });
        let renderer = splats.kind.renderer(middle_extent(&cloud.means));
        Ok(Self { renderer, splats, surfels: surfels.transpose()? })
    }

    /// What a camera sees.
    pub fn render(&self, camera: &Camera) -> Result<Picture> {
        let images = self.blend(camera, self.splats.colors(), Depth::None)?;
        let colors = self.splats.means.device().download(images.colors.view().cast())?;
        Ok(Picture { size: camera.size, colors, alphas: images.alphas.download()? })
    }

    /// Each pixel's depth along the camera's z, by rows from the top. It is 0 where the alpha is below a half.
    ///
    /// Surfels give the median depth: where the ray meets the one at which the alpha passes a half. Other kinds
    /// give the expected depth: the mean of the centres' depths, by their weights in the pixel.
    pub fn render_depth(&self, camera: &Camera) -> Result<Vec<f32>> {
        let (mut depths, alphas) = match &self.surfels {
            None => {
                let images = self.blend(camera, Colors::NONE, Depth::Expected)?;
                (images.colors.download()?, images.alphas)
            }
            Some((labels, discs)) => {
                let images = self.blend(camera, Colors::plain(labels.view(), 1), Depth::None)?;
                let (eye, labels) = (camera.position(), images.medians.download()?);
                let depth = |(pixel, label)| {
                    discs::labelled(discs, label)
                        .map_or(0.0, |disc| disc.depth(camera, eye, discs::ray(camera, pixel)))
                };
                (labels.into_iter().enumerate().map(depth).collect::<Vec<_>>(), images.alphas)
            }
        };
        for (depth, _) in
            depths.iter_mut().zip(alphas.download()?).filter(|&(_, alpha)| alpha < MIN_DEPTH_ALPHA)
        {
            *depth = 0.0;
        }
        Ok(depths)
    }

    fn blend(&self, camera: &Camera, colors: Colors, depth: Depth) -> Result<Images> {
        let (device, [fx, fy], [cx, cy]) = (self.splats.means.device(), camera.focal, camera.centre);
        let rows = [camera.pose[0], camera.pose[1], camera.pose[2], [0.0, 0.0, 0.0, 1.0]];
        let pose = device.upload(&[from_fn(|at| rows[at / 4][at % 4] as f32)])?;
        let intrinsics =
            device.upload(&[[fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0].map(|entry| entry as f32)])?;
        let cameras = Cameras::new(pose.view(), intrinsics.view(), camera.size);
        let scene = Scene::new(self.splats.shapes(), colors, cameras);
        let mut renderer = self.renderer;
        renderer.depth = depth;
        Ok(renderer.render(device, &scene)?.images)
    }
}

/// Copies a cloud to a device, to be drawn in a [`Frame`](super::Frame).
pub fn upload_splats(device: &Device, cloud: &SplatCloud) -> Result<Object> {
    Ok(Object::splats(splats_of(device, cloud)?)?)
}

fn splats_of(device: &Device, cloud: &SplatCloud) -> Result<Splats> {
    cloud.validate()?;
    let is_flat = cloud.kind == SplatKind::Surfels;
    let scales = |&[x, y, z]: &[f32; 3]| [x.exp(), y.exp(), if is_flat { 0.0 } else { z.exp() }];
    // The renderer passes over what is not finite, but does not look at the colours for it.
    let opacity = |splat| match cloud.is_drawable(splat) {
        true => 1.0 / (1.0 + (-cloud.opacity_logits[splat]).exp()),
        false => f32::NAN,
    };
    let mut splats = Splats::new(
        device.upload(&cloud.means)?,
        device.upload(&cloud.quats)?,
        device.upload(&Vec::from_iter(cloud.log_scales.iter().map(scales)))?,
        device.upload(&Vec::from_iter((0..cloud.len()).map(opacity)))?,
        device.upload(cloud.harmonics.as_flattened())?,
        cloud.degree,
    );
    splats.kind = match cloud.kind {
        SplatKind::Antialiased => SplatMethod::Antialiased,
        SplatKind::Surfels => SplatMethod::Surfels,
        SplatKind::Unscented => SplatMethod::Unscented,
        _ => SplatMethod::Gaussians,
    };
    Ok(splats)
}

/// The longest side of the box that has the middle nine tenths of the points along each axis.
fn middle_extent(points: &[[f32; 3]]) -> f32 {
    let side = |axis: usize| {
        let mut values =
            Vec::from_iter(points.iter().step_by(points.len() / 4096 + 1).map(|point| point[axis]));
        values.sort_by(f32::total_cmp);
        let middle = &values[values.len() / 20..values.len() - values.len() / 20];
        middle.last().zip(middle.first()).map_or(0.0, |(high, low)| high - low)
    };
    (0..3).map(side).fold(0.0, f32::max)
}
