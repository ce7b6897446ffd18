//! Hands kernels to the interpreter.

use std::collections::BTreeMap;
use std::fs::OpenOptions;
use std::io::Write;
use std::sync::{LazyLock, Mutex};

use any3d_amd_interpreter::Interpreter;

use crate::memory::PageTable;
use crate::settings::{Gpu, SETTINGS};
use crate::{fail, lock};

/// By the address of the kernel's descriptor.
static NAMES: Mutex<BTreeMap<u64, String>> = Mutex::new(BTreeMap::new());
/// One for each GPU, made on its first launch since that loads LLVM.
static INTERPRETERS: LazyLock<Vec<Mutex<Option<Interpreter>>>> =
    LazyLock::new(|| SETTINGS.gpus.iter().map(|_| Mutex::new(None)).collect());

pub fn set_name(descriptor: u64, name: &str) {
    lock(&NAMES).insert(descriptor, name.to_owned());
}

/// Runs a kernel to its end. A fault ends the process.
///
/// # Safety
/// `packet` is the address of a dispatch packet for the kernel at `descriptor`.
pub unsafe fn run(gpu: &'static Gpu, descriptor: u64, packet: u64) {
    let target = &gpu.target;
    // ROCr's own copy and fill kernels have no symbol.
    let name = lock(&NAMES).get(&descriptor).cloned().unwrap_or_else(|| "rocr_builtin".into());
    let mut interpreter = lock(&INTERPRETERS[gpu.index]);
    let interpreter = interpreter.get_or_insert_with(|| {
        Interpreter::new(target, SETTINGS.seed)
            .unwrap_or_else(|fault| fail(format!("cannot run {target}: {fault}")))
    });
    // SAFETY: the caller vouches for the packet, and the page table keeps its memory mapped.
    if let Err(fault) = PageTable::with(gpu, |memory| unsafe { interpreter.dispatch(packet, memory) }) {
        fail(format!("kernel {name} failed on {target}: {fault}"));
    }
    if let Some(path) = &SETTINGS.launch_log {
        // One write a line, so that those of several processes do not mix.
        let line = format!("{target} {name}\n");
        let log = OpenOptions::new().append(true).create(true).open(path);
        log.and_then(|mut log| log.write_all(line.as_bytes()))
            .unwrap_or_else(|error| fail(format!("cannot write {}: {error}", path.display())));
    }
}
