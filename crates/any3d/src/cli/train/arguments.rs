//! The flags of `any3d train`.

use std::num::NonZeroU32;
use std::path::PathBuf;

use crate::cli::DeviceChoice;
use crate::cli::parse::color;
use crate::train::{Method, Strategy};
use crate::training::{METHODS, Options, STRATEGIES, named};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The capture: a folder with a COLMAP model or a transforms.json, or that model or file
    pub(super) capture: PathBuf,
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
    pub(super) choices: Choices,
    #[command(flatten)]
    pub(super) checkpoints: Checkpoints,
}

/// Those that are not given are the checkpoint's, or else the defaults.
#[derive(clap::Args)]
#[command(next_help_heading = "Training")]
pub(super) struct Choices {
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
pub(super) struct Checkpoints {
    /// Where the run's state is saved and, at the end, kept [default: OUTPUT.checkpoint, removed at the end]
    #[arg(long = "checkpoint", value_name = "FILE")]
    pub path: Option<PathBuf>,
    /// Save it after every so many steps [default: about each minute]
    #[arg(long = "checkpoint-every", value_name = "STEPS")]
    pub every: Option<NonZeroU32>,
    /// Go on from the checkpoint, with its options
    #[arg(long)]
    pub resume: bool,
    /// Start anew although there is a checkpoint
    #[arg(long, conflicts_with = "resume")]
    pub restart: bool,
}

impl Choices {
    pub fn over(&self, mut options: Options) -> Options {
        let settings = &mut options.settings;
        settings.steps = self.steps.unwrap_or(settings.steps);
        settings.strategy = self.strategy.unwrap_or(settings.strategy);
        settings.method = self.method.unwrap_or(settings.method);
        settings.max_splats = self.max_splats.unwrap_or(settings.max_splats);
        settings.degree = self.degree.unwrap_or(settings.degree);
        settings.bilateral_grid |= self.bilateral_grid;
        settings.background = self.background.unwrap_or(settings.background);
        settings.seed = self.seed.unwrap_or(settings.seed);
        options.downscale = self.downscale.unwrap_or(options.downscale);
        options.hold_out = self.hold_out.unwrap_or(options.hold_out);
        options.photo_memory = self.photo_memory.map(|mebibytes| mebibytes.saturating_mul(1 << 20));
        options
    }
}
