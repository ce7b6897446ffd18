//! Audits every GPU image that this build holds.

mod amd;
mod ptx;

use any3d::runtime::{Image, built_targets};

/// The images whose target starts with `prefix`, after checking that each crate has every target.
fn images(prefix: &str) -> Vec<&'static Image> {
    let crates = [&any3d::primitives::KERNELS, &any3d::surface::KERNELS, &any3d_suite::KERNELS];
    for kernels in crates {
        assert!(kernels.images().iter().map(Image::target).eq(built_targets()));
    }
    let chosen: Vec<_> = crates
        .iter()
        .flat_map(|kernels| kernels.images())
        .filter(|image| image.target().starts_with(prefix))
        .collect();
    if chosen.is_empty() {
        any3d_suite::skip(&format!("ANY3D_TARGETS leaves out every {prefix} target"));
    }
    assert!(chosen.iter().all(|image| !image.kernels().is_empty()));
    chosen
}

#[test]
fn the_build_holds_every_default_target() {
    let defaults = any3d_kernel_build::Target::defaults();
    if option_env!("ANY3D_TARGETS").is_some_and(|targets| !targets.is_empty()) {
        return any3d_suite::skip("ANY3D_TARGETS narrows this build");
    }
    assert!(defaults.iter().map(|target| target.name).eq(built_targets()));
}
