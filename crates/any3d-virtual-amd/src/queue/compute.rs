//! The packets of a compute queue, as `hsa.h` and `hsa_ext_amd.h` lay them out.

use std::sync::atomic::{AtomicU16, Ordering::SeqCst};

use super::{Queue, word};
use crate::{events, fail, kernels, now, pointer};

const PACKET_BYTES: u64 = 64;

const VENDOR_SPECIFIC: u8 = 0;
const INVALID: u8 = 1;
const KERNEL_DISPATCH: u8 = 2;
const BARRIER_AND: u8 = 3;

/// Commands for the command processor, with which the runtime flushes caches.
const VENDOR_COMMANDS: u8 = 1;
const VENDOR_BARRIER_VALUE: u8 = 2;

/// The start of `amd_signal_t`.
#[repr(C)]
struct Signal {
    kind: u64,
    value: u64,
    event_mailbox: u64,
    event_id: u32,
    start_time: u64,
    end_time: u64,
}

pub(super) fn run_packet(queue: &Queue, index: u64) -> Option<()> {
    let address = queue.ring.address + index * PACKET_BYTES % queue.ring.bytes;
    // SAFETY: the packet is in the ring.
    let header = unsafe { AtomicU16::from_ptr(pointer(address)) };
    queue.wait_until(|| header.load(SeqCst) as u8 != INVALID)?;
    // SAFETY: the runtime writes the header last.
    let packet = unsafe { pointer::<[u64; 8]>(address).read() };
    // SAFETY: a packet's signals live until it is complete.
    let value_of = |signal: u64| unsafe { word(signal + size_of::<u64>() as u64) }.load(SeqCst);

    let start_time = now();
    match (packet[0] as u8, (packet[0] >> 16) as u8) {
        // SAFETY: this is a dispatch packet, and that word is its kernel's descriptor.
        (KERNEL_DISPATCH, _) => unsafe { kernels::run(queue.gpu, packet[4], address) },
        (BARRIER_AND, _) => {
            for &signal in packet[1..6].iter().filter(|&&signal| signal != 0) {
                queue.wait_until(|| value_of(signal) == 0)?;
            }
        }
        (VENDOR_SPECIFIC, VENDOR_BARRIER_VALUE) => {
            let [_, signal, wanted, mask, condition, ..] = packet;
            queue.wait_until(|| signal == 0 || holds(condition as u32, value_of(signal) & mask, wanted))?;
        }
        (VENDOR_SPECIFIC, VENDOR_COMMANDS) => {}
        _ => fail(format!("a compute packet has the unknown header {:#x}", packet[0] as u32)),
    }
    header.store(INVALID.into(), SeqCst);
    queue.set_read_index(index + 1);
    if packet[7] != 0 {
        // SAFETY: the last word of every packet is its completion signal.
        unsafe { complete(pointer(packet[7]), start_time) };
    }
    Some(())
}

/// Evaluates an `hsa_signal_condition_t`.
fn holds(condition: u32, value: u64, wanted: u64) -> bool {
    match condition {
        0 => value == wanted,
        1 => value != wanted,
        2 => value.cast_signed() < wanted.cast_signed(),
        _ => value.cast_signed() >= wanted.cast_signed(),
    }
}

/// # Safety
/// The signal is valid until its value changes.
unsafe fn complete(signal: *mut Signal, start_time: u64) {
    // SAFETY: the caller vouches for the signal, whose value changes last.
    let event = unsafe {
        let event = ((*signal).event_mailbox != 0).then_some((*signal).event_id);
        ((*signal).start_time, (*signal).end_time) = (start_time, now());
        word((&raw mut (*signal).value).expose_provenance() as u64).fetch_sub(1, SeqCst);
        event
    };
    event.into_iter().for_each(events::raise);
    events::nudge();
}
