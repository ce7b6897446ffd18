//! The arguments of the driver's requests, from Linux's `kfd_ioctl.h`, up to the last field that the mock uses.

#[repr(C)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
}

#[repr(C)]
pub struct CreateQueue {
    pub ring_address: u64,
    pub write_index_address: u64,
    pub read_index_address: u64,
    pub doorbell_offset: u64,
    pub ring_bytes: u32,
    pub gpu_id: u32,
    pub kind: u32,
    _percentage_and_priority: [u32; 2],
    pub queue_id: u32,
}

#[repr(C)]
pub struct ClockCounters {
    pub gpu_cpu_and_system: [u64; 3],
    pub frequency: u64,
}

#[repr(C)]
pub struct CreateEvent {
    pub page_offset: u64,
    pub trigger_data: u32,
    _kind_reset_and_node: [u32; 3],
    pub event_id: u32,
    pub slot: u32,
}

#[repr(C)]
pub struct WaitEvents {
    pub events: *const EventData,
    pub count: u32,
    _wait_for_all: u32,
    pub timeout_ms: u32,
    pub timed_out: u32,
}

#[repr(C)]
pub struct EventData {
    _exception: [u64; 5],
    pub event_id: u32,
}

#[repr(C)]
pub struct ListApertures {
    pub apertures: *mut Apertures,
    pub count: u32,
}

/// Each is a first and a last address.
#[repr(C)]
pub struct Apertures {
    pub shared: [u64; 2],
    pub scratch: [u64; 2],
    pub global: [u64; 2],
    pub gpu_id: u32,
}

#[repr(C)]
pub struct Allocate {
    pub address: u64,
    pub bytes: u64,
    pub handle: u64,
    /// On entry, the host's address of pinned memory.
    pub mmap_offset: u64,
    pub gpu_id: u32,
    pub flags: u32,
}

#[repr(C)]
pub struct Map {
    pub handle: u64,
    pub gpu_ids: *const u32,
    pub count: u32,
    pub done: u32,
}

#[repr(C)]
pub struct AvailableMemory {
    pub bytes: u64,
    pub gpu_id: u32,
}
