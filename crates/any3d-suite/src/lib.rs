//! What the device tests share: the devices to test, the kernels to cover, and the real data.

pub mod vector;

use std::fmt::Display;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use any3d::runtime::{Backend, Device, Kernels, survey};

/// The GPU images of the kernels that probe the vocabulary.
pub static KERNELS: Kernels = any3d_runtime::include_kernels!();

/// The device whose results the others must match.
pub fn cpu() -> Device {
    Device::open("cpu").unwrap()
}

/// The CPU first, then the simulator at both widths and every usable GPU.
///
/// `ANY3D_TEST_DEVICES` names the devices to test beside the CPU instead, and each must then exist.
pub fn devices() -> Vec<Device> {
    let others: Vec<_> = match env::var("ANY3D_TEST_DEVICES") {
        Ok(names) => names.split(',').map(Device::open).collect(),
        Err(_) => {
            let gpus = survey().devices.into_iter().filter(|device| device.backend != Backend::Cpu);
            let simulators = [Device::simulator(32, 1), Device::simulator(64, 2)];
            simulators.into_iter().chain(gpus.map(|gpu| Device::open(&gpu.id()))).collect()
        }
    };
    [Device::open("cpu")]
        .into_iter()
        .chain(others)
        .map(|device| device.unwrap_or_else(|error| panic!("{error}")))
        .collect()
}

/// Checks that a call failed, with these words in its message.
#[track_caller]
pub fn assert_refused<T, E: Display>(result: Result<T, E>, words: &str) {
    let Err(error) = result else { panic!("no error says {words:?}") };
    let message = error.to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

/// The name of each package of kernels that a build script in the workspace compiles for the GPUs.
pub fn kernel_packages() -> Vec<String> {
    let crates = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/..")).expect("the source is in place");
    let scripts: String = crates
        .flatten()
        .filter_map(|folder| fs::read_to_string(folder.path().join("build.rs")).ok())
        .collect();
    // The package is the first string of each call.
    scripts.split("build(").skip(1).filter_map(|call| Some(call.split('"').nth(1)?.to_owned())).collect()
}

/// A file of the real data, which lies in `ANY3D_DATA` or in `shared/data` beside the repository.
///
/// Without it the test says that it skipped, or fails in CI.
pub fn data(name: &str) -> Option<PathBuf> {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    let path = env::var_os("ANY3D_DATA").map_or_else(beside, PathBuf::from).join(name);
    if !path.exists() {
        skip(&format!("{} is missing", path.display()));
    }
    path.exists().then_some(path)
}

/// Says that a test skipped its work, or fails in CI.
pub fn skip(reason: &str) {
    assert!(env::var_os("CI").is_none(), "CI may skip nothing, but {reason}");
    // The test harness hides what `eprintln!` prints.
    _ = writeln!(
        std::io::stderr(),
        "skipped {}: {reason}",
        std::thread::current().name().unwrap_or("a test")
    );
}
