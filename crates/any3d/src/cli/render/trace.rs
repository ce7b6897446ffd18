//! Path-traces all that is not splats.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{Arguments, Background, Frames};
use crate::cli::Outcome;
use crate::formats::{self, srgb_to_linear};
use crate::render::{self, Camera, Channel, Denoiser, Frame, Scene, Settings};
use crate::rendering::{Finish, Lens, Lighting, Model, metered_exposure};
use crate::{Device, Result};

/// About this many paths lie between two looks at the progress.
const PATHS_PER_STEP: usize = 1 << 21;
const METERED_SIZE: [usize; 2] = [64, 64];

/// Each frame's pinhole, and the camera that draws it.
fn cameras(
    arguments: &Arguments,
    model: &Model,
) -> std::result::Result<(Vec<formats::Camera>, Vec<Camera>), Box<dyn std::error::Error>> {
    if let Some(pinholes) = arguments.cameras.of_capture()? {
        let cameras = pinholes.iter().map(|pinhole| model.pinhole(pinhole)).collect();
        return Ok((pinholes, cameras));
    }
    let mut views = arguments.cameras.views(model)?;
    views.iter_mut().for_each(|view| view.lens = arguments.tracing.lens().unwrap_or(view.lens));
    if arguments.depth.is_some() && views[0].lens != Lens::Pinhole {
        return Err("`--depth` needs a perspective camera; write .exr with `--channels depth`".into());
    }
    Ok(views.iter().map(|view| Ok((view.viewpoint.camera()?, model.camera(view)?))).collect::<Result<_>>()?)
}

/// From distances along the rays to depths along the camera's axis, with zero for a miss.
fn axial_depths(frame: &Frame, camera: &formats::Camera) -> Result<Vec<f32>> {
    let (distances, width) = (frame.depths().map_or(Ok(Vec::new()), |own| own.download())?, frame.size()[0]);
    let depth = |(pixel, distance): (usize, f32)| {
        let slope = |axis: usize| {
            ([pixel % width, pixel / width][axis] as f64 + 0.5 - camera.centre[axis]) / camera.focal[axis]
        };
        if distance.is_finite() { distance / slope(0).hypot(slope(1)).hypot(1.0) as f32 } else { 0.0 }
    };
    Ok(distances.into_iter().enumerate().map(depth).collect())
}

fn meter(scene: &Scene, camera: &Camera, settings: Settings) -> Result<f32> {
    let mut frame = Frame::new(scene.device(), METERED_SIZE, &[])?;
    frame.render(scene, camera, settings, 16)?;
    metered_exposure(&frame)
}

pub(super) fn run(
    arguments: &Arguments,
    device: &Device,
    denoiser: Option<&Denoiser>,
    frames: &mut Frames,
) -> Outcome {
    let (tracing, is_exr) = (&arguments.tracing, arguments.writes(&["exr"]));
    let lighting = tracing.lighting(device, arguments.background.is_none())?;
    let mut model = Model::read(device, &arguments.inputs, &tracing.style())?;
    model.up = arguments.cameras.up.unwrap_or(model.up);
    for (source, warning) in &model.warnings {
        eprintln!("warning: {}: {warning}", arguments.inputs[*source].display());
    }
    let (pinholes, cameras) = cameras(arguments, &model)?;
    frames.expect(&pinholes);

    let background = match arguments.background {
        Some(Background::Color(color)) => Some(color.map(srgb_to_linear)),
        Some(Background::Transparent) => None,
        None => Finish::default().background.filter(|_| !is_exr),
    };
    let is_metered = !is_exr && model.is_lit() && !matches!(lighting, Lighting::Studio);
    let (mut exposure, mut channels) =
        (tracing.exposure.or((!is_metered).then_some(0.0)), tracing.channels());
    channels.extend(arguments.depth.as_ref().map(|_| Channel::Depth));

    let bar = ProgressBar::new(cameras.len() as u64 * u64::from(tracing.samples()))
        .with_finish(ProgressFinish::AndClear);
    bar.set_style(
        ProgressStyle::with_template("{wide_bar} {pos}/{len} samples, {eta} left")
            .expect("the template is valid"),
    );
    for (number, (pinhole, camera)) in pinholes.iter().zip(&cameras).enumerate() {
        let scene = model.scene(camera, &lighting)?;
        let stops =
            *exposure.insert(exposure.map_or_else(|| meter(&scene, camera, tracing.settings(None)), Ok)?);
        let settings = tracing.settings((!is_exr).then_some(stops));
        let mut frame = Frame::new(device, pinhole.size.map(|side| side as usize), &channels)?;
        // Means are rounded after each call, so the steps do not go by the clock: a picture is the same on every run.
        let step = (PATHS_PER_STEP / (frame.size()[0] * frame.size()[1])).max(1).next_power_of_two() as u32;
        while frame.samples() < tracing.samples() {
            let samples = step.min(tracing.samples() - frame.samples());
            frame.render(&scene, camera, settings, samples)?;
            device.synchronize()?;
            bar.inc(samples.into());
        }
        frames.is_blank = frames.is_blank
            && frame.color(&render::Background::TRANSPARENT)?.download()?.iter().all(|pixel| pixel[3] == 0.0);
        Finish { exposure: stops, background, denoiser }.write(frames.picture(number), &frame)?;
        frames.write_depth(number, pinhole, || axial_depths(&frame, pinhole))?;
    }
    Ok(())
}
