//! Path-traces all that is not splats.

use super::progress::Progress;
use super::{Arguments, Background, Crew, Frames};
use crate::Result;
use crate::formats::{self, srgb_to_linear};
use crate::render::{self, Camera, Channel, Denoiser, Frame, Scene, Settings, SharedFrame};
use crate::rendering::{Finish, Lens, Lighting, Model, metered_exposure};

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

/// Gives the words for where it rendered.
pub(super) fn run(
    arguments: &Arguments,
    crew: &Crew,
    denoiser: Option<&Denoiser>,
    frames: &mut Frames,
) -> std::result::Result<String, Box<dyn std::error::Error>> {
    let (tracing, is_exr) = (&arguments.tracing, arguments.writes(&["exr"]));
    let lightings =
        crew.devices.iter().map(|device| tracing.lighting(device, arguments.background.is_none()));
    let lightings = lightings.collect::<Result<Vec<_>>>()?;
    let mut models = crew.read(&arguments.inputs, &tracing.style())?;
    models.iter_mut().for_each(|model| model.up = arguments.cameras.up.unwrap_or(model.up));
    let (model, lighting) = (&models[0], &lightings[0]);
    for (source, warning) in model.warnings.iter().filter(|_| crew.leads()) {
        eprintln!("warning: {}: {warning}", arguments.inputs[*source].display());
    }
    let (pinholes, cameras) = cameras(arguments, model)?;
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

    let mut progress = Progress::new(crew, cameras.len() as u64 * u64::from(tracing.samples()));
    let (mut place, mut kept) = (String::new(), None::<SharedFrame>);
    for (number, (pinhole, camera)) in pinholes.iter().zip(&cameras).enumerate() {
        let scenes = models.iter().zip(&lightings).map(|(model, lighting)| model.scene(camera, lighting));
        let (scenes, size) = (scenes.collect::<Result<Vec<_>>>()?, pinhole.size.map(|side| side as usize));
        if number == 0 {
            place = crew.describe()?;
        }
        let stops =
            *exposure.insert(exposure.map_or_else(|| meter(&scenes[0], camera, tracing.settings(None)), Ok)?);
        let settings = tracing.settings((!is_exr).then_some(stops));
        // A frame that is kept knows the devices' speeds.
        let shared = kept.take().filter(|shared| shared.size() == size);
        let shared =
            kept.insert(shared.map_or_else(|| SharedFrame::new(&crew.devices, size, &channels), Ok)?);
        shared.restart();
        // Means are rounded after each call, so the steps do not go by the clock: a picture is the same on every run.
        let step = (PATHS_PER_STEP / (size[0] * size[1])).max(1).next_power_of_two() as u32;
        while shared.samples() < tracing.samples() {
            let samples = step.min(tracing.samples() - shared.samples());
            shared.render(&scenes, camera, settings, samples)?;
            crew.devices[0].synchronize()?;
            progress.add(samples);
        }
        if crew.leads() {
            let frame = shared.frame()?;
            frames.is_blank = frames.is_blank
                && frame
                    .color(&render::Background::TRANSPARENT)?
                    .download()?
                    .iter()
                    .all(|pixel| pixel[3] == 0.0);
            Finish { exposure: stops, background, denoiser }.write(frames.picture(number), frame)?;
            frames.write_depth(number, pinhole, || axial_depths(frame, pinhole))?;
        }
    }
    Ok(place)
}
