//! Shows maturin where the ANARI library will be, so that one run of cargo builds all that the wheel carries.

use std::path::PathBuf;
use std::{env, fs, io};

const LIBRARY: &str = "libanari_library_any3d.so";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let link = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join(LIBRARY);
    fs::remove_file(&link).ok();
    // Cargo may build the library after this script, and maturin follows the link once all is built.
    #[cfg(unix)]
    std::os::unix::fs::symlink(format!("../../../deps/{LIBRARY}"), link)?;
    Ok(())
}
