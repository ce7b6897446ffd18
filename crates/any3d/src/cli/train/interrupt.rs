//! Turns the first Ctrl-C, or a request to terminate, into a wish to stop. A second Ctrl-C ends the process.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

pub(super) struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn catch() -> io::Result<Self> {
        let is_asked = Arc::<AtomicBool>::default();
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, is_asked.clone())?;
            flag::register(signal, is_asked.clone())?;
        }
        Ok(Self(is_asked))
    }

    pub fn is_asked(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Drop for Interrupt {
    /// A handler cannot be taken back, so from now on it does what the signal would have done.
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
