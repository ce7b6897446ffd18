//! Small runs on the host, which can start at any step.

use std::array::from_fn;

use any3d::Device;
use any3d::splat::Renderer;
use any3d::train::{Method, Photo, Settings, Snapshot, Strategy, Trainer, View};
use any3d_suite::cpu;
use fastrand::Rng;

use super::groups::filled;
use super::{logit, on_one_thread};
use crate::splat::case::{Case, placed, uniform};

pub const EXTENT: f32 = 2.5;

/// The levels, rows and columns of a bilateral grid.
pub const GRID: [usize; 3] = [8, 16, 16];
pub const GRID_POINTS: usize = GRID[0] * GRID[1] * GRID[2];

#[derive(Clone)]
pub struct Shot {
    pub view: View,
    pub pixels: Vec<[u8; 4]>,
    pub mask: Option<Vec<bool>>,
}

impl Shot {
    /// A photo of noise, from the `nth` of some cameras that all see the splats.
    pub fn new(nth: usize, size: [u32; 2]) -> Self {
        let case = Case::new(Renderer::default(), 0, nth + 1).viewed(size, 0.9 * size[0] as f32);
        let (pose, [fx, _, cx, _, fy, cy, ..]) = (case.poses[nth], case.intrinsics[nth]);
        let view = View::pinhole(from_fn(|row| pose.as_chunks().0[row]), size, [fx, fy], [cx, cy]);
        let mut rng = Rng::with_seed(nth as u64);
        let pixels = (0..size[0] * size[1]).map(|_| [rng.u8(..), rng.u8(..), rng.u8(..), 255]).collect();
        Self { view, pixels, mask: None }
    }

    /// With the columns left of this one masked.
    pub fn masked_before(self, column: usize) -> Self {
        let counts = |pixel| pixel % self.view.size[0] as usize >= column;
        Self { mask: Some((0..self.pixels.len()).map(counts).collect()), ..self }
    }

    pub fn with_alpha(mut self) -> Self {
        let mut rng = Rng::with_seed(9);
        self.pixels.iter_mut().for_each(|pixel| pixel[3] = rng.i32(-100..355).clamp(0, 255) as u8);
        self
    }

    pub fn photo(&self, device: &Device) -> Photo {
        Photo::upload(device, &self.pixels, self.mask.as_deref()).unwrap()
    }
}

#[derive(Clone)]
pub struct Setup {
    pub settings: Settings,
    pub shots: Vec<Shot>,
    pub snapshot: Snapshot,
}

impl Setup {
    /// The splats of a [`Case`], of which some are never seen, at step 0 of 30,000.
    pub fn new(method: Method, strategy: Strategy, len: usize, degree: u32) -> Self {
        let (mut settings, mut snapshot) = (Settings::default(), Snapshot::default());
        (settings.method, settings.strategy, settings.degree) = (method, strategy, degree);
        (settings.background, snapshot.extent) = ([0.2, 0.5, 0.3], EXTENT);
        let case = Case::new(Renderer::default(), len, 1).colored((degree as usize + 1).pow(2), Some(degree));
        let splats = &mut snapshot.splats;
        splats.log_scales = case.scales.iter().map(|scales| scales.map(f32::ln)).collect();
        splats.opacity_logits = case.opacities.iter().map(|opacity| logit(opacity.min(0.97))).collect();
        (splats.means, splats.quats, splats.harmonics) =
            (case.means, case.quats, case.colors.as_chunks().0.to_vec());
        Self { settings, shots: vec![Shot::new(0, [24, 20]), Shot::new(1, [24, 20])], snapshot }
    }

    /// Small splats behind a tiny camera, with moments so heavy that a step leaves them alone. Their red is their index.
    pub fn inert(strategy: Strategy, len: usize, step: u32) -> Self {
        let mut setup =
            Self::new(Method::Gaussians, strategy, len, 1).at(step).showing([Shot::new(0, [3, 2])]);
        let splats = &mut setup.snapshot.splats;
        splats.means =
            uniform(-9.0..-6.0, 3 * len, 1).as_chunks().0.iter().map(|&mean| placed(mean)).collect();
        splats.log_scales = uniform(-6.0..-5.0, 3 * len, 2).as_chunks().0.to_vec();
        splats.opacity_logits = uniform(-0.5..2.0, len, 3);
        splats.harmonics.iter_mut().step_by(4).enumerate().for_each(|(splat, color)| color[0] = splat as f32);
        setup.snapshot.moments = [1.0, 1e30].map(|moment| filled(splats, || moment));
        setup.snapshot.tallies = [vec![0.0; len], vec![10.0; len]];
        setup
    }

    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    pub fn at(self, step: u32) -> Self {
        self.with(|setup| setup.snapshot.step = step)
    }

    pub fn showing(self, shots: impl Into<Vec<Shot>>) -> Self {
        Self { shots: shots.into(), ..self }
    }

    /// With second moments as after many steps, so that Adam does not magnify the rounding of a gradient near zero.
    pub fn warm(mut self) -> Self {
        self.snapshot.moments = [0.0, 1e-6].map(|moment| filled(&self.snapshot.splats, || moment));
        self
    }

    /// With warm bilateral grids that change the colours a little.
    pub fn graded(mut self) -> Self {
        let mut grids = uniform(-0.1..0.1, self.shots.len() * 12 * GRID_POINTS, 4);
        for (element, points) in grids.chunks_mut(GRID_POINTS).enumerate() {
            points.iter_mut().for_each(|value| *value += f32::from([0, 5, 10].contains(&(element % 12))));
        }
        self.snapshot.grids = [grids.clone(), vec![0.0; grids.len()], vec![1e-8; grids.len()]];
        self.with(|setup| setup.settings.bilateral_grid = true)
    }

    pub fn splat_count(&self) -> usize {
        self.snapshot.splats.means.len()
    }

    pub fn views(&self) -> Vec<View> {
        self.shots.iter().map(|shot| shot.view).collect()
    }

    pub fn trainer(&self, device: &Device) -> Trainer {
        Trainer::new(device, self.settings, &self.views(), &self.snapshot).unwrap()
    }

    /// Queues so many steps.
    pub fn advance(&self, trainer: &mut Trainer, device: &Device, steps: u32) {
        for _ in 0..steps {
            trainer.step(&self.shots[trainer.view_at(trainer.steps_done())].photo(device)).unwrap();
        }
    }

    pub fn after(&self, device: &Device, steps: u32) -> Snapshot {
        let mut trainer = self.trainer(device);
        self.advance(&mut trainer, device, steps);
        trainer.snapshot().unwrap()
    }

    /// The same bits each time.
    pub fn exactly_after(&self, steps: u32) -> Snapshot {
        on_one_thread(|| self.after(&cpu(), steps))
    }
}

/// For each splat that an [inert](Setup::inert) run began with, those that come from it.
pub fn offspring(before: &Snapshot, after: &Snapshot) -> Vec<Vec<usize>> {
    let mut offspring = vec![Vec::new(); before.splats.means.len()];
    for (splat, color) in after.splats.harmonics.iter().step_by(4).enumerate() {
        offspring[color[0].round() as usize].push(splat);
    }
    offspring
}
