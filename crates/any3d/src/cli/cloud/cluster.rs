//! `any3d cluster`.

use std::io::Write;
use std::path::PathBuf;

use serde_json::json;

use super::files::{Common, Input};
use super::length;
use crate::cli::Outcome;
use crate::cli::parse::{at_least_one, positive};
use crate::cloud::{Attribute, ElementType, Index, Selection};

/// The default radius, in spacings.
const RADIUS: f64 = 4.0;

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The cloud
    input: PathBuf,
    /// The cloud with the attribute `cluster`, which is -1 for noise
    #[arg(short, long)]
    output: Option<PathBuf>,
    /// The distance within which points are neighbours [default: 4 spacings]
    #[arg(long, alias = "eps", allow_negative_numbers = true, value_parser = positive)]
    radius: Option<f64>,
    /// The neighbours that a cluster's core point has, itself among them
    #[arg(long, value_name = "N", default_value = "10", value_parser = at_least_one)]
    min_points: usize,
    /// Give each cluster a colour, and noise grey
    #[arg(long, alias = "colour", requires = "output")]
    color: bool,
    /// Leave out the noise
    #[arg(long, requires = "output")]
    drop_noise: bool,
    #[command(flatten)]
    common: Common,
}

/// Steps of the golden ratio keep the hues of near labels far apart.
fn color(label: i32) -> [f32; 3] {
    let hue = f64::from(label) * 0.618_033_988_749_895;
    let part = |third: f64| 0.55 + 0.45 * (std::f64::consts::TAU * (hue - third / 3.0)).cos() as f32;
    if label < 0 { [0.5; 3] } else { [0.0, 1.0, 2.0].map(part) }
}

pub(super) fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let Arguments { output, common, .. } = arguments;
    let device = common.open(output)?;
    let input = Input::read(&device, &arguments.input, "cluster")?;
    let index = Index::new(&input.cloud)?;
    let radius = length(arguments.radius, RADIUS, &index)?;
    let clusters = index.dbscan(radius, arguments.min_points)?;
    let (labels, mut sizes) = (clusters.labels.download()?, vec![0_usize; clusters.count]);
    labels.iter().filter_map(|&label| usize::try_from(label).ok()).for_each(|label| sizes[label] += 1);

    if let Some(output) = output {
        let attribute = Attribute::new("cluster", ElementType::I32, 1, clusters.labels.cast::<u8>())?;
        let mut cloud = input.cloud.clone().with_attribute(attribute)?;
        if arguments.color {
            let colors: Vec<_> = labels.iter().copied().map(color).collect();
            cloud = cloud.with_colors(Some(device.upload(&colors)?.into()))?;
        }
        let geometry = if arguments.drop_noise {
            input.warn_of_lost_faces(&arguments.input);
            let mask: Vec<_> = labels.iter().map(|&label| u8::from(label >= 0)).collect();
            input.with_points(&cloud.select(&Selection::from_mask(&device.upload(&mask)?)?)?)?
        } else {
            input.with_vertices(&cloud)?
        };
        common.write(output, geometry)?;
    }
    let facts = vec![
        ("input_points", json!(labels.len())),
        ("radius", json!(radius)),
        ("clusters", json!(sizes.len())),
        ("largest", json!(sizes.iter().max())),
        ("noise", json!(labels.len() - sizes.iter().sum::<usize>())),
        ("sizes", json!(common.json.then_some(sizes))),
    ];
    common.print(facts, out)
}
