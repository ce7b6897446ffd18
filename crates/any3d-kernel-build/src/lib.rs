//! Compiles a crate of kernels for NVIDIA and AMD, with nothing but rustc and its own LLVM.
//!
//! A domain's build script calls [`build`], and its library includes the result with
//! `any3d_runtime::include_kernels!()`. These variables steer the build:
//!
//! | Variable | Meaning |
//! |---|---|
//! | `ANY3D_TARGETS` | The targets, separated by commas, or `none` for the CPU alone. |
//! | `ANY3D_KERNEL_CACHE` | Where intermediate files and images go. The default is `any3d-kernels` in cargo's target folder. |
//! | `ANY3D_PREBUILT` | A copy of the cache's `images` folder, whose images are taken instead of compiling. |
//!
//! A released crate has its own `images` folder, which is taken in the same way.

mod bitcode;
mod compile;
mod images;
pub mod llvm;
mod shim;
mod target;
mod toolchain;

use std::path::{Path, PathBuf};
use std::{env, fs};

pub use target::{Target, Vendor};
pub use toolchain::Toolchain;

/// A failure, in words for the person who runs the build.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// The result of a build step.
pub type Result<T> = std::result::Result<T, Error>;

/// Builds the GPU images of the crate `package` in the folder `folder`, which is relative to the caller's manifest.
pub fn build(package: &str, folder: &str) {
    report(try_build(package, folder));
}

/// Tells the calling crate which targets this build holds, as `env!("ANY3D_BUILT_TARGETS")`.
pub fn export_targets() {
    report(selected_targets().map(|targets| {
        let names: Vec<_> = targets.iter().map(|target| target.name).collect();
        println!("cargo::rustc-env=ANY3D_BUILT_TARGETS={}", names.join(","));
    }));
}

fn report(result: Result<()>) {
    if let Err(error) = result {
        error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}

fn setting(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn selected_targets() -> Result<Vec<Target>> {
    setting("ANY3D_TARGETS").map_or_else(|| Ok(Target::defaults()), |list| Target::parse_list(&list))
}

fn try_build(package: &str, folder: &str) -> Result<()> {
    let targets = selected_targets()?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let released = || Some(root.join("images")).filter(|images| images.is_dir());
    if let Some(images) = setting("ANY3D_PREBUILT").map(|all| Path::new(&all).join(package)).or_else(released)
    {
        println!("cargo::rerun-if-changed={}", images.display());
        return images::embed(&images, &targets, &out);
    }
    let cache = setting("ANY3D_KERNEL_CACHE").map_or_else(|| default_cache(&out), PathBuf::from);
    let images = cache.join("images").join(package);
    fs::create_dir_all(&images)?;
    // Debug, release and clippy builds share the cache, and may run at once.
    let lock = fs::File::create(cache.join("lock"))?;
    lock.lock()?;
    if !targets.is_empty() {
        let source = root.join(folder);
        compile::images(
            &bitcode::KernelCrate { package, source: &source, cache: &cache },
            &targets,
            &images,
        )?;
    }
    images::embed(&images, &targets, &out)
}

/// A folder beside cargo's profile folders, so that `core` is compiled once for all profiles.
fn default_cache(out: &Path) -> PathBuf {
    // `out` is TARGET/PROFILE/build/PACKAGE/out.
    out.ancestors().nth(4).unwrap_or(out).join("any3d-kernels")
}
