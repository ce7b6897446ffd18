//! Shows how many samples are done.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Crew;

const BETWEEN_LINES: Duration = Duration::from_secs(5);

pub(super) struct Progress {
    bar: ProgressBar,
    /// `mpirun` gives no terminal, so under it the first rank prints a line now and then. This is when it last did.
    last_line: Option<Instant>,
}

impl Progress {
    pub fn new(crew: &Crew, samples: u64) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} samples, {eta} left");
        let bar = if crew.ranks.is_some() { ProgressBar::hidden() } else { ProgressBar::no_length() };
        bar.set_length(samples);
        Self {
            bar: bar.with_finish(ProgressFinish::AndClear).with_style(style.expect("the template is valid")),
            last_line: (crew.ranks.is_some() && crew.leads()).then(Instant::now),
        }
    }

    pub fn add(&mut self, samples: u32) {
        self.bar.inc(samples.into());
        if let Some(last) = self.last_line.as_mut().filter(|last| last.elapsed() > BETWEEN_LINES) {
            eprintln!("{}/{} samples", self.bar.position(), self.bar.length().unwrap_or(0));
            *last = Instant::now();
        }
    }
}
