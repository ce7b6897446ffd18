//! What a user chooses, and the recipe's schedule that follows from it.

use any3d_device::Random;
use any3d_runtime::{Error, Result};
use any3d_train_kernels::refine::MAX_SPLATS;
use any3d_train_kernels::step::Rates;
use any3d_train_kernels::table::MAX_DEGREE;

/// The shortest run that gsplat's intervals suit. Those of a shorter one shrink with it.
const USUAL_STEPS: u32 = 7000;

/// The number of steps between two resets of the opacities.
const RESET_INTERVAL: u32 = 3000;

pub(super) const BETAS: [f32; 2] = [0.9, 0.999];
const EPSILON: f32 = 1e-15;

/// How splats are added and removed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// Dead splats move to living ones, and the number grows by 5% at a time (Kheradmand et al., 2024).
    #[default]
    Mcmc,
    /// Splats that are pulled hard multiply, and faint ones go (Kerbl et al., 2023). gsplat calls it the default.
    Default,
}

/// What the splats are, and how they are rendered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// 3DGS, through pinholes.
    #[default]
    Gaussians,
    /// 2DGS, through pinholes, with the penalties that make its depth a surface.
    Surfels,
    /// 3DGUT, through any [`Lens`](super::Lens).
    Unscented,
}

/// The choices of a training run. The rest is gsplat's recipe.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The length of the run, which sets the schedules. By default 30,000.
    pub steps: u32,
    /// By default MCMC.
    pub strategy: Strategy,
    /// By default 3DGS.
    pub method: Method,
    /// The most splats, up to 2^28. By default a million.
    pub max_splats: usize,
    /// The highest degree of the harmonics, up to the default of 3.
    pub degree: u32,
    /// Whether each photo learns a bilateral grid, which takes up its exposure and white balance.
    pub bilateral_grid: bool,
    /// What lies behind the splats, from 0 to 1. By default black. Photos with alpha train on random colours.
    pub background: [f32; 3],
    /// It sets the order of the photos, and all else that is random.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            steps: 30_000,
            strategy: Strategy::Mcmc,
            method: Method::Gaussians,
            max_splats: 1_000_000,
            degree: MAX_DEGREE,
            bilateral_grid: false,
            background: [0.0; 3],
            seed: 0,
        }
    }
}

/// What random numbers are drawn for.
#[derive(Clone, Copy)]
pub(super) enum Draws {
    Start,
    Views,
    Backgrounds,
    Noise,
    Parents,
    Splits,
}

/// Adam's rate and epsilon at a step, as multiples of the plain ones.
pub(super) fn bias_corrections(step: u32) -> (f32, f32) {
    let [first, second] = BETAS.map(|beta| 1.0 - f64::from(beta).powf(f64::from(step) + 1.0));
    ((second.sqrt() / first) as f32, EPSILON * second.sqrt() as f32)
}

impl Settings {
    /// Fails if a setting is out of its range.
    pub fn check(&self) -> Result<()> {
        let Self { max_splats, degree, background, .. } = *self;
        if !(1..=MAX_SPLATS).contains(&max_splats) {
            return Err(Error::argument("max_splats", format!("must be from 1 to 2^28, not {max_splats}")));
        }
        if degree > MAX_DEGREE {
            return Err(Error::argument("degree", format!("must be from 0 to {MAX_DEGREE}, not {degree}")));
        }
        if !background.iter().all(|channel| (0.0..=1.0).contains(channel)) {
            return Err(Error::argument("background", format!("must be from 0 to 1, not {background:?}")));
        }
        Ok(())
    }

    pub(super) fn random(&self, purpose: Draws) -> Random {
        Random::new(self.seed).at(purpose as u32)
    }

    fn interval(&self, usual: u32) -> u32 {
        (usual * self.steps.min(USUAL_STEPS) / USUAL_STEPS).max(usual / 4)
    }

    pub(super) fn share_done(&self, step: u32) -> f32 {
        step as f32 / self.steps.max(1) as f32
    }

    /// The number of terms of the harmonics that count.
    pub(super) fn terms(&self, step: u32) -> u32 {
        ((step / self.interval(1000)).min(self.degree) + 1).pow(2)
    }

    /// The factor of the rates that fall during the run.
    pub(super) fn decay(&self, step: u32) -> f32 {
        0.01_f32.powf(self.share_done(step))
    }

    pub(super) fn mean_rate(&self, step: u32, extent: f32) -> f32 {
        1.6e-4 * extent * self.decay(step)
    }

    pub(super) fn rates(&self, step: u32, extent: f32) -> Rates {
        let (factor, epsilon) = bias_corrections(step);
        Rates {
            means: self.mean_rate(step, extent) * factor,
            logits: 5e-2 * factor,
            quats: 1e-3 * factor,
            log_scales: 5e-3 * factor,
            harmonics: [2.5e-3 * factor, 1.25e-4 * factor],
            betas: BETAS,
            floor: epsilon * epsilon,
        }
    }

    pub(super) fn refines_after(&self, step: u32) -> bool {
        let end = match self.strategy {
            Strategy::Mcmc => (u64::from(self.steps) * 5 / 6) as u32,
            Strategy::Default => self.steps / 2,
        };
        step > self.interval(500) && step < end && step.is_multiple_of(self.interval(100))
    }

    /// For a step that refines.
    pub(super) fn resets_after(&self, step: u32) -> bool {
        self.strategy == Strategy::Default
            && step >= RESET_INTERVAL
            && step % RESET_INTERVAL < self.interval(100)
    }

    pub(super) fn prunes_huge_splats(&self, step: u32) -> bool {
        step > RESET_INTERVAL
    }

    /// The weights of 2DGS's penalties on normals and on distortion, once either has begun.
    pub(super) fn surface_weights(&self, step: u32, extent: f32) -> Option<[f32; 2]> {
        let share = self.share_done(step);
        (self.method == Method::Surfels && share >= 0.1)
            .then_some([if share >= 7.0 / 30.0 { 0.05 } else { 0.0 }, 0.01 / extent])
    }
}
