//! `any3d fuse`.

mod preview;
mod recording;
mod splats;
mod tally;

use std::io::Write;
use std::path::PathBuf;

use preview::Preview;
use tally::Tally;

use super::interrupt::Interrupt;
use super::parse::positive;
use super::view::{Watching, linger};
use super::{DeviceChoice, Outcome};
use crate::formats;
use crate::fusion::{ColorMode, Settings, TsdfVolume};
use crate::{Device, geometry, runtime};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The usual truncation, in voxels.
const TRUNCATION: f64 = 4.0;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A folder of RGB-D frames, as 7-Scenes, Redwood or TUM lay them out; or splats, with --cameras
    input: PathBuf,
    /// The mesh: .ply, .obj, .stl or .glb
    #[arg(short, long)]
    output: PathBuf,
    /// The side of a voxel [default: 0.01 metres, or for splats about two pixels]
    #[arg(long, value_name = "LENGTH", value_parser = positive)]
    voxel: Option<f64>,
    /// How far from a surface distances are kept [default: 4 voxels]
    #[arg(long, value_name = "LENGTH", value_parser = positive)]
    truncation: Option<f64>,
    /// Leave out what is further away [default: 4 metres, or for splats 3 times the median depth]
    #[arg(long, value_name = "LENGTH", value_parser = positive)]
    max_depth: Option<f64>,
    /// Take only every Nth frame
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u32).range(1..))]
    every: u32,
    /// Leave out the colours
    #[arg(long)]
    no_color: bool,
    /// The capture from whose cameras the splats are seen
    #[arg(long, value_name = "CAPTURE", conflicts_with = "Choices")]
    cameras: Option<PathBuf>,
    #[command(flatten)]
    device: DeviceChoice,
    #[command(flatten)]
    recording: recording::Choices,
    #[command(flatten)]
    watching: Watching,
}

impl Arguments {
    /// An empty volume, with this voxel size and greatest depth unless the options name others.
    fn volume(
        &self,
        device: &Device,
        voxel: f64,
        max_depth: f64,
        has_color: bool,
    ) -> runtime::Result<TsdfVolume> {
        let voxel = self.voxel.unwrap_or(voxel);
        let mut settings = Settings::new(voxel, self.truncation.unwrap_or(TRUNCATION * voxel));
        settings.color = if has_color { ColorMode::Rgb } else { ColorMode::None };
        settings.max_depth = self.max_depth.unwrap_or(max_depth);
        TsdfVolume::scalable(device, settings)
    }
}

pub(super) fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let Arguments { input, output, .. } = arguments;
    // What can fail at once goes before the frames, which may be many.
    formats::MeshFormat::from_path(output)?;
    formats::check_writable(output)?;
    if output.canonicalize().is_ok_and(|output| input.canonicalize().is_ok_and(|input| input == output)) {
        return Err(format!("{}: the mesh would replace its own input", output.display()).into());
    }
    let device = arguments.device.open()?;
    let mut preview =
        arguments.watching.start(&device, &format!("Fusing {}", input.display()))?.map(Preview::new);
    let (volume, tally) = match &arguments.cameras {
        Some(capture) => splats::fuse(arguments, capture, &device, &mut preview)?,
        None if input.is_file() => {
            let cure = "give a folder of RGB-D frames, or for splats add `--cameras CAPTURE`";
            return Err(format!("{}: this is a file: {cure}", input.display()).into());
        }
        None => recording::fuse(arguments, &device, &mut preview)?,
    };
    let Tally { fused, total, ref failure, ref notes, .. } = tally;
    if fused == 0 {
        return Err(failure
            .clone()
            .unwrap_or(format!("{}: none of the {total} frames could be fused", input.display()))
            .into());
    }

    let surface = geometry::download_mesh(&volume.extract_mesh()?)?;
    formats::write_geometry(output, &surface)?;
    let (vertices, triangles, voxel) =
        (surface.len(), surface.faces.len(), volume.settings().voxel_size as f32);
    if triangles == 0 {
        eprintln!(
            "warning: there is no surface at a voxel size of {voxel}: check `--voxel` and the depths' scale"
        );
    }
    let source = format!("from {fused} of {total} frames in voxels of {voxel}, fused on {device}");
    writeln!(out, "{}: {vertices} vertices and {triangles} triangles {source}", output.display())?;
    notes.iter().try_for_each(|note| writeln!(out, "{note}"))?;
    if let Some(failure) = failure {
        return Err(format!("{failure}; the mesh has the frames before it").into());
    }
    let Some(mut preview) = preview else { return Ok(()) };
    let interrupt = Interrupt::catch()?;
    preview.finish(&volume, &surface, &tally);
    drop((volume, surface));
    Ok(linger(&preview.viewer, &interrupt, out)?)
}
