//! `any3d register`.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::files::{Common, Input};
use super::{matrix, precise};
use crate::cli::Outcome;
use crate::cli::info::{Facts, NAME_WIDTH};
use crate::cli::parse::{count, positive};
use crate::cloud::{PointCloud, Transform};
use crate::formats::{self, Geometry};
use crate::register::{Method, RegisterOptions, Registration, Status, register};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The cloud or mesh to move
    source: PathBuf,
    /// The cloud or mesh that stays
    target: PathBuf,
    /// Write the moved source, with all that its file holds
    #[arg(short, long)]
    output: Option<PathBuf>,
    /// Write the 4x4 matrix as text
    #[arg(long, value_name = "FILE")]
    save_transform: Option<PathBuf>,
    /// The error that ICP minimises
    #[arg(long, value_enum, default_value = "generalized")]
    method: Error,
    /// The pose to try first: a 4x4 matrix by rows, as numbers or in a file, or a file from `--json`
    #[arg(long, value_name = "MATRIX", allow_hyphen_values = true, value_parser = matrix::transform)]
    initial: Option<Transform>,
    /// Only refine that pose, and look for no other
    #[arg(long)]
    local: bool,
    /// The greatest distance of a pair of points [default: 2.5 spacings]
    #[arg(long, alias = "max-distance", allow_negative_numbers = true, value_parser = positive)]
    distance: Option<f64>,
    /// The voxel of the finest level [default: 1/128 of the smaller cloud's radius]
    #[arg(long, value_name = "SIZE", allow_negative_numbers = true, value_parser = positive)]
    voxel: Option<f64>,
    /// The most steps at each level
    #[arg(long, default_value = "50", value_parser = count)]
    iterations: usize,
    /// The seed of the search for poses
    #[arg(long, default_value = "0")]
    seed: u64,
    /// Write the result even if it is degenerate or fits poorly
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    common: Common,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Error {
    PointToPoint,
    PointToPlane,
    Symmetric,
    #[value(aliases = ["generalised", "gicp"])]
    Generalized,
    #[value(alias = "coloured")]
    Colored,
}

impl Arguments {
    fn options(&self) -> RegisterOptions {
        let method = match self.method {
            Error::PointToPoint => Method::PointToPoint,
            Error::PointToPlane => Method::PointToPlane,
            Error::Symmetric => Method::Symmetric,
            Error::Generalized => Method::GENERALIZED,
            Error::Colored => Method::COLORED,
        };
        let options = RegisterOptions::default()
            .method(method)
            .initial(self.initial.unwrap_or_default())
            .global(!self.local)
            .max_iterations(self.iterations)
            .seed(self.seed);
        let options = self.distance.map_or(options, |distance| options.max_distance(distance));
        self.voxel.map_or(options, |voxel| options.voxel_size(voxel))
    }

    fn check(&self, path: &Path, cloud: &PointCloud) -> Outcome {
        let problem = match cloud.finite(true, true)?.len() {
            finite @ ..3 => format!("there are {finite} finite points, and a pose needs at least 3"),
            _ if self.method == Error::Colored && cloud.colors().is_none() => {
                "there are no colours, which `--method colored` needs".into()
            }
            _ => return Ok(()),
        };
        Err(format!("{}: {problem}", path.display()).into())
    }

    /// Fails unless the result is one to write.
    fn judge(&self, status: Status) -> Outcome {
        let doubt = match status {
            Status::Converged => return Ok(()),
            Status::IterationLimit => {
                eprintln!("warning: the pose was still changing after `--iterations {}`", self.iterations);
                return Ok(());
            }
            Status::NoCorrespondences => {
                return Err("no pose was found, as no point of the source came near the target; \
                            check their units, or give `--initial` or a larger `--distance`"
                    .into());
            }
            Status::Degenerate => {
                "the problem is degenerate: the clouds can slide or turn along each other, as on a plane or in a \
                 tunnel, so the pose is arbitrary in that direction"
            }
            _ => {
                "the fit is poor and the pose probably wrong; check that the clouds overlap and have one unit, or \
                 give `--initial` and `--local`"
            }
        };
        if !self.force {
            return Err(format!("{doubt}; `--force` accepts the result").into());
        }
        eprintln!("warning: {doubt}");
        Ok(())
    }
}

fn facts(found: &Registration, is_json: bool) -> Facts {
    let rows = found.transform.matrix();
    let text = matrix::lines(&rows).join(&format!("\n{:NAME_WIDTH$}", ""));
    vec![
        ("transform", if is_json { json!(rows) } else { json!(text) }),
        ("fitness", json!(found.fitness)),
        ("inlier_rmse", json!(found.inlier_rmse)),
        ("constraint", json!(found.constraint)),
        ("iterations", json!(found.iterations)),
        ("status", json!(found.status.to_string())),
    ]
}

/// The source in the target's coordinate system, in the finer of their precisions.
fn moved(source: Input, target: Input, transform: &Transform) -> crate::Result<Geometry> {
    let cloud = if precise(&target.cloud)?.points_f64().is_some() {
        source.cloud.to_f64()?
    } else {
        source.cloud.clone()
    };
    let mut geometry = source.with_vertices(&cloud.transformed(transform)?)?;
    geometry.las = target.rest.las;
    if transform.determinant() < 0.0 {
        geometry.faces.iter_mut().for_each(|face| face.swap(1, 2));
    }
    Ok(geometry)
}

pub(super) fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let Arguments { output, save_transform, common, .. } = arguments;
    if output.is_some() && output == save_transform {
        return Err("`--output` and `--save-transform` name the same file".into());
    }
    save_transform.as_deref().map(formats::check_writable).transpose()?;
    let device = common.open(output)?;
    let source = Input::read(&device, &arguments.source, "register")?;
    let target = Input::read(&device, &arguments.target, "register")?;
    arguments.check(&arguments.source, &source.cloud)?;
    arguments.check(&arguments.target, &target.cloud)?;

    let found = register(&source.cloud, &target.cloud, &arguments.options())?;
    let verdict = arguments.judge(found.status);
    if verdict.is_ok() {
        if let Some(path) = output {
            common.write(path, moved(source, target, &found.transform)?)?;
        }
        if let Some(path) = save_transform {
            let text = matrix::lines(&found.transform.matrix()).join("\n");
            formats::write_atomically(path, |file| Ok(writeln!(file, "{text}")?))?;
        }
    }
    verdict.and(common.print(facts(&found, common.json), out))
}
