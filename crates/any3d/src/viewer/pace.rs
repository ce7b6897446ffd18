//! How often running work shows itself.

use std::time::{Duration, Instant};

use super::Viewer;

const LEAST_INTERVAL: Duration = Duration::from_millis(200);
/// The work goes on at least this many times as long as an update took.
const THRIFT: u32 = 9;

pub(crate) struct Pace {
    status_due: Instant,
    update_due: Instant,
}

impl Pace {
    pub fn new() -> Self {
        Self { status_due: Instant::now(), update_due: Instant::now() }
    }

    /// Whether it is time for a new line of status.
    pub fn takes_status(&mut self) -> bool {
        let is_due = Instant::now() >= self.status_due;
        if is_due {
            self.status_due = Instant::now() + LEAST_INTERVAL;
        }
        is_due
    }

    /// Whether it is time for new objects, and a page would show them.
    pub fn wants_update(&self, viewer: &Viewer) -> bool {
        Instant::now() >= self.update_due && viewer.wants_update()
    }

    /// Notes an update that began at `start`, and has ended now.
    pub fn note_update(&mut self, start: Instant) {
        self.update_due = Instant::now() + LEAST_INTERVAL.max(THRIFT * start.elapsed());
    }
}
