//! Finds and loads AMD's HIP runtime.

use std::env;
use std::error::Error;
use std::path::PathBuf;

use libloading::Library;

/// The newest comes first. ROCm from pip has no link without a version.
const NAMES: &[&str] = if cfg!(windows) {
    &["amdhip64_7.dll", "amdhip64_6.dll"]
} else {
    &["libamdhip64.so.8", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so"]
};

/// The runtime, or the loader's complaint about one that exists but does not load.
pub(super) fn load() -> Result<Library, Option<String>> {
    let mut complaint = None;
    for path in already_loaded().into_iter().chain(candidates()) {
        // SAFETY: HIP's initialisers have no preconditions.
        match unsafe { Library::new(&path) } {
            Ok(library) => return Ok(library),
            Err(error) => {
                let words = error.source().map_or_else(|| error.to_string(), ToString::to_string);
                let is_absent = words.starts_with(&format!("{}: cannot open", path.display()));
                if path.is_file() || (cfg!(target_os = "linux") && !is_absent) {
                    complaint.get_or_insert(words);
                }
            }
        }
    }
    Err(complaint)
}

/// PyTorch bundles its own copy, and its streams are invalid in any other.
fn already_loaded() -> Option<PathBuf> {
    #[cfg(windows)]
    return NAMES
        .iter()
        .find(|name| libloading::os::windows::Library::open_already_loaded(**name).is_ok())
        .map(PathBuf::from);
    #[cfg(not(windows))]
    mapped_runtime(&String::from_utf8_lossy(&std::fs::read("/proc/self/maps").ok()?))
}

#[cfg(not(windows))]
fn mapped_runtime(maps: &str) -> Option<PathBuf> {
    let mut paths = maps.lines().filter_map(|line| Some(PathBuf::from(&line[line.find('/')?..])));
    paths.find(|path| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("libamdhip64")))
}

/// The folders that the user named, the loader's own search path, and then where ROCm installs itself.
fn candidates() -> impl Iterator<Item = PathBuf> {
    let subfolder = if cfg!(windows) { "bin" } else { "lib" };
    let named = move |variable| Some(PathBuf::from(env::var_os(variable)?).join(subfolder));
    let folders = [
        named("ROCM_PATH"),
        named("HIP_PATH"),
        Some(PathBuf::new()),
        named("CONDA_PREFIX"),
        Some("/opt/rocm/lib".into()),
    ];
    folders.into_iter().flatten().flat_map(|folder| NAMES.iter().map(move |name| folder.join(name)))
}

#[cfg(all(test, not(windows)))]
mod tests {
    #[test]
    fn a_bundled_runtime_is_found_in_the_memory_map() {
        let maps = "7f00-7f01 r--p 00000000 fe:00 12   /usr/lib/libc.so.6\n\
                    7f01-7f02 rw-p 00000000 00:00 0\n\
                    7f02-7f03 r-xp 00000000 fe:00 34   /my env/torch/lib/libamdhip64.so\n";
        assert_eq!(super::mapped_runtime(maps), Some("/my env/torch/lib/libamdhip64.so".into()));
        assert_eq!(super::mapped_runtime(maps.lines().next().unwrap()), None);
    }
}
