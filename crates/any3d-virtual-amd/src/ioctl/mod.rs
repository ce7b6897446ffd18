//! Answers the requests on `/dev/kfd`.

mod arguments;

use std::ffi::{c_int, c_void};
use std::slice;
use std::time::Duration;

use arguments::*;
use libc::{EINVAL, ENOMEM};

use crate::memory::{self, Place};
use crate::queue::{self, Engine, Ring};
use crate::settings::{Gpu, SETTINGS};
use crate::{events, now};

const GET_VERSION: u8 = 0x01;
const CREATE_QUEUE: u8 = 0x02;
const DESTROY_QUEUE: u8 = 0x03;
const SET_MEMORY_POLICY: u8 = 0x04;
const GET_CLOCK_COUNTERS: u8 = 0x05;
const UPDATE_QUEUE: u8 = 0x07;
const CREATE_EVENT: u8 = 0x08;
const DESTROY_EVENT: u8 = 0x09;
const SET_EVENT: u8 = 0x0a;
const RESET_EVENT: u8 = 0x0b;
const WAIT_EVENTS: u8 = 0x0c;
const SET_SCRATCH_BACKING: u8 = 0x11;
const SET_TRAP_HANDLER: u8 = 0x13;
const GET_APERTURES: u8 = 0x14;
const ACQUIRE_VM: u8 = 0x15;
const ALLOCATE_MEMORY: u8 = 0x16;
const FREE_MEMORY: u8 = 0x17;
const MAP_MEMORY: u8 = 0x18;
const UNMAP_MEMORY: u8 = 0x19;
const SET_CU_MASK: u8 = 0x1a;
const SET_XNACK_MODE: u8 = 0x21;
const AVAILABLE_MEMORY: u8 = 0x23;

const VIDEO_MEMORY: u32 = 1 << 0;
const PINNED_MEMORY: u32 = 1 << 2;
const COMPUTE_QUEUE: u32 = 2;
const DOORBELL_BYTES: u64 = 8;

/// An `errno` on failure.
type Answer<T = ()> = Result<T, c_int>;

/// # Safety
/// `argument` is what `kfd_ioctl.h` declares for this request, and the addresses in it are valid.
pub unsafe fn answer(request: u8, argument: *mut c_void) -> Answer {
    // SAFETY: the caller vouches for the argument, and each arm casts it to its request's type.
    unsafe {
        match request {
            GET_VERSION => *argument.cast() = Version { major: 1, minor: 11 },
            GET_CLOCK_COUNTERS => {
                *argument.cast() = ClockCounters { gpu_cpu_and_system: [now(); 3], frequency: 1_000_000_000 };
            }
            GET_APERTURES => list_apertures(&mut *argument.cast()),
            CREATE_QUEUE => create_queue(&mut *argument.cast())?,
            DESTROY_QUEUE => queue::destroy(*argument.cast()),
            CREATE_EVENT => create_event(&mut *argument.cast())?,
            DESTROY_EVENT => events::destroy(*argument.cast()),
            SET_EVENT => events::raise(*argument.cast()),
            RESET_EVENT => events::reset(*argument.cast()),
            WAIT_EVENTS => wait_for_events(&mut *argument.cast()),
            ALLOCATE_MEMORY => allocate(&mut *argument.cast())?,
            FREE_MEMORY => memory::free(*argument.cast()),
            MAP_MEMORY | UNMAP_MEMORY => map(&mut *argument.cast(), request == MAP_MEMORY)?,
            AVAILABLE_MEMORY => {
                let query: &mut AvailableMemory = &mut *argument.cast();
                query.bytes = memory::available(gpu(query.gpu_id)?);
            }
            // Page faults are not retried.
            SET_XNACK_MODE => *argument.cast::<i32>() = 0,
            // These set up hardware that the interpreter does without.
            SET_MEMORY_POLICY | UPDATE_QUEUE | SET_SCRATCH_BACKING | SET_TRAP_HANDLER | ACQUIRE_VM
            | SET_CU_MASK => {}
            _ => return Err(EINVAL),
        }
    }
    Ok(())
}

fn gpu(id: u32) -> Answer<&'static Gpu> {
    SETTINGS.gpu_with_id(id).ok_or(EINVAL)
}

unsafe fn list_apertures(list: &mut ListApertures) {
    let window = |number: u64| [number << 48, (number << 48) + u64::from(u32::MAX)];
    for gpu in SETTINGS.gpus.iter().take(list.count as usize) {
        let apertures = Apertures {
            shared: window(1),
            scratch: window(2),
            global: [1 << 24, (1 << 47) - 1],
            gpu_id: gpu.id(),
        };
        // SAFETY: the list has room for `count` items.
        unsafe { list.apertures.add(gpu.index).write(apertures) };
    }
    list.count = SETTINGS.gpus.len() as u32;
}

unsafe fn create_queue(request: &mut CreateQueue) -> Answer {
    let ring = Ring {
        address: request.ring_address,
        bytes: request.ring_bytes.into(),
        read_index_address: request.read_index_address,
        write_index_address: request.write_index_address,
    };
    let engine = if request.kind == COMPUTE_QUEUE { Engine::Compute } else { Engine::Copy };
    // SAFETY: the runtime frees a ring only after it has destroyed the queue.
    request.queue_id = unsafe { queue::create(gpu(request.gpu_id)?, engine, ring) }.ok_or(ENOMEM)?;
    request.doorbell_offset = u64::from(request.queue_id) * DOORBELL_BYTES;
    Ok(())
}

fn create_event(request: &mut CreateEvent) -> Answer {
    let id = events::create().ok_or(ENOMEM)?;
    (request.event_id, request.slot, request.trigger_data) = (id, id, id);
    // Any offset but zero tells the runtime that the event has a slot.
    request.page_offset = 1;
    Ok(())
}

unsafe fn wait_for_events(request: &mut WaitEvents) {
    // SAFETY: the list has `count` items.
    let events = unsafe { slice::from_raw_parts(request.events, request.count as usize) };
    let ids: Vec<_> = events.iter().map(|event| event.event_id).collect();
    request.timed_out =
        (!events::wait_for_any(&ids, Duration::from_millis(request.timeout_ms.into()))).into();
}

unsafe fn allocate(request: &mut Allocate) -> Answer {
    let place = match request.flags {
        flags if flags & VIDEO_MEMORY != 0 => Place::Video(gpu(request.gpu_id)?),
        flags if flags & PINNED_MEMORY != 0 => Place::Host(request.mmap_offset),
        _ => Place::Host(request.address),
    };
    if request.address == 0 {
        return Err(EINVAL);
    }
    request.handle = request.address;
    // SAFETY: the runtime reserves addresses before it asks for memory behind them.
    unsafe { memory::allocate(request.address, request.bytes, place) }.then_some(()).ok_or(ENOMEM)
}

unsafe fn map(request: &mut Map, is_mapped: bool) -> Answer {
    // SAFETY: the list has `count` items.
    for &id in unsafe { slice::from_raw_parts(request.gpu_ids, request.count as usize) } {
        memory::set_mapped(request.handle, gpu(id)?, is_mapped);
    }
    request.done = request.count;
    Ok(())
}
