//! The CPU back end.

mod memory;
mod threads;

pub(crate) use memory::{allocate, free, pointer};
pub(crate) use threads::for_each;

use crate::{Backend, DeviceInfo};

pub(crate) fn info() -> DeviceInfo {
    let model =
        system_value("/proc/cpuinfo", "model name").unwrap_or_else(|| std::env::consts::ARCH.to_owned());
    DeviceInfo {
        backend: Backend::Cpu,
        index: 0,
        name: model,
        architecture: std::env::consts::ARCH.to_owned(),
        target: if threads::has_wide_vectors() { "avx2" } else { "baseline" },
        driver: None,
        memory_bytes: memory_figure("MemTotal"),
        integrated: false,
    }
}

/// A value from one of Linux's `key: value` files.
fn system_value(path: &str, key: &str) -> Option<String> {
    use std::io::BufRead;
    let mut lines = std::io::BufReader::new(std::fs::File::open(path).ok()?).lines().map_while(Result::ok);
    lines.find_map(|line| Some(line.strip_prefix(key)?.trim_start().strip_prefix(':')?.trim().to_owned()))
}

fn memory_figure(key: &str) -> Option<usize> {
    Some(system_value("/proc/meminfo", key)?.strip_suffix(" kB")?.parse::<usize>().ok()? << 10)
}
