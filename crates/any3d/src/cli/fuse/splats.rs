//! Fuses the depths that a capture's cameras see of splats.

use std::path::Path;

use super::preview::Preview;
use super::tally::{Fate, Tally, fate};
use super::{Arguments, Result};
use crate::Device;
use crate::cli::content::{Content, read_capture};
use crate::cloud::Transform;
use crate::formats::{Camera, SplatKind};
use crate::fusion::{ColorMode, TsdfVolume};
use crate::image::{Color, Image, Intrinsics, Rgbd};
use crate::view::SplatScene;

/// Larger photos are seen at this size.
const MAX_SIDE: f64 = 1600.0;

/// The scale is taken from about so many views.
const SAMPLES: usize = 8;

fn reduced(camera: &Camera) -> Camera {
    let factor = (MAX_SIDE / f64::from(camera.size[0].max(camera.size[1]))).min(1.0);
    camera.resized(camera.size.map(|side| (f64::from(side) * factor).round().max(1.0) as u32))
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// The median depth and a pixel's width there, since splats have no unit. `None` if nothing is in view.
fn scale(scene: &SplatScene, cameras: &[Camera]) -> Result<Option<(f64, f64)>> {
    let mut depths = Vec::new();
    for camera in cameras.iter().step_by(cameras.len().div_ceil(SAMPLES).max(1)) {
        depths.extend(scene.render_depth(camera)?.into_iter().filter(|&depth| depth > 0.0).map(f64::from));
    }
    let focal = median(cameras.iter().map(|camera| camera.focal[0]).collect());
    Ok(median(depths).zip(focal).map(|(depth, focal)| (depth, depth / focal)))
}

fn add(volume: &mut TsdfVolume, scene: &SplatScene, camera: &Camera) -> crate::Result<Fate> {
    let (device, [width, height]) = (volume.device(), camera.size.map(|side| side as usize));
    let depth = Image::upload(device, &scene.render_depth(camera)?, width, height, 1)?;
    let color = match volume.settings().color {
        ColorMode::None => None,
        _ => {
            let pixels = scene.render(camera)?.to_rgba().to_rgba8();
            Some(Color::rgb(&Image::upload(device, pixels.as_flattened(), width, height, 4)?)?)
        }
    };
    // A capture's pixel centres lie at halves.
    let ([fx, fy], [cx, cy]) = (camera.focal, camera.centre.map(|centre| centre - 0.5));
    let (intrinsics, [x, y, z]) = (Intrinsics { width, height, fx, fy, cx, cy }, camera.pose);
    let pose = Transform::from_matrix([x, y, z, [0.0, 0.0, 0.0, 1.0]])?.inverse()?;
    Ok(fate(volume.integrate(&Rgbd::new(depth, color)?, &intrinsics, &pose)?))
}

pub(super) fn fuse(
    arguments: &Arguments,
    capture: &Path,
    device: &Device,
    preview: &mut Option<Preview>,
) -> Result<(TsdfVolume, Tally)> {
    let input = &arguments.input;
    let views = Vec::from_iter(read_capture(capture)?.views.into_iter().step_by(arguments.every as usize));
    let cloud = match Content::read(input)? {
        Content::Splats(cloud, _) => cloud,
        other => return Err(other.refusal(input, "fuse --cameras").into()),
    };
    if cloud.kind != SplatKind::Surfels {
        let cure = "`any3d train --method 2dgs` gives a better surface";
        eprintln!("warning: {}: these are not surfels, so their depths are rough; {cure}", input.display());
    }
    let scene = SplatScene::upload(device, &cloud)?;
    let cameras = Vec::from_iter(views.iter().map(|view| reduced(&view.camera)));
    let (depth, pixel) = scale(&scene, &cameras)?
        .ok_or_else(|| format!("{}: its cameras see nothing of {}", capture.display(), input.display()))?;

    let mut volume = arguments.volume(device, 2.0 * pixel, 3.0 * depth, !arguments.no_color)?;
    let mut tally = Tally::new(views.len());
    for (view, camera) in views.iter().zip(&cameras) {
        let outcome = add(&mut volume, &scene, camera);
        if let Some(preview) = preview {
            preview.follow(&volume, matches!(outcome, Ok(Ok(()))).then_some(*camera), &tally);
        }
        if !tally.count(&view.name, outcome) {
            break;
        }
    }
    Ok((volume, tally))
}
