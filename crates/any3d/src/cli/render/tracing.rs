//! The options of the path tracer.

use std::path::PathBuf;

use clap::ValueEnum;

use crate::Device;
use crate::cli::parse::{color, finite, positive};
use crate::formats::srgb_to_linear;
use crate::render::{Channel, Settings};
use crate::rendering::{Lens, Lighting, Style, read_sky};

const SAMPLES: u32 = 16;
/// In a picture, light from past a bounce is cut off at this many times white.
const MAX_INDIRECT: f32 = 10.0;

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Path tracing")]
pub(super) struct Tracing {
    /// The paths through each pixel. Four times as many halve the noise [default: 16]
    #[arg(long, visible_alias = "spp", value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1 << 20))]
    samples: Option<u32>,
    /// How often light may scatter after the first hit [default: 8]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(0..=1024))]
    bounces: Option<u32>,
    /// Sets the noise [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Remove noise with Open Image Denoise, which must be installed
    #[arg(long)]
    pub denoise: bool,
    /// Each stop doubles the light [default: 0, or metered under a file's own lights]
    #[arg(long, value_name = "STOPS", allow_hyphen_values = true, value_parser = stops)]
    pub exposure: Option<f32>,
    /// What else to write into an .exr
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub channels: Vec<Extra>,
    /// [default: perspective, or as a file's camera is]
    #[arg(long, conflicts_with_all = ["cameras", "depth"])]
    projection: Option<Projection>,
    /// The radius of the lens in the scene's units, for depth of field
    #[arg(long, value_name = "RADIUS", value_parser = positive, conflicts_with_all = ["projection", "cameras", "depth"])]
    aperture: Option<f64>,
    /// The depth that is sharp [default: the target's]
    #[arg(long, value_name = "DEPTH", value_parser = positive, requires = "aperture")]
    focus: Option<f64>,
    /// [default: the file's if it has any, or else the studio's]
    #[arg(long, conflicts_with = "sky")]
    lights: Option<Lights>,
    /// Light by a panorama: .hdr, .exr, .png or .jpg. It shows, unless there is a `--background`
    #[arg(long, value_name = "IMAGE")]
    sky: Option<PathBuf>,
    /// Turn the sky about the vertical
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true, value_parser = finite, requires = "sky")]
    sky_rotation: Option<f64>,
    /// The colour of what has none of its own: black, white, #RRGGBB, or R,G,B from 0 to 1
    #[arg(long, value_name = "COLOR", value_parser = color)]
    color: Option<[f32; 3]>,
    /// The radius of points and lines [default: fitted]
    #[arg(long, value_name = "LENGTH", value_parser = positive)]
    radius: Option<f64>,
    /// Show the facets of a mesh that has no normals
    #[arg(long)]
    flat: bool,
    /// Draw a volume as its surface at this value
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true, value_parser = finite, conflicts_with_all = ["range", "density"])]
    level: Option<f64>,
    /// The values at which a volume starts to show, and at which it is densest [default: fitted]
    #[arg(long, value_name = "FROM,TO", allow_hyphen_values = true, value_parser = range)]
    range: Option<[f64; 2]>,
    /// Multiply a volume's density by this
    #[arg(long, value_name = "FACTOR", value_parser = positive)]
    density: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Extra {
    Depth,
    Normal,
    Albedo,
    #[value(alias = "primitive_id")]
    PrimitiveId,
    #[value(alias = "object_id")]
    ObjectId,
    #[value(alias = "instance_id")]
    InstanceId,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Projection {
    Perspective,
    Orthographic,
    Panoramic,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Lights {
    Studio,
    File,
}

fn stops(text: &str) -> Result<f32, String> {
    Some(finite(text)? as f32).filter(|stops| stops.abs() <= 64.0).ok_or_else(|| "give -64 to 64".into())
}

fn range(text: &str) -> Result<[f64; 2], String> {
    match text.split(',').map(|part| finite(part.trim())).collect::<Result<Vec<_>, _>>()?[..] {
        [from, to] if from != to => Ok([from, to]),
        _ => Err("give two values that differ, as in 300,1500".into()),
    }
}

impl Tracing {
    pub fn samples(&self) -> u32 {
        self.samples.unwrap_or(SAMPLES)
    }

    /// With the exposure of a picture, bright specks are cut off. Without one, all light is kept.
    pub fn settings(&self, exposure: Option<f32>) -> Settings {
        let mut settings = self.bounces.map_or_else(Settings::default, Settings::with_bounces);
        settings.seed = self.seed.unwrap_or(0);
        settings.max_indirect = exposure.map_or(f32::INFINITY, |stops| MAX_INDIRECT / stops.exp2());
        settings
    }

    pub fn style(&self) -> Style {
        Style {
            color: self.color.map(|color| color.map(srgb_to_linear)),
            radius: self.radius.map(|radius| radius as f32),
            is_flat: self.flat,
            level: self.level,
            range: self.range,
            density: self.density.map(|density| density as f32),
        }
    }

    pub fn lens(&self) -> Option<Lens> {
        let thin =
            self.aperture.map(|aperture_radius| Lens::Thin { aperture_radius, focus_distance: self.focus });
        thin.or(self.projection.map(|projection| match projection {
            Projection::Perspective => Lens::Pinhole,
            Projection::Orthographic => Lens::Orthographic,
            Projection::Panoramic => Lens::Panoramic,
        }))
    }

    pub fn lighting(&self, device: &Device, shows_sky: bool) -> crate::Result<Lighting> {
        Ok(match (&self.sky, self.lights) {
            (Some(path), _) => Lighting::Sky {
                image: read_sky(device, path)?,
                turn: self.sky_rotation.unwrap_or(0.0),
                is_visible: shows_sky,
            },
            (None, Some(Lights::Studio)) => Lighting::Studio,
            (None, Some(Lights::File)) => Lighting::Own,
            (None, None) => Lighting::Automatic,
        })
    }

    /// Those that are asked for, and those that guide the denoiser.
    pub fn channels(&self) -> Vec<Channel> {
        let asked = self.channels.iter().map(|extra| match extra {
            Extra::Depth => Channel::Depth,
            Extra::Normal => Channel::Normal,
            Extra::Albedo => Channel::Albedo,
            Extra::PrimitiveId => Channel::PrimitiveId,
            Extra::ObjectId => Channel::ObjectId,
            Extra::InstanceId => Channel::InstanceId,
        });
        asked.chain([Channel::Normal, Channel::Albedo].into_iter().filter(|_| self.denoise)).collect()
    }
}
