//! `any3d render`.

mod cameras;
mod crew;
mod frames;
mod progress;
mod splats;
mod trace;
mod tracing;

use std::io::Write;
use std::path::{Path, PathBuf};

use cameras::CameraChoice;
use crew::Crew;
use frames::Frames;
use tracing::Tracing;

use super::Outcome;
use super::parse::{color, positive};
use crate::formats::{self, DepthFormat, ErrorKind, SplatCloud};
use crate::render::Denoiser;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Scenes (.gltf, .glb, .obj), meshes, point clouds and volumes, to draw together; or one file of splats
    #[arg(required = true, value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// The picture: .png, .jpg or .exr. Numbered frames of view.png are view_0000.png and so on
    #[arg(short, long)]
    output: PathBuf,
    /// black, white, transparent, #RRGGBB, or R,G,B from 0 to 1 [default: dark grey, black for splats, transparent for .exr]
    #[arg(long, value_name = "COLOR", value_parser = background)]
    background: Option<Background>,
    /// Also write depth, as .npy or 16-bit .png, with its camera beside it as .json
    #[arg(long, value_name = "PATH")]
    depth: Option<PathBuf>,
    /// The steps of a depth PNG in one of the scene's units
    #[arg(long, value_name = "STEPS", default_value = "1000", requires = "depth", value_parser = positive)]
    depth_scale: f64,
    /// auto, cpu, cuda[:N] or hip[:N], or several with commas to share the pixels [default: $ANY3D_DEVICE, or auto]
    #[arg(long)]
    device: Option<String>,
    #[command(flatten)]
    cameras: CameraChoice,
    #[command(flatten)]
    tracing: Tracing,
}

#[derive(Clone, Copy, PartialEq)]
enum Background {
    Color([f32; 3]),
    Transparent,
}

fn background(text: &str) -> Result<Background, String> {
    match text {
        "transparent" => Ok(Background::Transparent),
        _ => color(text).map(Background::Color).map_err(|forms| format!("{forms}; or transparent")),
    }
}

impl Arguments {
    fn writes(&self, extensions: &[&str]) -> bool {
        self.output
            .extension()
            .is_some_and(|own| extensions.iter().any(|name| own.eq_ignore_ascii_case(name)))
    }
}

/// None for any other kind of file. A PLY file holds splats or geometry, by its content.
fn read_splats(path: &Path) -> formats::Result<Option<SplatCloud>> {
    let is_geometry = formats::GeometryFormat::from_path(path).is_ok();
    match formats::read_splats(path) {
        Err(error) if error.kind() == ErrorKind::UnknownFormat && !path.is_dir() => Ok(None),
        Err(error) if error.kind() == ErrorKind::Mislabelled && is_geometry => Ok(None),
        cloud => cloud.map(Some),
    }
}

pub(super) fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let output = &arguments.output;
    // What can fail at once goes before the read, which may be long.
    if !arguments.writes(&["png", "jpg", "jpeg", "exr"]) {
        return Err(format!("{}: the name does not end in .png, .jpg or .exr", output.display()).into());
    }
    if arguments.writes(&["jpg", "jpeg"]) && arguments.background == Some(Background::Transparent) {
        return Err(format!("{}: JPEG cannot be transparent; write .png", output.display()).into());
    }
    if !arguments.tracing.channels.is_empty() && !arguments.writes(&["exr"]) {
        return Err(format!("{}: only .exr holds `--channels`", output.display()).into());
    }
    let depth = match &arguments.depth {
        Some(path) if path == output => return Err("`--depth` and `--output` name the same file".into()),
        Some(path) => Some((path.as_path(), DepthFormat::from_path(path, arguments.depth_scale)?)),
        None => None,
    };
    let crew = Crew::open(arguments.device.as_deref())?;
    let frames = Frames::new(output, depth, arguments.cameras.has_numbered_frames());
    let outcome = draw(arguments, &crew, frames, out);
    if let (Err(error), Some(ranks)) = (&outcome, &crew.ranks) {
        ranks.abandon(&error.to_string());
    }
    outcome
}

fn draw(arguments: &Arguments, crew: &Crew, mut frames: Frames, out: &mut impl Write) -> Outcome {
    let Arguments { inputs, output, depth, .. } = arguments;
    [output].into_iter().chain(depth).filter(|_| crew.leads()).try_for_each(formats::check_writable)?;
    let denoiser = (arguments.tracing.denoise && crew.leads()).then(Denoiser::load).transpose()?;

    let splats = inputs.iter().find_map(|path| read_splats(path).transpose().map(|cloud| (path, cloud)));
    let place = match splats.map(|(path, cloud)| cloud.map(|cloud| (path, cloud))).transpose()? {
        None => trace::run(arguments, crew, denoiser.as_ref(), &mut frames)?,
        Some((path, _)) if inputs.len() > 1 => {
            return Err(format!("{}: this holds splats, which are drawn alone", path.display()).into());
        }
        Some(_) if !crew.leads() => return Ok(()),
        Some((_, cloud)) => {
            if crew.devices.len() > 1 || crew.ranks.is_some() {
                eprintln!("warning: splats are drawn on the first device alone");
            }
            splats::run(arguments, &crew.devices[0], &cloud, &mut frames)?;
            crew.devices[0].to_string()
        }
    };
    if crew.leads() {
        writeln!(out, "{}, rendered on {place}", frames.finish(inputs))?;
    }
    Ok(())
}
