//! The packets of a copy engine (SDMA) that the runtime uses.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use super::{Queue, word};
use crate::memory::PageTable;
use crate::{events, fail, now, pointer};

const NO_OPERATION: u8 = 0;
const COPY: u8 = 1;
const FENCE: u8 = 5;
const TRAP: u8 = 6;
const POLL: u8 = 8;
const ATOMIC_ADD: u8 = 10;
const TIMESTAMP: u8 = 13;
const FLUSH_CACHES: u8 = 17;

const LINEAR: u8 = 0;
/// Without this bit a poll is of a register, to flush a cache.
const POLLS_MEMORY: u32 = 1 << 31;

pub(super) fn run_packet(queue: &Queue, offset: u64) -> Option<()> {
    let ring = &queue.ring;
    // SAFETY: the address is in the ring.
    let field =
        |index: u64| unsafe { pointer::<u32>(ring.address + (offset + 4 * index) % ring.bytes).read() };
    let wide_field = |index| u64::from(field(index)) | u64::from(field(index + 1)) << 32;
    // SAFETY: the packets that use this name part of a signal, which lives until they are done.
    let flag = || unsafe { AtomicU32::from_ptr(pointer(wide_field(1))) };

    let header = field(0);
    let fields = match (header as u8, (header >> 8) as u8) {
        (NO_OPERATION, _) => 1 + (header >> 16 & 0x3fff),
        (COPY, LINEAR) => {
            copy(queue, wide_field(3), wide_field(5), u64::from(field(1) & 0x3fff_ffff) + 1);
            7
        }
        (FENCE, _) => {
            flag().store(field(3), SeqCst);
            events::nudge();
            4
        }
        (TRAP, _) => {
            events::raise(field(1));
            2
        }
        (POLL, _) => {
            queue.wait_until(|| header & POLLS_MEMORY == 0 || flag().load(SeqCst) & field(4) == field(3))?;
            6
        }
        (ATOMIC_ADD, _) => {
            // SAFETY: the packet names a signal's value.
            unsafe { word(wide_field(1)) }.fetch_add(wide_field(3), SeqCst);
            events::nudge();
            8
        }
        (TIMESTAMP, _) => {
            // SAFETY: the packet names a signal's time.
            unsafe { word(wide_field(1)) }.store(now(), SeqCst);
            3
        }
        (FLUSH_CACHES, _) => 5,
        _ => fail(format!("a copy packet has the unknown header {header:#x}")),
    };
    queue.set_read_index(offset + 4 * u64::from(fields));
    Some(())
}

fn copy(queue: &Queue, from: u64, to: u64, bytes: u64) {
    PageTable::with(queue.gpu, |memory| {
        let [from, to] = [from, to].map(|address| {
            memory.translate(address, bytes).unwrap_or_else(|| {
                fail(format!(
                    "a copy of {bytes} bytes at {address:#x} is outside every allocation of {}",
                    queue.gpu.target
                ))
            })
        });
        // SAFETY: both lie in allocations, which the page table keeps mapped.
        unsafe { to.copy_from(from, bytes as usize) };
    });
}
