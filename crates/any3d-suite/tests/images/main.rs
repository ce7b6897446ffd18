//! Audits every GPU image that this build holds.

mod amd;
mod ptx;

use any3d::runtime::{Image, Kernels, built_targets};

static CRATES: &[&Kernels] = &[
    &any3d::cloud::KERNELS,
    &any3d::fusion::KERNELS,
    &any3d::image::KERNELS,
    &any3d::mesh::KERNELS,
    &any3d::primitives::KERNELS,
    &any3d::ray::KERNELS,
    &any3d::register::KERNELS,
    &any3d::render::KERNELS,
    &any3d::robot::KERNELS,
    &any3d::splat::KERNELS,
    &any3d::stereo::KERNELS,
    &any3d::surface::KERNELS,
    &any3d::tracking::KERNELS,
    &any3d::train::KERNELS,
    &any3d::view::KERNELS,
    &any3d::voxel::KERNELS,
    &any3d_suite::KERNELS,
];

/// The images whose target starts with `prefix`, after checking that each crate has every target.
fn images(prefix: &str) -> Vec<&'static Image> {
    for kernels in CRATES {
        assert!(kernels.images().iter().map(Image::target).eq(built_targets()));
    }
    let chosen: Vec<_> = CRATES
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
fn the_audit_covers_every_package_of_kernels() {
    let (packages, images) = (any3d_suite::kernel_packages(), images(""));
    assert_eq!(packages.len(), CRATES.len(), "CRATES must list the kernels of each of {packages:?}");
    for package in packages {
        let is_own = |image: &&Image| image.kernels()[0].0.starts_with(&package.replace('-', "_"));
        assert!(images.is_empty() || images.iter().any(is_own), "CRATES lacks {package}");
    }
}

#[test]
fn the_build_holds_every_default_target() {
    let defaults = any3d_kernel_build::Target::defaults();
    if option_env!("ANY3D_TARGETS").is_some_and(|targets| !targets.is_empty()) {
        return any3d_suite::skip("ANY3D_TARGETS narrows this build");
    }
    assert!(defaults.iter().map(|target| target.name).eq(built_targets()));
}
