//! The interrupts on which the runtime sleeps, and the wake-up of idle queues.

use std::collections::BTreeSet;
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use crate::lock;

/// The slots of the driver's event page.
const EVENT_LIMIT: u32 = 4096;
/// The runtime looks at its signals again after each wait, so one that ends early does no harm.
const LONGEST_WAIT: Duration = Duration::from_millis(20);
/// A write to a doorbell or a signal is a plain store, which only polling sees.
const POLL_INTERVAL: Duration = Duration::from_millis(5);

static EVENTS: Mutex<Events> = Mutex::new(Events { live: BTreeSet::new(), raised: BTreeSet::new() });
static RAISED: Condvar = Condvar::new();
static NUDGES: Mutex<u64> = Mutex::new(0);
static NUDGED: Condvar = Condvar::new();

struct Events {
    live: BTreeSet<u32>,
    raised: BTreeSet<u32>,
}

pub fn create() -> Option<u32> {
    let mut events = lock(&EVENTS);
    (1..EVENT_LIMIT).find(|&id| events.live.insert(id))
}

pub fn destroy(id: u32) {
    reset(id);
    lock(&EVENTS).live.remove(&id);
}

pub fn raise(id: u32) {
    lock(&EVENTS).raised.insert(id);
    RAISED.notify_all();
}

pub fn reset(id: u32) {
    lock(&EVENTS).raised.remove(&id);
}

/// Waits for one of these events and resets it. `false` means that the time ran out.
pub fn wait_for_any(ids: &[u32], timeout: Duration) -> bool {
    let none_raised = |events: &mut Events| !ids.iter().any(|id| events.raised.remove(id));
    RAISED
        .wait_timeout_while(lock(&EVENTS), timeout.min(LONGEST_WAIT), none_raised)
        .is_ok_and(|(_events, waited)| !waited.timed_out())
}

/// Makes every [`poll`] look again now.
pub fn nudge() {
    *lock(&NUDGES) += 1;
    NUDGED.notify_all();
}

/// Returns once `is_ready` holds.
pub fn poll(is_ready: impl Fn() -> bool) {
    loop {
        let seen = *lock(&NUDGES);
        if is_ready() {
            return;
        }
        drop(NUDGED.wait_timeout_while(lock(&NUDGES), POLL_INTERVAL, |nudges| *nudges == seen));
    }
}
