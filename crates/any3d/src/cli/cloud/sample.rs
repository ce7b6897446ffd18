//! `any3d sample`.

use std::io::Write;
use std::path::PathBuf;

use serde_json::json;

use super::files::{Common, Input};
use super::precise;
use crate::cli::Outcome;
use crate::cli::parse::at_least_one;
use crate::mesh::{Sampling, TriangleMesh};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The mesh: .ply, .obj or .stl
    input: PathBuf,
    /// The cloud, with normals and the mesh's colours
    #[arg(short, long)]
    output: PathBuf,
    /// The number of points, which are spread evenly by area
    #[arg(short = 'n', long, default_value = "100000", value_parser = at_least_one)]
    count: usize,
    /// Take the faces' normals even if the vertices have their own
    #[arg(long)]
    face_normals: bool,
    /// The seed of the draws
    #[arg(long, default_value = "0")]
    seed: u64,
    #[command(flatten)]
    common: Common,
}

pub(super) fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let Arguments { output, common, .. } = arguments;
    let device = common.open([output])?;
    let input = Input::read(&device, &arguments.input, "sample")?;
    if input.rest.faces.is_empty() && !input.cloud.is_empty() {
        let path = arguments.input.display();
        return Err(
            format!("{path}: there are no faces to draw from; `any3d downsample` thins a cloud").into()
        );
    }
    let mesh = TriangleMesh::new(precise(&input.cloud)?, device.upload(&input.rest.faces)?)?;
    let sampling = Sampling::uniform(arguments.count)
        .seed(arguments.seed)
        .face_normals(arguments.face_normals || input.cloud.normals().is_none());
    let cloud = mesh.sample(sampling)?;
    common.write(output, input.with_points(&cloud)?)?;
    let facts = vec![
        ("faces", json!(input.rest.faces.len())),
        ("area", json!(mesh.area()?)),
        ("points", json!(cloud.len())),
    ];
    common.print(facts, out)
}
