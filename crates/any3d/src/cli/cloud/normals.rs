//! `any3d normals`.

use std::io::Write;
use std::path::PathBuf;

use serde_json::json;

use super::files::{Common, Input};
use crate::cli::Outcome;
use crate::cli::parse::{finite, positive, triple};
use crate::cloud::Neighborhood;

/// A side spreads from a point to so many of its neighbours.
const SIDE_NEIGHBORS: usize = 16;

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The cloud
    input: PathBuf,
    /// The cloud with normals
    #[arg(short, long)]
    output: PathBuf,
    /// The most points that a normal is fitted to
    #[arg(long, value_name = "N", default_value = "30", value_parser = clap::value_parser!(u32).range(3..))]
    neighbors: u32,
    /// Their greatest distance [default: any]
    #[arg(long, allow_negative_numbers = true, value_parser = positive)]
    radius: Option<f64>,
    /// Face a place, such as the sensor's
    #[arg(long, group = "side", value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = |text: &str| triple(text, finite))]
    toward: Option<[f64; 3]>,
    /// Face a direction, such as 0,0,1 for terrain
    #[arg(long, group = "side", value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = direction)]
    along: Option<[f64; 3]>,
    /// Agree along the surface and face outward. This is the default, unless the file has normals to side with
    #[arg(long, group = "side")]
    outward: bool,
    #[command(flatten)]
    common: Common,
}

fn direction(text: &str) -> Result<[f64; 3], String> {
    Some(triple(text, finite)?)
        .filter(|&parts| parts != [0.0; 3])
        .ok_or_else(|| "this is no direction".into())
}

pub(super) fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let Arguments { output, common, .. } = arguments;
    let input = Input::read(&common.open([output])?, &arguments.input, "normals")?;
    let near = Neighborhood::hybrid(arguments.radius.unwrap_or(f64::INFINITY), arguments.neighbors as usize);
    let cloud = input.cloud.with_estimated_normals(near)?;
    let (cloud, side) = match (arguments.toward, arguments.along) {
        (Some(place), _) => (cloud.with_normals_toward(place)?, "toward a place"),
        (_, Some(direction)) => (cloud.with_normals_along(direction)?, "along a direction"),
        _ if input.cloud.normals().is_some() && !arguments.outward => (cloud, "as in the file"),
        _ => (cloud.with_consistent_normals(SIDE_NEIGHBORS)?, "outward"),
    };
    common.write(output, input.with_vertices(&cloud)?)?;
    common.print(vec![("points", json!(cloud.len())), ("facing", json!(side))], out)
}
