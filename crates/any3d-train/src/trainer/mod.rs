//! A whole training loop on one device.
//!
//! The host queues steps some way ahead of the device, and guesses the room that their lists need. A step that finds too
//! little changes nothing, and neither do those behind it. The host then makes room and queues them again, which gives
//! the same result, as a step depends only on its number.

mod backgrounds;
mod grids;
mod model;
mod parameters;
mod photo;
mod refine;
mod score;
mod settings;
mod spacing;
mod start;
mod step;
mod views;

use std::collections::VecDeque;

use any3d_runtime::{Buffer, Device, Error, Posted, Result};
use any3d_train_kernels::refine::MAX_SPLATS;
use any3d_train_kernels::step::Report;
use backgrounds::Backgrounds;
use grids::Grids;
use model::{Model, Rows, summed_vectors};
use parameters::Table;
pub use parameters::{Parameters, Snapshot};
pub use photo::Photo;
pub use score::Score;
use settings::Draws;
pub use settings::{Method, Settings, Strategy};
use step::SSIM_WEIGHT;
pub use views::{Lens, View};
use views::{Rig, Spread};

/// The number of steps that the host may be ahead of the device.
const STEPS_AHEAD: usize = 4;

/// The most entries that binning takes.
const MAX_ENTRIES: usize = (1 << 31) - 1;

/// A step that is queued.
struct Pending {
    step: u32,
    photo: Photo,
    report: Posted<Report>,
}

/// Learns splats from photos.
///
/// ```
/// use any3d_runtime::Device;
/// use any3d_train::{Photo, Settings, Snapshot, Trainer, View};
///
/// let device = Device::open("cpu")?;
/// let pose = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]];
/// let views = [View::pinhole(pose, [16, 16], [20.0; 2], [8.0; 2])];
/// let photos = [Photo::upload(&device, &[[200, 120, 0, 255]; 256], None)?];
/// let mut settings = Settings::default();
/// (settings.steps, settings.max_splats) = (300, 1000);
///
/// let mut trainer = Trainer::new(&device, settings, &views, &Snapshot::start(&settings, &views, &[], &[])?)?;
/// while trainer.steps_done() < settings.steps {
///     trainer.step(&photos[trainer.view_at(trainer.steps_done())])?;
/// }
/// assert!(trainer.score(&views[0], &photos[0])?.unwrap().psnr > 25.0);
/// # Ok::<(), any3d_runtime::Error>(())
/// ```
pub struct Trainer {
    // The first to go, as it waits for the device.
    pending: VecDeque<Pending>,
    device: Device,
    settings: Settings,
    rig: Rig,
    spread: Spread,
    backgrounds: Backgrounds,
    model: Model,
    grids: Option<Grids>,
    rows: Rows,
    /// What blending sums for the rows, which is zero between steps.
    sums: Table,
    /// One value: the loss's gradient by the likeness.
    by_likeness: Buffer<f32>,
    /// One flag, which a step with too little room clears.
    is_running: Buffer<u8>,
    /// The room for binning.
    entries: usize,
    step: u32,
    loss: Option<f32>,
}

impl Trainer {
    /// Goes on from a snapshot, which may be [the start](Snapshot::start).
    pub fn new(device: &Device, settings: Settings, views: &[View], snapshot: &Snapshot) -> Result<Self> {
        settings.check()?;
        let (device, len, extent) = (device.with_own_pool(), snapshot.splats.means.len(), snapshot.extent);
        if !(1..=MAX_SPLATS).contains(&len) || !extent.is_normal() || extent < 0.0 {
            return Err(Error::argument(
                "snapshot",
                "must have from 1 to 2^28 splats, and a positive extent",
            ));
        }
        let (rig, model) =
            (Rig::new(&device, views, settings.method)?, Model::upload(&device, &settings, snapshot)?);
        let spread = Spread { extent, ..Spread::of(views) };
        let (rows, sums) = Self::scratch(&device, &settings, spread, model.room)?;
        Ok(Self {
            pending: VecDeque::new(),
            backgrounds: Backgrounds::new(&device, &settings)?,
            grids: settings
                .bilateral_grid
                .then(|| Grids::upload(&device, views.len(), &snapshot.grids))
                .transpose()?,
            by_likeness: device.upload(&[-SSIM_WEIGHT])?,
            is_running: device.upload(&[1])?,
            entries: len,
            step: snapshot.step,
            loss: None,
            device,
            settings,
            rig,
            spread,
            model,
            rows,
            sums,
        })
    }

