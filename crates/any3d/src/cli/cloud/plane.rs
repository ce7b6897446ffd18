//! `any3d plane`.

use std::io::Write;
use std::path::PathBuf;

use serde_json::json;

use super::files::{Common, Input};
use super::{length, matrix};
use crate::cli::Outcome;
use crate::cli::parse::{at_least_one, positive};
use crate::cloud::{Index, PlaneSearch, Selection};

/// The default distance, in spacings.
const DISTANCE: f64 = 1.0;

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The cloud
    input: PathBuf,
    /// Write the points on the plane
    #[arg(short, long)]
    output: Option<PathBuf>,
    /// Write the other points
    #[arg(long, value_name = "FILE")]
    rest: Option<PathBuf>,
    /// The greatest distance of a point from the plane [default: 1 spacing]
    #[arg(long, allow_negative_numbers = true, value_parser = positive)]
    distance: Option<f64>,
    /// The number of planes to try
    #[arg(long, default_value = "1000", value_parser = at_least_one)]
    iterations: usize,
    /// The seed of those planes
    #[arg(long, default_value = "0")]
    seed: u64,
    #[command(flatten)]
    common: Common,
}

pub(super) fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let Arguments { output, rest, common, .. } = arguments;
    if output.is_some() && output == rest {
        return Err("`--output` and `--rest` name the same file".into());
    }
    let device = common.open(output.iter().chain(rest))?;
    let input = Input::read(&device, &arguments.input, "plane")?;
    input.warn_of_lost_faces(&arguments.input);
    let cloud = &input.cloud;
    let distance = arguments.distance.map_or_else(|| length(None, DISTANCE, &Index::new(cloud)?), Ok)?;
    let mut search = PlaneSearch::new(distance);
    (search.iterations, search.seed) = (arguments.iterations, arguments.seed);

    let (equation, inliers) = match cloud.segment_plane(&search)? {
        Some(plane) if common.json => (json!(plane.equation), plane.inliers),
        Some(plane) => (json!(matrix::lines(&[plane.equation]).concat()), plane.inliers),
        None => {
            eprintln!("warning: {}: no three points were found that span a plane", arguments.input.display());
            (json!(null), Selection::from_indices(device.allocate::<u32>(0)?, cloud.len())?)
        }
    };
    for (path, selection) in [(output, &inliers), (rest, &inliers.inverted()?)] {
        if let Some(path) = path {
            common.write(path, input.with_points(&cloud.select(selection)?)?)?;
        }
    }
    let facts = vec![
        ("input_points", json!(cloud.len())),
        ("distance", json!(distance)),
        ("plane", equation),
        ("inliers", json!(inliers.len())),
    ];
    common.print(facts, out)
}
