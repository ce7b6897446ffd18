//! The flags of `any3d train`.

use std::num::NonZeroU32;
use std::path::PathBuf;

use crate::cli::DeviceChoice;
use crate::cli::parse::color;
use crate::cli::view::Watching;
use crate::train::{Method, Strategy};
use crate::training::{self, Earlier, Job, METHODS, STRATEGIES, named};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The capture: a folder with a COLMAP model or a transforms.json, or that model or file
    capture: PathBuf,
    /// The splats: .ply, .compressed.ply, .splat or .spz
    #[arg(short, long)]
    pub(super) output: PathBuf,
    #[command(flatten)]
    pub(super) device: DeviceChoice,
    /// Print the result as JSON
    #[arg(long)]
    pub(super) json: bool,
    /// Show no progress
    #[arg(short, long)]
    pub(super) quiet: bool,
    #[command(flatten)]
    choices: Choices,
    #[command(flatten)]
    checkpoints: Checkpoints,
    #[command(flatten)]
    pub(super) watching: Watching,
}

/// Those that are not given are the checkpoint's, or else the defaults.
#[derive(clap::Args)]
#[command(next_help_heading = "Training")]
struct Choices {
    /// The number of steps, each on one photo [default: 30000]
    #[arg(long)]
    steps: Option<u32>,
    /// How splats are added: mcmc, or default for gsplat's strategy of that name [default: mcmc]
    #[arg(long, value_parser = |name: &str| named("strategy", &STRATEGIES, name))]
    strategy: Option<Strategy>,
    /// 3dgs, 2dgs for surfaces, or 3dgut to follow distorted lenses exactly [default: 3dgs]
    #[arg(long, value_parser = |name: &str| named("method", &METHODS, name))]
    method: Option<Method>,
    /// The most splats [default: 1000000]
    #[arg(long, value_name = "COUNT")]
    max_splats: Option<usize>,
    /// The degree of the spherical harmonics, from 0 to 3 [default: 3]
    #[arg(long)]
    degree: Option<u32>,
    /// Learn each photo's exposure and white balance apart from the splats
    #[arg(long)]
    bilateral_grid: bool,
    /// What lies behind the splats: black, white, #RRGGBB, or R,G,B from 0 to 1 [default: black]
    #[arg(long, value_name = "COLOR", value_parser = color)]
    background: Option<[f32; 3]>,
    /// Divide each photo's width and height by this [default: 1]
    #[arg(long, value_name = "FACTOR")]
    downscale: Option<f64>,
    /// Keep every Nth photo for scoring, or none with 0. A capture's own split comes first [default: 8]
    #[arg(long, value_name = "N")]
    hold_out: Option<usize>,
    /// Sets all that is random [default: 0]
    #[arg(long)]
    seed: Option<u64>,
    /// The most memory for photos on the device, in MiB [default: a quarter of a GPU's]
    #[arg(long, value_name = "MIB")]
    photo_memory: Option<usize>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Checkpoints")]
struct Checkpoints {
    /// Where the run's state is saved and, at the end, kept [default: OUTPUT.checkpoint, removed at the end]
    #[arg(long = "checkpoint", value_name = "FILE")]
    path: Option<PathBuf>,
    /// Save it after every so many steps [default: about each minute]
    #[arg(long = "checkpoint-every", value_name = "STEPS")]
    every: Option<NonZeroU32>,
    /// Go on from the checkpoint, with its options
    #[arg(long)]
    resume: bool,
    /// Start anew although there is a checkpoint
    #[arg(long, conflicts_with = "resume")]
    restart: bool,
}

impl Arguments {
    pub(super) fn job(&self) -> Job {
        let (Self { choices: given, checkpoints, .. }, mut job) = (self, Job::new(&self.capture));
        job.choices = training::Choices {
            steps: given.steps,
            strategy: given.strategy,
            method: given.method,
            max_splats: given.max_splats,
            degree: given.degree,
            bilateral_grid: given.bilateral_grid.then_some(true),
            background: given.background,
            seed: given.seed,
            downscale: given.downscale,
            hold_out: given.hold_out,
            photo_mebibytes: given.photo_memory,
        };
        job.output = Some(self.output.clone());
        (job.checkpoint, job.checkpoint_every) = (checkpoints.path.clone(), checkpoints.every);
        job.earlier = match checkpoints {
            Checkpoints { resume: true, .. } => Earlier::Resume,
            Checkpoints { restart: true, .. } => Earlier::Replace,
            _ => Earlier::Refuse,
        };
        job
    }
}
