//! Shows a run's progress: as a bar on a terminal, and in a log as a line for each twentieth.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use crate::training::Progress;

const LINES: u64 = 20;
const REFRESH: Duration = Duration::from_millis(100);

pub(super) struct Meter {
    bar: ProgressBar,
    writes_lines: bool,
    shown: Instant,
}

impl Meter {
    pub fn new(Progress { step, steps, .. }: Progress, is_quiet: bool) -> Self {
        let bar = if is_quiet { ProgressBar::hidden() } else { ProgressBar::no_length() };
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} steps, {msg}, {eta} left");
        bar.set_style(style.expect("the template is valid"));
        bar.set_length(steps.into());
        bar.set_position(step.into());
        bar.reset_eta();
        Self { bar, writes_lines: !is_quiet && !io::stderr().is_terminal(), shown: Instant::now() }
    }

    pub fn show(&mut self, Progress { step, steps, splats, loss, .. }: Progress) {
        let line = |step: u32| u64::from(step) * LINES / u64::from(steps);
        let writes_line = self.writes_lines && line(step) > line(step - 1);
        if !writes_line && self.shown.elapsed() < REFRESH {
            return;
        }
        let message =
            format!("{splats} splats{}", loss.map_or(String::new(), |loss| format!(", loss {loss:.4}")));
        self.bar.set_position(step.into());
        if writes_line {
            // A log that has gone away is no reason to lose the run.
            _ = writeln!(
                io::stderr(),
                "{step}/{steps} steps, {message}, {:#} left",
                HumanDuration(self.bar.eta())
            );
        }
        self.bar.set_message(message);
        self.shown = Instant::now();
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
