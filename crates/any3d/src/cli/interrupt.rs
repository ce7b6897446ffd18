//! Turns the first Ctrl-C, or a request to terminate, into a wish to stop. A later one ends the process.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use std::{io, thread};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// Signals this close together are one: `timeout` and some schedulers send each twice.
const ECHO: Duration = Duration::from_millis(500);

#[derive(Clone, Default)]
pub(super) struct Interrupt {
    is_asked: Arc<AtomicBool>,
    is_fatal: Arc<AtomicBool>,
}

impl Interrupt {
    pub fn catch() -> io::Result<Self> {
        let interrupt = Self::default();
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, interrupt.is_fatal.clone())?;
            flag::register(signal, interrupt.is_asked.clone())?;
        }
        // A thread of its own, as the run's may be stuck. Dropping its copy makes signals fatal.
        let watcher = interrupt.clone();
        thread::spawn(move || {
            while !watcher.is_asked() && !watcher.is_fatal.load(Relaxed) {
                thread::sleep(ECHO);
            }
            thread::sleep(ECHO);
        });
        Ok(interrupt)
    }

    pub fn is_asked(&self) -> bool {
        self.is_asked.load(Relaxed)
    }
}

impl Drop for Interrupt {
    /// A handler cannot be taken back, so from now on it does what the signal would have done.
    fn drop(&mut self) {
        self.is_fatal.store(true, Relaxed);
    }
}
