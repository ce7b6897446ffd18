//! When and where a run writes its checkpoints.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::Training;
use crate::Result;

const LEAST_INTERVAL: Duration = Duration::from_secs(60);

/// The interval is at least this many times as long as the last checkpoint took.
const THRIFT: u32 = 20;

/// When and where [`Training::run`] writes checkpoints. Each replaces the one before.
#[derive(Debug)]
pub struct Saving {
    path: PathBuf,
    steps: Option<NonZeroU32>,
    due: Option<Instant>,
}

impl Saving {
    /// After every so many steps, or else each minute, or less often if that would take over 5% of the time.
    pub fn new(path: impl Into<PathBuf>, steps: Option<NonZeroU32>) -> Self {
        Self { path: path.into(), steps, due: None }
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn is_due(&mut self, steps_done: u32) -> bool {
        match self.steps {
            Some(steps) => steps_done % steps == 0,
            None => *self.due.get_or_insert_with(|| Instant::now() + LEAST_INTERVAL) <= Instant::now(),
        }
    }

    /// Writes a checkpoint now.
    pub fn save(&mut self, training: &mut Training) -> Result<()> {
        let start = Instant::now();
        training.checkpoint()?.write(&self.path)?;
        self.due = Some(Instant::now() + LEAST_INTERVAL.max(THRIFT * start.elapsed()));
        Ok(())
    }
}