    fn scratch(device: &Device, settings: &Settings, spread: Spread, room: usize) -> Result<(Rows, Table)> {
        Ok((
            Rows::new(device, settings.method, spread.extent, room)?,
            device.zeros(room * summed_vectors(settings.method))?,
        ))
    }

    /// The number of steps that have been taken, or are queued.
    pub fn steps_done(&self) -> u32 {
        self.step
    }

    /// The number of splats.
    pub fn splat_count(&self) -> usize {
        self.model.len
    }

    /// A running mean of the loss on the photos, without the penalties. It lags a few steps behind.
    pub fn loss(&self) -> Option<f32> {
        self.loss
    }

    /// The index of the view that a step learns from.
    pub fn view_at(&self, step: u32) -> usize {
        self.settings.random(Draws::Views).at(step).below(self.rig.views.len() as u64) as usize
    }

    /// Queues the next step, with the photo of [its view](Self::view_at).
    ///
    /// The device runs dry only after a step that refines, which in a run of 7,000 or more is one in a hundred.
    pub fn step(&mut self, photo: &Photo) -> Result<()> {
        let step = self.step;
        if step >= self.settings.steps {
            return Err(Error::argument("steps", format!("is {}, and all are done", self.settings.steps)));
        }
        photo.check(&self.device, &self.rig.views[self.view_at(step)])?;
        self.push(step, photo.clone())?;
        self.step += 1;
        if !self.settings.refines_after(step) {
            return self.settle(STEPS_AHEAD);
        }
        self.finish()?;
        self.refine(step)
    }

    /// Waits until all queued steps are done.
    pub fn finish(&mut self) -> Result<()> {
        self.settle(0)
    }

    /// The splats after all queued steps.
    pub fn splats(&mut self) -> Result<Parameters> {
        self.finish()?;
        Ok(self.download(0)?.0)
    }

    /// The state after all queued steps.
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        let (splats, (first, pulls), (second, sightings)) =
            (self.splats()?, self.download(1)?, self.download(2)?);
        let grid =
            |nth: usize| self.grids.as_ref().map_or(Ok(Vec::new()), |grids| grids.arrays[nth].download());
        Ok(Snapshot {
            step: self.step,
            extent: self.spread.extent,
            splats,
            moments: [first, second],
            tallies: [pulls, sightings],
            grids: [grid(0)?, grid(1)?, grid(2)?],
        })
    }

    fn download(&self, table: usize) -> Result<(Parameters, Vec<f32>)> {
        self.model.format.download(&self.device, self.model.tables[table].view(), self.model.len)
    }

    fn push(&mut self, step: u32, photo: Photo) -> Result<()> {
        let report = self.queue(step, &photo)?;
        self.pending.push_back(Pending { step, photo, report });
        Ok(())
    }

    /// Reads reports until only so many steps are queued.
    fn settle(&mut self, ahead: usize) -> Result<()> {
        while self.pending.len() > ahead {
            let Some(Pending { step, photo, report }) = self.pending.pop_front() else { break };
            let report = report.wait()?;
            self.make_room(report.entries as usize)?;
            if report.is_running != 0 {
                let loss = SSIM_WEIGHT * (1.0 - report.likeness);
                self.loss = Some(self.loss.map_or(loss, |mean| mean + 0.02 * (loss - mean)));
                continue;
            }
            let later: Vec<_> =
                self.pending.drain(..).map(|Pending { step, photo, .. }| (step, photo)).collect();
            self.is_running = self.device.upload(&[1])?;
            self.device.clear(self.sums.out())?;
            [(step, photo)].into_iter().chain(later).try_for_each(|(step, photo)| self.push(step, photo))?;
        }
        Ok(())
    }

    fn make_room(&mut self, needed: usize) -> Result<()> {
        if needed > MAX_ENTRIES {
            return Err(Error::argument(
                "max_splats",
                "lets splats meet 2^31 cells of one photo: lower it, or the photos' size",
            ));
        }
        if needed + needed / 8 > self.entries && self.entries < MAX_ENTRIES {
            self.entries = (needed + needed / 2).min(MAX_ENTRIES);
            // The blocks of the old size would never be used again.
            self.device.release_cached_memory();
        }
        Ok(())
    }
}
