//! Compiles a kernel crate to unoptimised LLVM bitcode, with a nested cargo.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::toolchain::run;
use crate::{Result, Toolchain, Vendor};

/// rustc does not mark functions `convergent`, so neither it nor its LLVM passes may move or copy a barrier.
const FLAGS: [&str; 4] = [
    "-Cno-prepopulate-passes",
    "-Zmir-enable-passes=-JumpThreading",
    "-Zunstable-options",
    "-Cpanic=immediate-abort",
];

/// A crate of kernels, and where its intermediate files go.
pub(crate) struct KernelCrate<'a> {
    pub package: &'a str,
    pub source: &'a Path,
    pub cache: &'a Path,
}

impl KernelCrate<'_> {
    /// The crate's name as it appears in symbols.
    pub fn symbol_name(&self) -> String {
        self.package.replace('-', "_")
    }

    /// The crate with all that it uses, as one module.
    pub fn bitcode(&self, toolchain: &Toolchain, vendor: Vendor) -> Result<Vec<u8>> {
        let wrapper = self.write_wrapper()?;
        let target_folder = self.cache.join("cargo");
        let bitcode = wrapper.join(format!("{}.bc", vendor.triple()));
        let mut flags = FLAGS.to_vec();
        // Any processor will do, since the attribute is dropped later.
        flags.push(if vendor == Vendor::Nvidia { "-Ctarget-cpu=sm_70" } else { "-Ctarget-cpu=gfx900" });

        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        for (name, _) in env::vars_os() {
            if name.to_str().is_some_and(steers_the_outer_build) {
                cargo.env_remove(name);
            }
        }
        cargo
            .current_dir(&wrapper)
            .env("RUSTC", &toolchain.rustc)
            .env("RUSTC_BOOTSTRAP", "1")
            .env("RUSTC_WRAPPER", "")
            .env("RUSTC_WORKSPACE_WRAPPER", "")
            .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
            .env("CARGO_TARGET_DIR", &target_folder)
            .env("CARGO_BUILD_BUILD_DIR", &target_folder)
            .env("__CARGO_TESTS_ONLY_SRC_ROOT", toolchain.library_source(self.cache)?)
            .args(["rustc", "--quiet", "--release", "-Zbuild-std=core", "--target", vendor.triple(), "--"])
            // Else rustc would spend minutes on machine code that nothing uses.
            .arg("-Clinker-plugin-lto")
            .arg(format!("--emit=llvm-bc={}", bitcode.display()));
        run(&mut cargo)?;

        let library =
            target_folder.join(vendor.triple()).join(format!("release/lib{}_gpu.d", self.symbol_name()));
        for source in dependencies(&fs::read_to_string(library)?) {
            // The cache holds the wrapper and `core`, which change only with this crate or the compiler.
            if !Path::new(&source).starts_with(self.cache) {
                println!("cargo::rerun-if-changed={source}");
            }
        }
        println!("cargo::rerun-if-changed={}", self.source.join("Cargo.toml").display());
        Ok(fs::read(bitcode)?)
    }

    /// Writes a static library around the crate, whose profile the user's workspace cannot change.
    fn write_wrapper(&self) -> Result<PathBuf> {
        let (package, name, source) = (self.package, self.symbol_name(), self.source);
        let folder = self.cache.join("wrappers").join(package);
        fs::create_dir_all(&folder)?;
        let manifest = format!(
            "[package]\nname = \"{name}_gpu\"\nedition = \"2024\"\n\
             [lib]\npath = \"lib.rs\"\ncrate-type = [\"staticlib\"]\n\
             [dependencies]\n{package} = {{ path = {source:?} }}\n\
             [profile.release]\nlto = \"fat\"\ncodegen-units = 1\n\
             [workspace]\n"
        );
        let library = format!(
            "#![no_std]\nextern crate {name};\n\
             #[panic_handler]\nfn never_called(_: &core::panic::PanicInfo) -> ! {{ loop {{}} }}\n"
        );
        for (file, text) in [("Cargo.toml", manifest), ("lib.rs", library)] {
            // Writing the same text again would make cargo rebuild.
            if fs::read_to_string(folder.join(file)).ok().as_ref() != Some(&text) {
                fs::write(folder.join(file), text)?;
            }
        }
        // The GPU gets the versions of dependencies that the host has.
        if let Some(lock) = source.ancestors().map(|root| root.join("Cargo.lock")).find(|lock| lock.exists())
        {
            fs::write(folder.join("Cargo.lock"), fs::read(lock)?)?;
        }
        Ok(folder)
    }
}

/// Whether a variable is meant for the host's build. Those about registries and the network stay.
fn steers_the_outer_build(name: &str) -> bool {
    let prefixes =
        ["CARGO_BUILD_", "CARGO_CFG_", "CARGO_FEATURE_", "CARGO_PROFILE_", "CARGO_TARGET_", "CLIPPY_"];
    prefixes.iter().any(|prefix| name.starts_with(prefix))
        || ["RUSTFLAGS", "CARGO_INCREMENTAL"].contains(&name)
}

/// The source files in a Makefile rule, where a space in a name has a backslash before it.
fn dependencies(rule: &str) -> Vec<String> {
    let sources = rule.split_once(": ").map_or("", |(_, sources)| sources);
    sources.replace("\\ ", "\0").split_whitespace().map(|name| name.replace('\0', " ")).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn dependencies_may_have_spaces_in_their_names() {
        assert_eq!(super::dependencies("/t/lib.a: /my\\ code/a.rs /b.rs\n"), ["/my code/a.rs", "/b.rs"]);
    }
}
