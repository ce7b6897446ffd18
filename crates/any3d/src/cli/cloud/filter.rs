//! `any3d filter`.

use std::io::Write;
use std::path::PathBuf;

use serde_json::json;

use super::files::{Common, Input};
use super::{length, precise};
use crate::cli::Outcome;
use crate::cli::parse::{at_least_one, bound, positive, triple};
use crate::cloud::{Aabb, Distance, Index, Neighborhood, PointCloud, Selection};

const STD_RATIO: f64 = 2.0;

/// The default radius and sigma, in spacings.
const RADIUS: f64 = 4.0;
const SIGMA: f64 = 1.0;

/// Smoothing reaches so many sigmas.
const REACH: f64 = 3.0;

#[derive(clap::Args)]
#[command(after_help = "The filters run in the order above. With none named, it is `--statistical`.")]
pub(in crate::cli) struct Arguments {
    /// The cloud
    input: PathBuf,
    /// The filtered cloud
    #[arg(short, long)]
    output: PathBuf,
    /// Remove the points that are not finite, as every other filter does too
    #[arg(long)]
    finite: bool,
    /// Remove the points below this corner; `-inf` leaves an axis open
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = |text: &str| triple(text, bound))]
    min: Option<[f64; 3]>,
    /// Remove the points above this corner; `inf` leaves an axis open
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = |text: &str| triple(text, bound))]
    max: Option<[f64; 3]>,
    /// Remove the points with too few others within this radius [default: 4 spacings]
    #[arg(long, allow_negative_numbers = true, value_parser = positive)]
    radius: Option<Option<f64>>,
    /// The others that a point needs within the radius
    #[arg(long, value_name = "N", default_value = "4", requires = "radius", value_parser = at_least_one)]
    min_neighbors: usize,
    /// Remove the points whose mean distance to their neighbours is so many standard deviations above the cloud's
    /// [default: 2]
    #[arg(long, value_name = "RATIO", allow_negative_numbers = true, value_parser = positive)]
    statistical: Option<Option<f64>>,
    /// The neighbours of that mean, the point itself among them [default: 20]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..))]
    neighbors: Option<u32>,
    /// Move each point to its neighbours' mean, weighted by a Gaussian of this width [default: 1 spacing]
    #[arg(long, value_name = "SIGMA", allow_negative_numbers = true, value_parser = positive)]
    smooth: Option<Option<f64>>,
    #[command(flatten)]
    common: Common,
}

impl Arguments {
    fn bounds(&self) -> Result<Option<Aabb>, String> {
        let (min, max) = (self.min.unwrap_or([f64::NEG_INFINITY; 3]), self.max.unwrap_or([f64::INFINITY; 3]));
        match (0..3).find(|&axis| min[axis] > max[axis]) {
            Some(axis) => Err(format!("`--min` is above `--max` in {}", ["x", "y", "z"][axis])),
            None => Ok(self.min.or(self.max).map(|_| Aabb { min, max })),
        }
    }

    fn std_ratio(&self) -> Option<f64> {
        let names_another =
            self.finite || self.min.or(self.max).is_some() || self.radius.or(self.smooth).is_some();
        (self.statistical.is_some() || self.neighbors.is_some() || !names_another)
            .then(|| self.statistical.flatten().unwrap_or(STD_RATIO))
    }
}

pub(super) fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let Arguments { output, common, .. } = arguments;
    let bounds = arguments.bounds()?;
    let input = Input::read(&common.open([output])?, &arguments.input, "filter")?;
    input.warn_of_lost_faces(&arguments.input);
    let (mut facts, mut lengths) = (vec![("input_points", json!(input.cloud.len()))], Vec::new());
    let mut keep = |cloud: &PointCloud, others: &'static str, kept: Selection| {
        facts.push((others, json!(cloud.len() - kept.len())));
        cloud.select(&kept)
    };

    let mut cloud = keep(&input.cloud, "not_finite", input.cloud.finite(true, true)?)?;
    if let Some(bounds) = bounds {
        cloud = keep(&cloud, "outside", cloud.inside(&bounds)?)?;
    }
    if let Some(radius) = arguments.radius {
        let index = Index::new(&cloud)?;
        let radius = length(radius, RADIUS, &index)?;
        lengths.push(("radius", json!(radius)));
        cloud = keep(&cloud, "isolated", index.radius_inliers(arguments.min_neighbors, radius)?)?;
    }
    if let Some(ratio) = arguments.std_ratio() {
        let neighbors = arguments.neighbors.unwrap_or(20) as usize;
        let inliers = Index::new(&cloud)?.statistical_inliers(neighbors, ratio, Distance::Plain)?;
        cloud = keep(&cloud, "outliers", inliers)?;
    }
    if let Some(sigma) = arguments.smooth {
        let index = Index::new(&precise(&cloud)?)?;
        let sigma = length(sigma, SIGMA, &index)?;
        lengths.push(("sigma", json!(sigma)));
        cloud = index.gaussian_filtered(Neighborhood::within(REACH * sigma), sigma)?.with_unit_normals()?;
    }
    common.write(output, input.with_points(&cloud)?)?;
    common.print([facts, lengths, vec![("points", json!(cloud.len()))]].concat(), out)
}
