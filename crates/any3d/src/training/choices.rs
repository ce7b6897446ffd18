//! The options that a user gave, apart from those that were left out.

use super::Options;
use crate::train::{Method, Strategy};

/// Some of the [`Options`] and their [`Settings`](crate::train::Settings).
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Choices {
    pub steps: Option<u32>,
    pub strategy: Option<Strategy>,
    pub method: Option<Method>,
    pub max_splats: Option<usize>,
    pub degree: Option<u32>,
    pub bilateral_grid: Option<bool>,
    pub background: Option<[f32; 3]>,
    pub seed: Option<u64>,
    pub downscale: Option<f64>,
    pub hold_out: Option<usize>,
    /// [`Options::photo_memory`], in MiB.
    pub photo_mebibytes: Option<usize>,
}

impl Choices {
    /// These, and for the rest `options`.
    pub fn over(&self, mut options: Options) -> Options {
        let settings = &mut options.settings;
        settings.steps = self.steps.unwrap_or(settings.steps);
        settings.strategy = self.strategy.unwrap_or(settings.strategy);
        settings.method = self.method.unwrap_or(settings.method);
        settings.max_splats = self.max_splats.unwrap_or(settings.max_splats);
        settings.degree = self.degree.unwrap_or(settings.degree);
        settings.bilateral_grid = self.bilateral_grid.unwrap_or(settings.bilateral_grid);
        settings.background = self.background.unwrap_or(settings.background);
        settings.seed = self.seed.unwrap_or(settings.seed);
        options.downscale = self.downscale.unwrap_or(options.downscale);
        options.hold_out = self.hold_out.unwrap_or(options.hold_out);
        let bytes = self.photo_mebibytes.map(|mebibytes| mebibytes.saturating_mul(1 << 20));
        Options { photo_memory: bytes.or(options.photo_memory), ..options }
    }
}
