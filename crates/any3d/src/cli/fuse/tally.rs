//! Counts the frames, and tells of those that are left out.

use std::fmt::Display;

use indicatif::ProgressBar;

use crate::Result;
use crate::fusion::Integration;

/// Of more frames that are left out, only the number is told.
const MAX_WARNINGS: usize = 20;

/// A frame is in the volume, or this says why not.
pub(super) type Fate = std::result::Result<(), String>;

pub(super) const NO_DEPTH: &str = "it has no valid depth";

pub(super) fn fate(integration: Integration) -> Fate {
    if matches!(integration, Integration::Fused { .. }) { Ok(()) } else { Err(NO_DEPTH.into()) }
}

pub(super) struct Tally {
    pub fused: usize,
    pub total: usize,
    /// What ended the work early, such as a full device.
    pub failure: Option<String>,
    /// Further lines of the report.
    pub notes: Vec<String>,
    left_out: usize,
    bar: ProgressBar,
}

impl Tally {
    pub fn new(total: usize) -> Self {
        let bar = ProgressBar::new(total as u64);
        Self { fused: 0, total, failure: None, notes: Vec::new(), left_out: 0, bar }
    }

    /// Counts a frame, and says whether to go on.
    pub fn count(&mut self, name: impl Display, outcome: Result<Fate>) -> bool {
        self.bar.inc(1);
        match outcome {
            Ok(Ok(())) => self.fused += 1,
            Ok(Err(reason)) => {
                self.left_out += 1;
                self.bar.suspend(|| match self.left_out {
                    ..MAX_WARNINGS => eprintln!("warning: {name} is left out: {reason}"),
                    MAX_WARNINGS => eprintln!("warning: more frames are left out"),
                    _ => {}
                });
            }
            Err(error) => self.failure = Some(format!("{name}: {error}")),
        }
        let goes_on = self.failure.is_none() && self.fused + self.left_out < self.total;
        if !goes_on {
            self.bar.finish_and_clear();
        }
        goes_on
    }
}
