//! Splats that stay on a device, to be drawn from many cameras.

use std::array::from_fn;

use super::Picture;
use super::discs::{self, Disc};
use crate::formats::{Camera, SplatCloud, SplatKind};
use crate::splat::{Cameras, Colors, Depth, Images, Renderer, Scene, Splats};
use crate::{Buffer, Device, Result};

/// A pixel that is less opaque has no depth.
const MIN_DEPTH_ALPHA: f32 = 0.5;

/// A [`SplatCloud`] on a device, with the renderer for its kind. Only a camera's pinhole part counts.
pub struct SplatScene {
    renderer: Renderer,
    means: Buffer<[f32; 3]>,
    quats: Buffer<[f32; 4]>,
    scales: Buffer<[f32; 3]>,
    opacities: Buffer<f32>,
    harmonics: Buffer<f32>,
    degree: u32,
    /// For surfels, each one's label on the device and its plane on the host.
    surfels: Option<(Buffer<f32>, Vec<Disc>)>,
}

impl SplatScene {
    /// Copies a cloud to a device. Splats that are not [drawable](SplatCloud::is_drawable) are never seen.
    pub fn upload(device: &Device, cloud: &SplatCloud) -> Result<Self> {
        cloud.validate()?;
        let (all, is_flat) = (0..cloud.len(), cloud.kind == SplatKind::Surfels);
        let scales = |&[x, y, z]: &[f32; 3]| [x, y, if is_flat { 0.0 } else { z }].map(f32::exp);
        // The renderer passes over what is not finite, but does not look at the colours for it.
        let opacity = |splat| match cloud.is_drawable(splat) {
            true => 1.0 / (1.0 + (-cloud.opacity_logits[splat]).exp()),
            false => f32::NAN,
        };
        let surfels = is_flat.then(|| {
            let labels = device.upload(&Vec::from_iter(all.clone().map(discs::label)));
            labels.map(|labels| (labels, all.clone().map(|surfel| Disc::of(cloud, surfel)).collect()))
        });
        Ok(Self {
            renderer: renderer_for(cloud),
            means: device.upload(&cloud.means)?,
            quats: device.upload(&cloud.quats)?,
            scales: device.upload(&Vec::from_iter(cloud.log_scales.iter().map(scales)))?,
            opacities: device.upload(&Vec::from_iter(all.map(opacity)))?,
            harmonics: device.upload(cloud.harmonics.as_flattened())?,
            degree: cloud.degree,
            surfels: surfels.transpose()?,
        })
    }

    /// What a camera sees.
    pub fn render(&self, camera: &Camera) -> Result<Picture> {
        let colors = Colors::harmonics(self.harmonics.view(), (self.degree as usize + 1).pow(2), self.degree);
        let images = self.blend(camera, colors, Depth::None)?;
        let colors = self.means.device().download(images.colors.view().cast())?;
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
        let (device, [fx, fy], [cx, cy]) = (self.means.device(), camera.focal, camera.centre);
        let rows = [camera.pose[0], camera.pose[1], camera.pose[2], [0.0, 0.0, 0.0, 1.0]];
        let pose = device.upload(&[from_fn(|at| rows[at / 4][at % 4] as f32)])?;
        let intrinsics =
            device.upload(&[[fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0].map(|entry| entry as f32)])?;
        let splats =
            Splats::new(self.means.view(), self.quats.view(), self.scales.view(), self.opacities.view());
        let scene = Scene::new(splats, colors, Cameras::new(pose.view(), intrinsics.view(), camera.size));
        let mut renderer = self.renderer;
        renderer.depth = depth;
        Ok(renderer.render(device, &scene)?.images)
    }
}

fn renderer_for(cloud: &SplatCloud) -> Renderer {
    let mut renderer = match cloud.kind {
        SplatKind::Surfels => Renderer::surfels(),
        SplatKind::Unscented => Renderer::unscented(),
        _ => Renderer::default(),
    };
    renderer.projector.is_antialiased = cloud.kind == SplatKind::Antialiased;
    renderer.keeps_trace = false;
    // The usual near plane would hide a scene that is far smaller than its unit.
    let extent = middle_extent(&cloud.means);
    if extent > 0.0 {
        renderer.projector.depths[0] *= extent.min(1.0);
    }
    renderer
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
