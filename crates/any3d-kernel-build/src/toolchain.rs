//! Finds the pinned compiler, its LLVM, its linker and the source of `core`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::Result;

/// The shim and the compiler flags are written for this version's LLVM.
pub(crate) const PINNED: &str = "1.95.0";

/// The Rust installation that compiles kernels.
pub struct Toolchain {
    pub(crate) rustc: PathBuf,
    sysroot: PathBuf,
    host: String,
}

/// Runs a command and returns what it printed.
pub(crate) fn run(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.output().map_err(|error| format!("cannot run {program}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{program} failed:\n{}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

impl Toolchain {
    /// The compiler that cargo uses, which must be the pinned version.
    pub fn find() -> Result<Self> {
        let rustc = PathBuf::from(env::var_os("RUSTC").unwrap_or("rustc".into()));
        let details = run(Command::new(&rustc).arg("-vV"))?;
        let detail = |key| details.lines().find_map(|line| line.strip_prefix(key)).unwrap_or("unknown");
        let release = detail("release: ");
        if release != PINNED {
            return Err(format!(
                "any3d's GPU kernels need Rust {PINNED}, and this is {release}.\n\
                 Run `rustup toolchain install {PINNED}` and build with `cargo +{PINNED}` or RUSTUP_TOOLCHAIN={PINNED},\n\
                 or name a folder of prebuilt images in ANY3D_PREBUILT."
            )
            .into());
        }
        let sysroot = PathBuf::from(run(Command::new(&rustc).args(["--print", "sysroot"]))?.trim_end());
        Ok(Self { rustc, sysroot, host: detail("host: ").to_owned() })
    }

    /// The shared library of the compiler's LLVM.
    pub fn llvm_library(&self) -> Result<PathBuf> {
        let folder = self.sysroot.join("lib");
        fs::read_dir(&folder)?
            .flatten()
            .filter(|entry| entry.file_name().to_string_lossy().starts_with("libLLVM"))
            // A short linker script has a similar name.
            .max_by_key(|entry| fs::metadata(entry.path()).map_or(0, |metadata| metadata.len()))
            .map(|entry| entry.path())
            .ok_or_else(|| {
                let folder = folder.display();
                format!("there is no libLLVM in {folder}. Install Rust with rustup, or name prebuilt images in ANY3D_PREBUILT.")
                    .into()
            })
    }

    pub(crate) fn linker(&self) -> PathBuf {
        self.sysroot.join("lib/rustlib").join(&self.host).join("bin/rust-lld")
    }

    /// The `library` folder of `rust-src`, which is fetched if it is missing.
    pub(crate) fn library_source(&self, cache: &Path) -> Result<PathBuf> {
        let prefix = cache.join("rust-src");
        let find = || {
            let folders = [&self.sysroot, &prefix].map(|root| root.join("lib/rustlib/src/rust/library"));
            folders.into_iter().find(|folder| folder.join("Cargo.lock").exists())
        };
        let mut conda = Command::new("micromamba");
        conda.args([
            "create",
            "--yes",
            "--quiet",
            "--no-deps",
            "--override-channels",
            "--channel",
            "conda-forge",
        ]);
        conda.arg("--prefix").arg(&prefix).arg(format!("rust-src={PINNED}"));
        let mut rustup = Command::new("rustup");
        rustup.args(["component", "add", "rust-src"]);

        let mut failures = String::new();
        for mut installer in [conda, rustup] {
            if find().is_none()
                && let Err(error) = run(&mut installer)
            {
                failures += &format!("\n{error}");
            }
        }
        find().ok_or_else(|| {
            format!(
                "any3d's GPU kernels need the source of Rust's `core`, which could not be fetched.\n\
                 Run `rustup component add rust-src --toolchain {PINNED}`, or put micromamba on the PATH.{failures}"
            )
            .into()
        })
    }
}
