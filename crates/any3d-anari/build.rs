//! How the library is linked.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        // Its threads outlive `anariUnloadLibrary`, so its code must too.
        println!("cargo::rustc-link-arg=-Wl,-z,nodelete");
        // Once a process has opened it by its path, the loader then finds it by its name.
        println!("cargo::rustc-link-arg=-Wl,-soname,libanari_library_any3d.so");
    }
}
