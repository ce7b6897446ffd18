//! What the driver publishes in sysfs: one CPU node, and a node for each GPU.

use std::thread::available_parallelism;

use crate::settings::{Gpu, SETTINGS};

pub const FOLDER: &str = "/sys/devices/virtual/kfd/kfd/topology";

const HOST_MEMORY_BYTES: u64 = 16 << 30;
const FIRST_SIMD_ID: u64 = 0x8000_1000;

/// A path below [`FOLDER`], and its text.
type File = (String, String);

macro_rules! properties {
    ($($name:ident = $value:expr),* $(,)?) => {
        [$(format!("{} {}\n", stringify!($name), $value)),*].concat()
    };
}

pub fn files() -> Vec<File> {
    let cpu = properties! {
        cpu_cores_count = available_parallelism().map_or(1, usize::from),
        simd_count = 0,
        mem_banks_count = 1,
        caches_count = 0,
        io_links_count = SETTINGS.gpus.len(),
        p2p_links_count = 0,
        cpu_core_id_base = 0,
        max_engine_clk_ccompute = 3000,
    };
    let mut files = vec![
        ("generation_id".into(), "1\n".into()),
        ("system_properties".into(), properties!(platform_oem = 0, platform_id = 0, platform_rev = 0)),
        ("nodes/0/gpu_id".into(), "0\n".into()),
        ("nodes/0/properties".into(), cpu),
        memory_bank(0, HOST_MEMORY_BYTES),
    ];
    for gpu in &SETTINGS.gpus {
        let node = gpu.index + 1;
        files.extend([
            (format!("nodes/{node}/gpu_id"), format!("{}\n", gpu.id())),
            (format!("nodes/{node}/properties"), gpu_properties(gpu)),
            memory_bank(node, SETTINGS.memory_bytes),
            cache(node, 1, 32),
            cache(node, 2, 4096),
            pcie_link(0, gpu.index, node),
            pcie_link(node, 0, 0),
        ]);
    }
    files
}

/// A GPU of four compute units.
fn gpu_properties(gpu: &Gpu) -> String {
    let (wave_width, simds_per_unit, waves_per_simd) =
        if gpu.has_waves_of_64() { (64, 4, 8) } else { (32, 2, 16) };
    properties! {
        cpu_cores_count = 0,
        simd_count = 4 * simds_per_unit,
        mem_banks_count = 1,
        caches_count = 2,
        io_links_count = 1,
        p2p_links_count = 0,
        simd_id_base = FIRST_SIMD_ID,
        max_waves_per_simd = waves_per_simd,
        lds_size_in_kb = 64,
        gds_size_in_kb = 0,
        wave_front_size = wave_width,
        array_count = 2,
        simd_arrays_per_engine = 1,
        cu_per_simd_array = 2,
        simd_per_cu = simds_per_unit,
        max_slots_scratch_cu = 32,
        gfx_target_version = gpu.version,
        vendor_id = 0x1002,
        device_id = if gpu.has_waves_of_64() { 0x74a1 } else { 0x744c },
        location_id = (3 + gpu.index) << 8,
        domain = 0,
        drm_render_minor = gpu.render_minor(),
        num_sdma_engines = 2,
        num_sdma_queues_per_engine = 6,
        num_cp_queues = 8,
        max_engine_clk_fcompute = 2000,
        local_mem_size = 0,
        fw_version = 2000,
        sdma_fw_version = 20,
        // Watch points, and doorbells that take AQL's 64-bit indices.
        capability = 0x2280,
        num_xcc = 1,
        unique_id = gpu.id(),
    }
}

fn memory_bank(node: usize, bytes: u64) -> File {
    // System memory, or video memory that the host can see.
    let heap = u32::from(node > 0);
    let text =
        properties!(heap_type = heap, size_in_bytes = bytes, flags = 0, width = 256, mem_clk_max = 1000);
    (format!("nodes/{node}/mem_banks/0/properties"), text)
}

fn cache(node: usize, level: u32, kibibytes: u32) -> File {
    let text = properties!(processor_id_low = FIRST_SIMD_ID, level = level, size = kibibytes, cache_line_size = 128, type = 9);
    (format!("nodes/{node}/caches/{}/properties", level - 1), text)
}

fn pcie_link(from: usize, number: usize, to: usize) -> File {
    let text = properties!(type = 2, node_from = from, node_to = to, weight = 20, flags = 1);
    (format!("nodes/{from}/io_links/{number}/properties"), text)
}
