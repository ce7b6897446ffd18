//! `any3d render`.

mod cameras;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use cameras::CameraChoice;

use super::content::Content;
use super::parse::{color, positive};
use super::{DeviceChoice, Outcome};
use crate::formats::{self, DepthFormat};
use crate::view::SplatScene;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Splats: .ply, .compressed.ply, .splat, .spz, .sog, or a SOG folder
    input: PathBuf,
    /// The picture: .png. Numbered frames of view.png are view_0000.png and so on
    #[arg(short, long)]
    output: PathBuf,
    /// black, white, transparent, #RRGGBB, or R,G,B from 0 to 1
    #[arg(long, value_name = "COLOR", default_value = "black", value_parser = background)]
    background: Background,
    /// Also write depth, as .npy or 16-bit .png, with its camera beside it as .json
    #[arg(long, value_name = "PATH")]
    depth: Option<PathBuf>,
    /// The steps of a depth PNG in one of the scene's units
    #[arg(long, value_name = "STEPS", default_value = "1000", requires = "depth", value_parser = positive)]
    depth_scale: f64,
    #[command(flatten)]
    device: DeviceChoice,
    #[command(flatten)]
    cameras: CameraChoice,
}

#[derive(Clone, Copy)]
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

pub(super) fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let Arguments { input, output, .. } = arguments;
    // What can fail at once goes before the read, which may be long.
    if !output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        return Err(format!("{}: the name does not end in .png", output.display()).into());
    }
    let depth = match &arguments.depth {
        Some(path) if path == output => return Err("`--depth` and `--output` name the same file".into()),
        Some(path) => Some((path, DepthFormat::from_path(path, arguments.depth_scale)?)),
        None => None,
    };
    let device = arguments.device.open()?;
    let (cameras, scene) = match Content::read(input)? {
        Content::Splats(cloud, _) => (
            arguments.cameras.cameras(|framing| framing.splats(&cloud))?,
            SplatScene::upload(&device, &cloud)?,
        ),
        other => return Err(other.refusal(input, "render").into()),
    };

    let (frames, is_numbered) = (cameras.len(), arguments.cameras.has_numbered_frames());
    let name = |path: &Path, frame| if is_numbered { numbered(path, frame, frames) } else { path.to_owned() };
    let (mut is_blank, mut farthest) = (true, 0f32);
    for (frame, camera) in cameras.iter().enumerate() {
        if is_numbered && io::stderr().is_terminal() {
            // What is printed next is longer, and covers this.
            eprint!("frame {} of {frames}\r", frame + 1);
        }
        let picture = scene.render(camera)?;
        is_blank &= picture.alphas.iter().all(|&alpha| alpha == 0.0);
        let image = match arguments.background {
            Background::Color(color) => picture.over(color),
            Background::Transparent => picture.to_rgba(),
        };
        formats::write_png(name(output, frame), &image)?;
        if let Some((path, format)) = depth {
            let depths = scene.render_depth(camera)?;
            farthest = depths.iter().copied().fold(farthest, f32::max);
            formats::write_depth(name(path, frame), format, camera, &depths)?;
        }
    }

    if is_blank {
        eprintln!("warning: nothing of {} is in view", input.display());
    }
    if let Some(limit) =
        depth.map(|(_, format)| format.max_depth()).filter(|&limit| f64::from(farthest) > limit)
    {
        eprintln!(
            "warning: depths reach {farthest}, and those past {limit} are written as 0: lower `--depth-scale`"
        );
    }
    let (first, [width, height]) = (name(output, 0), cameras[0].size);
    let written = match frames {
        1 => format!("{}: {width} x {height} pixels", first.display()),
        _ => format!("{} to {}: {frames} frames", first.display(), name(output, frames - 1).display()),
    };
    Ok(writeln!(out, "{written}, rendered on {device}")?)
}

/// The path with a number before its extension, of a width that keeps the frames in order.
fn numbered(path: &Path, frame: usize, frames: usize) -> PathBuf {
    let digits = (frames - 1).to_string().len().max(4);
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("_{frame:0digits$}."));
    name.push(path.extension().unwrap_or_default());
    path.with_file_name(name)
}
