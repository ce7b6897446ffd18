//! From a capture's files to splats: the loop around [`Trainer`], with its photos, its scores and its checkpoints.
//!
//! ```no_run
//! use std::ops::ControlFlow;
//!
//! use any3d::formats::{read_capture, write_splats};
//! use any3d::training::{Options, Training};
//!
//! let (device, capture) = (any3d::Device::open_default()?, read_capture("garden")?);
//! let mut training = Training::start(&device, &capture, Options::default())?;
//! training.run(None, |progress| {
//!     println!("step {} of {}", progress.step, progress.steps);
//!     ControlFlow::Continue(())
//! })?;
//! println!("{:?}", training.score()?);
//! write_splats("garden.ply", &training.splats()?)?;
//! # Ok::<(), any3d::Error>(())
//! ```
//!
//! A [`Job`] adds what `any3d train` does with its files.

mod checkpoint;
mod choices;
mod frame;
mod job;
mod options;
mod photos;
mod preview;
mod saving;

use std::ops::ControlFlow;

pub use checkpoint::Checkpoint;
pub use choices::Choices;
use frame::Frame;
pub(crate) use frame::likely_up;
pub use job::{Earlier, Job, LoadedJob, Summary};
pub use options::{METHODS, Options, STRATEGIES, named};
use photos::{Photos, READ_AHEAD};
use preview::Preview;
pub use saving::Saving;

use crate::formats::{Capture, SplatCloud, SplatKind, View};
use crate::runtime::Error;
use crate::train::{Method, Parameters, Score, Snapshot, Trainer};
use crate::{Device, Result};

/// How far a run has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The number of steps that are done.
    pub step: u32,
    /// The number that there will be.
    pub steps: u32,
    /// The number of splats.
    pub splats: usize,
    /// See [`Trainer::loss`].
    pub loss: Option<f32>,
}

/// A run on one capture.
pub struct Training {
    trainer: Trainer,
    options: Options,
    frame: Frame,
    /// Those to learn from, and then those that are held out.
    photos: Photos,
    learned: usize,
    preview: Option<Preview>,
}

/// The views to learn from, and then the others, and the number of the first.
fn split(capture: &Capture, hold_out: usize) -> (Vec<View>, usize) {
    let has_own = capture.views.iter().any(|view| view.is_held_out == Some(true));
    let is_held_out = |(nth, view): &(usize, &View)| {
        hold_out > 0 && if has_own { view.is_held_out == Some(true) } else { nth % hold_out == 0 }
    };
    let (held, learned): (Vec<_>, Vec<_>) = capture.views.iter().enumerate().partition(is_held_out);
    let count = if learned.is_empty() { held.len() } else { learned.len() };
    (learned.into_iter().chain(held).map(|(_, view)| view.clone()).collect(), count)
}

impl Training {
    /// Loads the photos, and makes the first splats from the capture's points.
    pub fn start(device: &Device, capture: &Capture, options: Options) -> Result<Self> {
        Self::new(device, capture, options, None)
    }

    /// Loads the photos, and goes on from a checkpoint of the same capture, on any device.
    ///
    /// The options may differ from the checkpoint's, but not in the method, the strategy, the degree, the bilateral grid
    /// or the split.
    pub fn resume(
        device: &Device,
        capture: &Capture,
        options: Options,
        checkpoint: &Checkpoint,
    ) -> Result<Self> {
        options.check_follows(&checkpoint.options)?;
        let (views, learned) = split(capture, options.hold_out);
        if !views[..learned].iter().map(|view| &view.name).eq(&checkpoint.photos) {
            return Err(
                Error::argument("capture", "has other photos than the checkpoint was trained on").into()
            );
        }
        let (cap, len) = (options.settings.max_splats, checkpoint.snapshot.splats.means.len());
        if len > cap {
            return Err(Error::argument(
                "max_splats",
                format!("is {cap}, but the checkpoint has {len} splats"),
            )
            .into());
        }
        Self::new(device, capture, options, Some(checkpoint))
    }

