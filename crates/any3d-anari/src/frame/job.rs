//! What one call of `anariRenderFrame` asks for.

use std::sync::Arc;

use any3d_render::{Background, Camera, Channel, Denoiser, Projection, Settings};
use any3d_runtime::{Error, Result};

use crate::schema::CHANNELS;
use crate::stage::{Plan, Stage};
use crate::status::Outcome;
use crate::store::View;
use crate::team::Turn;
use crate::types::{Type, UNKNOWN};

/// With fewer, glass is dark. barney's limit of one counts only diffuse bounces.
const BOUNCES_WITH_GLASS: u32 = 8;

/// It shares nothing with the application, which may go on changing objects.
pub struct Job {
    /// One for each device.
    pub plans: Vec<Plan>,
    pub camera: Camera,
    pub settings: Settings,
    has_default_bounces: bool,
    pub samples: u32,
    pub accumulates: bool,
    pub size: [usize; 2],
    /// The type of each of [`CHANNELS`], which is unknown for one that is off.
    pub types: [Type; CHANNELS.len()],
    pub background: Arc<Background>,
    pub denoiser: Option<Arc<Denoiser>>,
}

fn camera(view: View) -> Result<Camera> {
    let projection = match view.subtype()? {
        "perspective" => {
            let [fov_y, aperture_radius, focus] =
                ["fovy", "apertureRadius", "focusDistance"].map(|own| view.float(own));
            Projection::Perspective {
                fov_y,
                aperture_radius,
                focus_distance: if aperture_radius > 0.0 { focus } else { 1.0 },
            }
        }
        "orthographic" => Projection::Orthographic { height: view.float("height") },
        _ => Projection::Panoramic,
    };
    let mut camera =
        Camera::new(view.floats("position"), view.floats("direction"), view.floats("up"), projection);
    // The view is turned upside down, since ANARI's first row is the lowest.
    let [left, bottom, right, top] = view.floats("imageRegion");
    (camera.region, camera.aspect) = ([left, 1.0 - bottom, right, 1.0 - top], view.given("aspect"));
    camera.clip = [view.float("near"), view.given("far").unwrap_or(f32::INFINITY)];
    Ok(camera)
}

fn background(stage: &mut Stage, renderer: View) -> Result<Arc<Background>> {
    match renderer.array("background")? {
        Some(image) if image.len() == 0 => Err(Error::argument("background", "is empty")),
        Some(image) => stage.cached(image.view, [0; 2], |_, _| {
            let colors = image.colors();
            if !colors.as_flattened().iter().all(|own| own.is_finite()) {
                return Err(Error::argument("background", "is not finite"));
            }
            Ok(Background::Image([image.size[0], image.size[1]], colors).into())
        }),
        None => Ok(Background::Color(renderer.floats("background")).into()),
    }
}

impl Job {
    /// One that has neither plans nor a denoiser yet.
    pub fn new(stage: &mut Stage, frame: View) -> Result<Self> {
        let renderer = frame.required("renderer")?;
        let count = |name| renderer.integer(name).unwrap_or(0);
        let mut settings = Settings::with_bounces(count("bounces") as u32);
        settings.seed = count("seed") as u64;
        settings.max_indirect = renderer.given("maxIndirect").unwrap_or(f32::INFINITY);
        let size = frame.numbers("size").ok_or_else(|| Error::argument("size", "is not set"))?;
        Ok(Self {
            plans: Vec::new(),
            camera: camera(frame.required("camera")?)?,
            settings,
            has_default_bounces: !renderer.has("bounces"),
            samples: count("pixelSamples") as u32,
            accumulates: frame.flag("accumulation"),
            size: [size[0] as usize, size[1] as usize],
            types: CHANNELS.map(|(name, ..)| Type(frame.integer(name).unwrap_or(0) as i32)),
            background: background(stage, renderer)?,
            denoiser: None,
        })
    }

    /// Raises the default number of bounces if any device of the team has glass.
    pub fn allowing_for_glass(mut self, turn: &Turn) -> Outcome<Self> {
        if turn.any(self.has_default_bounces && self.plans[0].has_glass())? {
            self.settings.bounces = BOUNCES_WITH_GLASS;
        }
        Ok(self)
    }

    /// What its frame must record.
    pub fn channels(&self) -> Vec<Channel> {
        let is_guide =
            |channel| self.denoiser.is_some() && matches!(channel, Channel::Albedo | Channel::Normal);
        let wanted = CHANNELS.iter().zip(self.types);
        wanted
            .filter_map(|((_, channel, _), own)| {
                channel.filter(|&channel| own != UNKNOWN || is_guide(channel))
            })
            .collect()
    }
}
