//! `any3d downsample`.

use std::io::Write;
use std::path::PathBuf;

use serde_json::json;

use super::files::{Common, Input};
use super::{length, precise};
use crate::cli::Outcome;
use crate::cli::parse::{at_least_one, positive};
use crate::cloud::Index;

/// The default voxel, in spacings.
const VOXEL: f64 = 3.0;

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The cloud
    input: PathBuf,
    /// The thinned cloud
    #[arg(short, long)]
    output: PathBuf,
    /// Keep the mean of the points in each cube of this side [default: 3 spacings]
    #[arg(long, group = "way", value_name = "SIZE", allow_negative_numbers = true, value_parser = positive)]
    voxel: Option<f64>,
    /// Keep every N-th point
    #[arg(long, group = "way", value_name = "N", value_parser = at_least_one)]
    every: Option<usize>,
    /// Keep N points, each the farthest from those before it
    #[arg(long, group = "way", value_name = "N", value_parser = at_least_one)]
    farthest: Option<usize>,
    #[command(flatten)]
    common: Common,
}

pub(super) fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let Arguments { output, common, .. } = arguments;
    let input = Input::read(&common.open([output])?, &arguments.input, "downsample")?;
    input.warn_of_lost_faces(&arguments.input);
    let cloud = &input.cloud;
    let (thinned, voxel) = match (arguments.every, arguments.farthest, arguments.voxel) {
        (Some(stride), ..) => (cloud.select(&cloud.every(stride)?)?, None),
        (_, Some(count), _) => {
            let finite = cloud.select(&cloud.finite(true, true)?)?;
            (finite.select(&Index::new(&finite)?.farthest_points(count, 0)?)?, None)
        }
        (.., voxel) => {
            let voxel = voxel.map_or_else(|| length(None, VOXEL, &Index::new(cloud)?), Ok)?;
            (precise(cloud)?.voxel_down_sample(voxel)?, Some(voxel))
        }
    };
    common.write(output, input.with_points(&thinned)?)?;
    let facts =
        vec![("input_points", json!(cloud.len())), ("voxel", json!(voxel)), ("points", json!(thinned.len()))];
    common.print(facts, out)
}