    fn new(
        device: &Device,
        capture: &Capture,
        options: Options,
        checkpoint: Option<&Checkpoint>,
    ) -> Result<Self> {
        options.check()?;
        let ((views, learned), mut frame) = (split(capture, options.hold_out), Frame::of(capture));
        // The capture's own moves when a held-out photo comes or goes.
        frame.origin = checkpoint.map_or(frame.origin, |checkpoint| checkpoint.origin);
        let photos = Photos::load(device, views, learned, &options)?;
        let views: Vec<_> = photos.cameras.iter().map(|camera| frame.view(camera)).collect();
        let trainer =
            |snapshot: &Snapshot| Trainer::new(device, options.settings, &views[..learned], snapshot);
        let trainer = match checkpoint {
            Some(checkpoint) => trainer(&checkpoint.snapshot)?,
            None => {
                let points: Vec<_> = capture.points.iter().map(|&point| frame.point(point)).collect();
                trainer(&Snapshot::start(&options.settings, &views, &points, &capture.colors)?)?
            }
        };
        Ok(Self { trainer, options, frame, photos, learned, preview: None })
    }

    /// The point of the capture at which the splats have their origin.
    ///
    /// It is zero unless the capture lies so far from its own origin, as in a survey, that `f32` could not hold it.
    pub fn origin(&self) -> [f64; 3] {
        self.frame.origin
    }

    /// The numbers of photos that are learned from, and that are held out.
    pub fn photo_counts(&self) -> [usize; 2] {
        [self.learned, self.photos.cameras.len() - self.learned]
    }

    /// The options that it runs with.
    pub fn options(&self) -> Options {
        self.options
    }

    /// How far the run has come.
    pub fn progress(&self) -> Progress {
        let Self { trainer, options, .. } = self;
        Progress {
            step: trainer.steps_done(),
            steps: options.settings.steps,
            splats: trainer.splat_count(),
            loss: trainer.loss(),
        }
    }

    /// Whether all steps are done.
    pub fn is_done(&self) -> bool {
        self.trainer.steps_done() >= self.options.settings.steps
    }

    /// Takes steps until all are done or `watch`, which is called after each, breaks off. It can be called again.
    ///
    /// With `saving` it writes checkpoints on the way, and one when it is broken off.
    pub fn run(
        &mut self,
        mut saving: Option<&mut Saving>,
        mut watch: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut goes_on = true;
        while goes_on && !self.is_done() {
            let step = self.trainer.steps_done();
            (0..=READ_AHEAD)
                .for_each(|ahead| self.photos.expect(self.trainer.view_at(step.saturating_add(ahead))));
            let photo = self.photos.get(self.trainer.view_at(step))?;
            self.trainer.step(&photo)?;
            self.refresh_preview(false)?;
            goes_on = watch(self.progress()).is_continue();
            if let Some(saving) = &mut saving
                && !self.is_done()
                && (!goes_on || saving.is_due(step + 1))
            {
                saving.save(self)?;
            }
        }
        self.trainer.finish()?;
        self.refresh_preview(true)
    }

    /// The mean score of the photos that are held out, if there are any.
    pub fn score(&mut self) -> Result<Option<Score>> {
        let (mut scores, end) = (Vec::new(), self.photos.cameras.len());
        for nth in self.learned..end {
            (nth..end).take(READ_AHEAD as usize).for_each(|next| self.photos.expect(next));
            scores.extend(
                self.trainer.score(&self.frame.view(&self.photos.cameras[nth]), &self.photos.get(nth)?)?,
            );
        }
        Ok(Score::mean(&scores))
    }

    /// The splats as they are now.
    pub fn splats(&mut self) -> Result<SplatCloud> {
        let (Parameters { means, quats, log_scales, opacity_logits, harmonics, .. }, mut cloud) =
            (self.trainer.splats()?, SplatCloud::default());
        (cloud.means, cloud.quats, cloud.log_scales, cloud.opacity_logits) =
            (means, quats, log_scales, opacity_logits);
        (cloud.harmonics, cloud.degree, cloud.up) = (harmonics, self.options.settings.degree, self.frame.up);
        cloud.kind = match self.options.settings.method {
            Method::Surfels => SplatKind::Surfels,
            Method::Unscented => SplatKind::Unscented,
            _ => SplatKind::Gaussians,
        };
        Ok(cloud)
    }

    /// All that [`Self::resume`] needs.
    pub fn checkpoint(&mut self) -> Result<Checkpoint> {
        let photos = (0..self.learned).map(|nth| self.photos.name(nth).to_owned()).collect();
        Ok(Checkpoint {
            options: Options { photo_memory: None, ..self.options },
            photos,
            origin: self.frame.origin,
            snapshot: self.trainer.snapshot()?,
        })
    }
}
