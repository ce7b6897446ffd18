//! Hardware queues: rings of packets, each of which a thread works through.

mod compute;
mod copy;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use crate::settings::Gpu;
use crate::{events, lock, pointer};

/// The doorbells of one process.
const QUEUE_LIMIT: u32 = 1024;
/// LLVM's disassembler runs on a queue's thread.
const STACK_BYTES: usize = 16 << 20;

static QUEUES: Mutex<BTreeMap<u32, Running>> = Mutex::new(BTreeMap::new());

struct Running {
    queue: Arc<Queue>,
    thread: JoinHandle<()>,
}

/// A queue's memory, which is the runtime's.
pub struct Ring {
    pub address: u64,
    pub bytes: u64,
    pub read_index_address: u64,
    pub write_index_address: u64,
}

pub enum Engine {
    Compute,
    Copy,
}

struct Queue {
    gpu: &'static Gpu,
    ring: Ring,
    is_destroyed: AtomicBool,
}

/// Starts a queue, and returns its number.
///
/// # Safety
/// Until the queue is destroyed, the ring stays mapped and gets only packets whose signals are valid.
pub unsafe fn create(gpu: &'static Gpu, engine: Engine, ring: Ring) -> Option<u32> {
    let mut queues = lock(&QUEUES);
    let id = (0..QUEUE_LIMIT).find(|id| !queues.contains_key(id))?;
    let queue = Arc::new(Queue { gpu, ring, is_destroyed: false.into() });
    let step = match engine {
        Engine::Compute => compute::run_packet,
        Engine::Copy => copy::run_packet,
    };
    let own = queue.clone();
    let work = move || while own.advance(step).is_some() {};
    let thread =
        thread::Builder::new().name("virtual AMD GPU".into()).stack_size(STACK_BYTES).spawn(work).ok()?;
    queues.insert(id, Running { queue, thread });
    Some(id)
}

pub fn destroy(id: u32) {
    let running = lock(&QUEUES).remove(&id);
    if let Some(Running { queue, thread }) = running {
        queue.is_destroyed.store(true, Ordering::Release);
        events::nudge();
        _ = thread.join();
    }
}

impl Queue {
    /// Waits for the next packet and runs it. `None` means that the queue was destroyed.
    fn advance(&self, run_packet: fn(&Self, u64) -> Option<()>) -> Option<()> {
        // SAFETY: the indices are part of the ring.
        let (read, write) =
            unsafe { (word(self.ring.read_index_address), word(self.ring.write_index_address)) };
        let index = read.load(Ordering::Acquire);
        self.wait_until(|| write.load(Ordering::Acquire) > index)?;
        run_packet(self, index)
    }

    fn set_read_index(&self, index: u64) {
        // SAFETY: the index is part of the ring.
        unsafe { word(self.ring.read_index_address) }.store(index, Ordering::Release);
    }

    fn wait_until(&self, is_ready: impl Fn() -> bool) -> Option<()> {
        let is_destroyed = || self.is_destroyed.load(Ordering::Acquire);
        events::poll(|| is_destroyed() || is_ready());
        (!is_destroyed()).then_some(())
    }
}

/// # Safety
/// The address is aligned, and stays mapped while the result is used.
unsafe fn word<'a>(address: u64) -> &'a AtomicU64 {
    // SAFETY: the caller vouches for the address.
    unsafe { AtomicU64::from_ptr(pointer(address)) }
}
