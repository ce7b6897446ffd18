//! Every kernel of the product runs, and gives the CPU's result.

use std::path::{Path, PathBuf};
use std::{env, fs};

use any3d_suite::{data, kernel_packages};

use crate::machine::{MAIN_TARGETS, Machine, device_suite};

/// The kernels in the product's images, from the lists that the kernel build leaves.
fn product_kernels(target: &str) -> Vec<String> {
    let setting = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let default_cache = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("any3d-kernels");
    let images = setting("ANY3D_PREBUILT")
        .unwrap_or(setting("ANY3D_KERNEL_CACHE").unwrap_or(default_cache).join("images"));
    let mut kernels = Vec::new();
    for package in kernel_packages().iter().filter(|package| *package != "any3d-suite-kernels") {
        let path = images.join(package).join(format!("{target}.kernels"));
        let list = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        // The first line is a hash.
        kernels.extend(list.lines().skip(1).map(|line| line.split(' ').next().unwrap().to_owned()));
    }
    assert!(!kernels.is_empty());
    kernels
}

fn never_launched(machine: &Machine, target: &str) -> Vec<String> {
    let launched = machine.launched_on(target);
    product_kernels(target).into_iter().filter(|kernel| !launched.contains(kernel)).collect()
}

fn suite_passes_and_launches_every_kernel(target: &'static str) {
    let machine = Machine::new(target).with("ANY3D_TEST_DEVICES", "hip");
    let run = machine.run(&device_suite(), "").expect(0, &["test result: ok"]);
    print!("{}{}", run.stdout, run.stderr);
    let missing = never_launched(&machine, target);
    assert!(missing.is_empty(), "no test in tests/device launches {missing:?} on {target}");
}

#[test]
fn device_suite_on_gfx942() {
    suite_passes_and_launches_every_kernel("gfx942");
}

#[test]
fn device_suite_on_gfx1100() {
    suite_passes_and_launches_every_kernel("gfx1100");
}

#[test]
fn device_suite_on_gfx1201() {
    suite_passes_and_launches_every_kernel("gfx1201");
}

#[test]
fn selftest_passes_and_launches_every_kernel_on_the_other_targets() {
    for target in ["gfx90a", "gfx1101"] {
        let machine = Machine::new(target);
        let report = ["HIP ", &format!("runs {target} code"), "PASSED: hip:0 agrees"];
        machine.any3d("selftest --device hip").expect(0, &report);
        let missing = never_launched(&machine, target);
        assert!(missing.is_empty(), "no check in any3d::selftest launches {missing:?} on {target}");
    }
}

#[test]
fn the_command_writes_the_cpus_bytes() {
    let Some(scan) = data("volumes/CT_pitch.nii.gz") else { return };
    for target in MAIN_TARGETS {
        let machine = Machine::new(target);
        fs::copy(&scan, machine.path("CT_pitch.nii.gz")).unwrap();
        let [on_gpu, on_cpu] = ["hip", "cpu"].map(|device| {
            let command = format!("mesh CT_pitch.nii.gz --level 150.5 -o {device}.ply --device {device}");
            machine.any3d(&command).expect(0, &[&format!("meshed on {device}")]);
            fs::read(machine.path(&format!("{device}.ply"))).unwrap()
        });
        assert!(on_gpu == on_cpu && on_cpu.len() > 1 << 20, "the meshes differ on {target}");

        // Meshing alone leaves kernels out, and the count of launches must notice.
        let missing = never_launched(&machine, target);
        let is_missing = |name| missing.iter().any(|kernel| kernel.ends_with(name));
        assert!(is_missing("_sample") && !is_missing("_emit"), "{missing:?}");
    }
}
