//! `any3d convert`.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::Outcome;
use super::content::Content;
use crate::formats::{
    self, Error, ErrorKind, Geometry, GeometryEncoding, GeometryFormat, GeometryWriteOptions, Positions,
    Result, SplatFormat,
};

const SPLAT_OUTPUTS: &str = ".ply, .compressed.ply, .splat or .spz";
const GEOMETRY_OUTPUTS: &str =
    ".ply, .pcd, .obj, .stl, .glb, .las, .laz, .xyz, .xyzn, .xyzrgb, .pts, .csv, .tsv, .txt or .asc";
const DOUBLES_IN_PCD: &str = "the positions are doubles, which some programs misread in binary PCD; `--ascii` or `--float32` avoids that";

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Splats (.ply, .splat, .spz, .sog, or a SOG folder), or a cloud or mesh (.ply, .pcd, .obj, .stl, .las, .laz,
    /// .xyz, .pts, .csv, .txt)
    input: PathBuf,
    #[arg(help = format!("The file to write. For splats: {SPLAT_OUTPUTS}. For a cloud or mesh: {GEOMETRY_OUTPUTS}"))]
    output: PathBuf,
    /// How a cloud or mesh is stored in PLY, PCD or STL [default: binary]
    #[arg(long)]
    encoding: Option<Encoding>,
    /// The same as `--encoding ascii`
    #[arg(long, conflicts_with = "encoding")]
    ascii: bool,
    /// Round the positions of a cloud or mesh to single precision
    #[arg(long)]
    float32: bool,
    /// Write splats as a cloud of their centres and colours, also to PLY
    #[arg(long)]
    points: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Encoding {
    Binary,
    Ascii,
    /// For PLY
    BigEndian,
    /// For PCD
    #[value(alias = "binary_compressed")]
    Compressed,
}

pub(super) fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let Arguments { input, output, points, .. } = arguments;
    let refuse = |message: String| Err(Error::new(ErrorKind::Unsupported, message).in_file(output).into());
    let mut options = GeometryWriteOptions::default();
    options.encoding = arguments.encoding();
    let takes_splats = SplatFormat::from_path(output).ok();
    let takes_geometry =
        GeometryFormat::from_path(output).is_ok() && takes_splats != Some(SplatFormat::CompressedPly);
    if takes_splats.is_none() && !takes_geometry {
        return refuse(format!(
            "the name does not end in {SPLAT_OUTPUTS} for splats, or {GEOMETRY_OUTPUTS} for a cloud or mesh"
        ));
    }

    let summary = match Content::read(input)? {
        Content::Splats(cloud, _) if takes_splats.is_some() && !points => {
            if options.encoding.is_some() {
                return refuse("splats have no choice of encoding; add `--points` to write a cloud".into());
            }
            formats::write_splats(output, &cloud)?;
            warn(output, SplatFormat::for_writing(output)?.losses(&cloud));
            format!("{} splats", cloud.len())
        }
        Content::Splats(cloud, _) if takes_geometry => {
            write_geometry(output, &cloud.to_points(), &options)?;
            warn(output, (!points).then(|| "only the centres and colours of the splats are kept".into()));
            format!("{} splats", cloud.len())
        }
        Content::Geometry(mut geometry, _) if takes_geometry => {
            if arguments.float32 {
                geometry.positions = geometry.positions.to_f32().into_owned().into();
            }
            write_geometry(output, &geometry, &options)?;
            match (geometry.len(), geometry.faces.len(), geometry.lines.len()) {
                (points, 0, 0) => format!("{points} points"),
                (vertices, 0, lines) => format!("{vertices} vertices and {lines} lines"),
                (vertices, faces, _) => format!("{vertices} vertices and {faces} faces"),
            }
        }
        Content::Splats(..) => return refuse("this format holds only splats, not `--points`".into()),
        found @ Content::Geometry(..) => {
            let (input, found) = (input.display(), found.description());
            return refuse(format!("this format holds only splats, and {input} holds {found}"));
        }
        other => return Err(other.refusal(input, "convert").into()),
    };
    Ok(writeln!(out, "{}: converted from {summary}", output.display())?)
}

impl Arguments {
    fn encoding(&self) -> Option<GeometryEncoding> {
        self.encoding.or(self.ascii.then_some(Encoding::Ascii)).map(|encoding| match encoding {
            Encoding::Binary => GeometryEncoding::Binary,
            Encoding::Ascii => GeometryEncoding::Ascii,
            Encoding::BigEndian => GeometryEncoding::BigEndian,
            Encoding::Compressed => GeometryEncoding::Compressed,
        })
    }
}

/// Writes a cloud or mesh, and warns of what its format does not keep.
pub(super) fn write_geometry(path: &Path, geometry: &Geometry, options: &GeometryWriteOptions) -> Result<()> {
    formats::write_geometry_with(path, geometry, options)?;
    let format = GeometryFormat::from_path(path)?;
    warn(path, format.losses(geometry, options));
    if matches!(geometry.positions, Positions::F64(_))
        && format == GeometryFormat::Pcd
        && options.encoding != Some(GeometryEncoding::Ascii)
    {
        warn(path, [DOUBLES_IN_PCD.into()]);
    }
    Ok(())
}

fn warn(path: &Path, losses: impl IntoIterator<Item = String>) {
    losses.into_iter().for_each(|loss| eprintln!("warning: {}: {loss}", path.display()));
}
