//! A frame that several devices render at once.

use std::borrow::Borrow;
use std::ops::Range;
use std::time::Instant;
use std::{panic, thread};

use any3d_runtime::{Device, Error, Result};

use crate::balance::Balance;
use crate::frame::SAMPLES_AT_ONCE;
use crate::{Camera, Channel, Frame, Scene, Settings, check};

/// A first call tries out its bands with one sample for each so many that it adds, up to a limit.
const SAMPLES_PER_TRIAL: u32 = 16;
const MOST_TRIALS: u32 = 4;

/// A frame of which each device renders a band, from its own copy of the scene.
///
/// The bands follow the devices' speeds. The picture is the one that a [`Frame`] gives for the same calls, bit for bit.
#[derive(Debug)]
pub struct SharedFrame {
    frames: Vec<Frame>,
    /// The pixels whose latest means each frame holds.
    bands: Vec<Range<usize>>,
    balance: Balance,
    is_timed: bool,
    is_gathered: bool,
}

/// A frame that has one device.
impl From<Frame> for SharedFrame {
    fn from(frame: Frame) -> Self {
        Self::of(vec![frame])
    }
}

impl SharedFrame {
    fn of(frames: Vec<Frame>) -> Self {
        let balance = Balance::new(frames[0].strips(), frames.len());
        let bands = balance.bands().into_iter().map(|strips| frames[0].pixels_of(strips)).collect();
        Self { frames, bands, balance, is_timed: false, is_gathered: true }
    }

    /// An empty frame of a width and a height, on one device or more.
    pub fn new(devices: &[Device], size: [usize; 2], channels: &[Channel]) -> Result<Self> {
        if devices.is_empty() {
            return Err(Error::argument("devices", "is empty"));
        }
        devices.iter().map(|device| Frame::new(device, size, channels)).collect::<Result<_>>().map(Self::of)
    }

    /// Its width and height.
    pub fn size(&self) -> [usize; 2] {
        self.frames[0].size()
    }

    /// The number of samples that each pixel has.
    pub fn samples(&self) -> u32 {
        self.frames[0].samples()
    }

    /// The rows that each device rendered last.
    pub fn rows(&self) -> Vec<Range<usize>> {
        self.bands.iter().map(|pixels| pixels.start / self.size()[0]..pixels.end / self.size()[0]).collect()
    }

    /// As [`Frame::restart`].
    pub fn restart(&mut self) {
        self.frames.iter_mut().for_each(Frame::restart);
    }

    /// Adds samples to each pixel, given the scene on each device. With several devices, it waits for the work.
    pub fn render(
        &mut self,
        scenes: &[impl Borrow<Scene>],
        camera: &Camera,
        settings: Settings,
        samples: u32,
    ) -> Result<()> {
        check::len("scenes", scenes.len(), Some(self.frames.len()), "that number of devices")?;
        let scenes = Vec::from_iter(scenes.iter().map(Borrow::borrow));
        if let ([frame], [scene]) = (&mut self.frames[..], &scenes[..]) {
            return frame.render(scene, camera, settings, samples);
        }
        if scenes.iter().any(|scene| scene.part.is_some()) {
            return Err(Error::argument("scenes", "has a rank's part, which takes one device"));
        }
        for (frame, scene) in self.frames.iter().zip(&scenes) {
            frame.check(scene, camera, settings, samples)?;
        }
        for _ in 0..if self.is_timed { 0 } else { MOST_TRIALS.min(samples / SAMPLES_PER_TRIAL) } {
            let tried = self.add(&scenes, camera, settings, 1);
            self.restart();
            tried?;
        }
        for done in (0..samples).step_by(SAMPLES_AT_ONCE as usize) {
            // After a failure, the bands would differ in their samples.
            self.add(&scenes, camera, settings, SAMPLES_AT_ONCE.min(samples - done))
                .inspect_err(|_| self.restart())?;
        }
        Ok(())
    }

    fn add(&mut self, scenes: &[&Scene], camera: &Camera, settings: Settings, samples: u32) -> Result<()> {
        self.move_bands()?;
        self.is_gathered = false;
        let render = |frame: &mut Frame, scene: &Scene, band: &Range<usize>| {
            let start = Instant::now();
            frame.render_band(scene, camera, settings, samples, band.clone())?;
            scene.device().synchronize().map(|()| start.elapsed().as_secs_f64())
        };
        let seconds = thread::scope(|scope| {
            let work = self.frames.iter_mut().zip(scenes).zip(&self.bands);
            let threads = Vec::from_iter(
                work.map(|((frame, scene), band)| scope.spawn(move || render(frame, scene, band))),
            );
            let join = |thread: thread::ScopedJoinHandle<_>| {
                thread.join().unwrap_or_else(|own| panic::resume_unwind(own))
            };
            threads.into_iter().map(join).collect::<Result<Vec<_>>>()
        })?;
        self.balance.learn(&seconds);
        self.is_timed = true;
        Ok(())
    }

    /// Gives one frame the latest means of some pixels.
    fn fetch(&mut self, to: usize, pixels: &Range<usize>) -> Result<()> {
        for from in (0..self.frames.len()).filter(|&from| from != to) {
            let common = pixels.start.max(self.bands[from].start)..pixels.end.min(self.bands[from].end);
            if !common.is_empty() {
                let layers = self.frames[from].read(&common)?;
                self.frames[to].write(&common, &layers)?;
            }
        }
        Ok(())
    }

    fn move_bands(&mut self) -> Result<()> {
        let bands =
            Vec::from_iter(self.balance.bands().into_iter().map(|strips| self.frames[0].pixels_of(strips)));
        if self.samples() > 0 {
            bands.iter().enumerate().try_for_each(|(to, band)| self.fetch(to, band))?;
        }
        self.bands = bands;
        Ok(())
    }

    /// The whole picture, on the first device. The bands come together only here.
    pub fn frame(&mut self) -> Result<&Frame> {
        if !self.is_gathered {
            self.fetch(0, &(0..usize::MAX))?;
            self.is_gathered = true;
        }
        Ok(&self.frames[0])
    }
}
