//! `any3d mesh`.

use std::io::Write;
use std::path::PathBuf;
use std::str::FromStr;

use super::parse::{count, finite, positive, triple};
use super::{DeviceChoice, Outcome};
use crate::formats::{self, ErrorKind, MeshFormat, RawLayout, SampleType, Volume};
use crate::mesh_volume;
use crate::surface::{Inside, MarchingCubes};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The volume: .nii, .nii.gz, .nrrd, .nhdr, .npy, .vti, .vtk, or raw values with --size and --type
    input: PathBuf,
    /// The mesh: .ply, .obj, .stl or .glb
    #[arg(short, long)]
    output: PathBuf,
    /// The value at which the surface lies, after the file's own scaling
    #[arg(long, allow_hyphen_values = true, value_parser = finite)]
    level: f64,
    /// Which values are inside: above the level (a density) or below it (a signed distance)
    #[arg(long, value_enum, default_value = "above")]
    inside: Side,
    /// Cap the surface where it meets the volume's border
    #[arg(long)]
    closed: bool,
    /// Write vertex normals, from the volume's gradient
    #[arg(long)]
    normals: bool,
    /// The distance between samples, instead of the file's
    #[arg(long, value_name = "X,Y,Z", value_parser = |text: &str| triple(text, positive))]
    spacing: Option<[f64; 3]>,
    /// The position of the first sample, instead of the file's
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = |text: &str| triple(text, finite))]
    origin: Option<[f64; 3]>,
    #[command(flatten)]
    device: DeviceChoice,
    #[command(flatten)]
    raw: Raw,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Side {
    Above,
    Below,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Raw volumes")]
struct Raw {
    /// The number of samples along each axis, the fastest first
    #[arg(long, value_name = "X,Y,Z", requires = "sample", value_parser = |text: &str| triple(text, count))]
    size: Option<[usize; 3]>,
    /// How a sample is stored: u8, i16, u16, f16, f32 and others
    #[arg(long = "type", value_name = "TYPE", requires = "size", value_parser = SampleType::from_str)]
    sample: Option<SampleType>,
    /// The most significant byte comes first
    #[arg(long, requires = "size")]
    big_endian: bool,
    /// The bytes to skip before the first sample
    #[arg(long, value_name = "BYTES", requires = "size")]
    offset: Option<u64>,
}

pub(super) fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let Arguments { output, level, .. } = arguments;
    // What can fail at once goes before the read, which may be long.
    MeshFormat::from_path(output)?;
    let device = arguments.device.open()?;
    let volume = read(arguments)?;

    let inside = match arguments.inside {
        Side::Above => Inside::Above,
        Side::Below => Inside::Below,
    };
    let surface =
        MarchingCubes::at(*level).inside(inside).closed(arguments.closed).normals(arguments.normals);
    let mesh = mesh_volume(&device, &volume, surface)?;
    formats::write_mesh(output, &mesh)?;

    if mesh.faces.is_empty() {
        let range = volume
            .value_range()
            .map_or("no finite values".into(), |(low, high)| format!("values from {low} to {high}"));
        let [x, y, z] = volume.size;
        eprintln!(
            "warning: there is no surface at level {level}: the volume is {x} x {y} x {z}, with {range}"
        );
    }
    let (vertices, triangles) = (mesh.vertices.len(), mesh.faces.len());
    Ok(writeln!(
        out,
        "{}: {vertices} vertices and {triangles} triangles, meshed on {device}",
        output.display()
    )?)
}

fn read(arguments: &Arguments) -> Result<Volume, Box<dyn std::error::Error>> {
    let Arguments { input, raw, .. } = arguments;
    let mut volume = match raw.size.zip(raw.sample) {
        Some((size, sample)) => {
            let mut layout = RawLayout::new(size, sample);
            (layout.big_endian, layout.offset) = (raw.big_endian, raw.offset.unwrap_or(0));
            formats::read_raw_volume(input, &layout)?
        }
        None => formats::read_volume(input).map_err(|error| match error.kind() {
            ErrorKind::RawLayoutNeeded => format!("{error}; give them as in `--size 64,64,93 --type u16`"),
            _ => error.to_string(),
        })?,
    };
    if let Some(spacing) = arguments.spacing {
        volume.set_spacing(spacing);
    }
    if let Some(origin) = arguments.origin {
        volume.set_origin(origin);
    }
    Ok(volume)
}
