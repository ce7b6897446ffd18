//! `any3d convert`.

use std::io::Write;
use std::path::PathBuf;

use super::Outcome;
use super::content::Content;
use crate::formats::{self, SplatFormat};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Splats: .ply, .compressed.ply, .splat, .spz, .sog, or a SOG folder
    input: PathBuf,
    /// The file to write: .ply, .compressed.ply, .splat or .spz
    output: PathBuf,
}

pub(super) fn run(Arguments { input, output }: &Arguments, out: &mut impl Write) -> Outcome {
    let summary = match Content::read(input)? {
        Content::Splats(cloud, _) => {
            formats::write_splats(output, &cloud)?;
            for loss in SplatFormat::for_writing(output)?.losses(&cloud) {
                eprintln!("warning: {}: {loss}", output.display());
            }
            format!("{} splats", cloud.len())
        }
        other => return Err(other.refusal(input, "convert").into()),
    };
    Ok(writeln!(out, "{}: converted from {summary}", output.display())?)
}
