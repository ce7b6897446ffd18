//! Machines that are not one healthy GPU give the right choice, or a message with the cure.

use std::fs;

use serde_json::{Value, json};

use crate::machine::{Machine, device_suite};

/// Meshes one inside sample among 27.
const MESH_DOT: &str = "mesh dot.raw --size 3 --type u8 --level 0.5 -o dot.ply";

fn with_dot(machine: Machine) -> Machine {
    fs::write(machine.path("dot.raw"), Vec::from_iter((0..27).map(|index| u8::from(index == 13)))).unwrap();
    machine
}

/// The given field of each usable GPU.
fn listed(machine: &Machine, field: &str) -> Value {
    let survey: Value = serde_json::from_str(&machine.any3d("devices --json").expect(0, &[]).stdout).unwrap();
    survey["devices"].as_array().unwrap()[1..].iter().map(|device| device[field].clone()).collect()
}

#[test]
fn each_of_two_gpus_runs_its_own_work() {
    for (device, used, idle) in [("hip:0", "gfx942", "gfx1201"), ("hip:1", "gfx1201", "gfx942")] {
        let machine = with_dot(Machine::new("gfx942,gfx1201"));
        let words = format!("6 vertices and 8 triangles, meshed on {device}");
        machine.any3d(&format!("{MESH_DOT} --device {device}")).expect(0, &[&words]);
        let has_meshed =
            |target| machine.launched_on(target).iter().any(|kernel| kernel.starts_with("any3d"));
        assert!(has_meshed(used) && !has_meshed(idle), "{device}");
    }
    let machine = Machine::new("gfx942,gfx1201");
    assert_eq!(listed(&machine, "target"), json!(["gfx942", "gfx1201"]));
    machine.any3d("selftest --device hip:2").expect(1, &["only 2 hip GPUs are visible", "`any3d devices`"]);
    assert_eq!(listed(&machine.with("HIP_VISIBLE_DEVICES", "1"), "target"), json!(["gfx1201"]));
}

#[test]
fn one_process_can_use_two_gpus() {
    let machine = Machine::new("gfx942,gfx1100").with("ANY3D_TEST_DEVICES", "hip:0,hip:1");
    machine.run(&device_suite(), "runtime::").expect(0, &["test result: ok"]);
    assert!(!machine.launched_on("gfx942").is_empty() && !machine.launched_on("gfx1100").is_empty());
}

#[test]
fn two_gpus_render_the_picture_of_one() {
    let machine = Machine::new("gfx942,gfx1100");
    let tent = "v -1 0 -1\nv 1 0 -1\nv 0 0 1\nv 0 1 0\nv 4 0 0\nf 1 2 4\nf 2 3 4\nf 3 1 4\nf 2 3 5\n";
    fs::write(machine.path("tent.obj"), tent).unwrap();
    let picture = |devices: &str, words: &[&str]| {
        let options = "--size 12x8 --samples 2 --bounces 1 --channels depth,normal,primitive-id";
        machine.any3d(&format!("render tent.obj {options} -o tent.exr --device {devices}")).expect(0, words);
        fs::read(machine.path("tent.exr")).unwrap()
    };
    let shared = picture("hip:1,hip:0", &["rendered on hip:1", "and hip:0"]);
    let has_traced = |target| machine.launched_on(target).iter().any(|kernel| kernel.ends_with("scatter"));
    assert!(has_traced("gfx942") && has_traced("gfx1100"));
    assert!(shared == picture("hip:0", &[]) && shared == picture("cpu", &[]));
}

#[test]
fn an_unsupported_integrated_gpu_that_is_listed_first_is_passed_over() {
    let machine = with_dot(Machine::new("gfx90c:integrated,gfx1100"));
    for device in ["auto", "hip"] {
        let run = machine.any3d(&format!("{MESH_DOT} --device {device}")).expect(0, &["meshed on hip:1"]);
        assert_eq!(run.stderr, "");
    }
    let refusal = ["gfx90c, which any3d does not support", "Use a Radeon from RDNA 2 on"];
    machine.any3d(&format!("{MESH_DOT} --device hip:0")).expect(1, &refusal);
    with_dot(Machine::new("gfx90c:integrated")).any3d(MESH_DOT).expect(0, &[refusal[0], "meshed on cpu"]);
}

#[test]
fn a_discrete_gpu_goes_before_a_supported_integrated_one() {
    let machine =
        with_dot(Machine::new("gfx1101:integrated,gfx1100").with("ANY3D_VIRTUAL_AMD_MEMORY_MIB", "512"));
    assert_eq!(listed(&machine, "integrated"), json!([true, false]));
    assert_eq!(listed(&machine, "memory_bytes"), json!([512 << 20, 512 << 20]));
    assert_eq!(listed(&machine, "name"), json!(["Virtual AMD GPU 0", "Virtual AMD GPU 1"]));
    for device in ["auto", "hip"] {
        machine.any3d(&format!("{MESH_DOT} --device {device}")).expect(0, &["meshed on hip:1"]);
    }
}

#[test]
fn no_permission_on_a_device_file_names_it_and_the_group_to_join() {
    for file in ["/dev/kfd", "/dev/dri/renderD"] {
        let machine = with_dot(Machine::new("gfx1100").with("ANY3D_VIRTUAL_AMD_FORBID", file));
        let (cause, cure) = (format!("no permission on {file}"), "usermod -aG render");
        machine.any3d(&format!("{MESH_DOT} --device hip")).expect(1, &[&cause, cure]);
        assert!(!machine.path("dot.ply").exists());
        machine.any3d(MESH_DOT).expect(0, &["warning: any3d runs on the CPU", &cause, cure, "meshed on cpu"]);
    }
}

#[test]
fn a_variable_that_hides_every_gpu_is_named() {
    for variable in ["HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"] {
        let machine = Machine::new("gfx1100").with(variable, "-1");
        machine.any3d("selftest --device hip").expect(1, &[variable, "Unset that variable"]);
    }
}

#[test]
fn exhausted_device_memory_gives_the_size_and_the_cure() {
    let machine = Machine::new("gfx1100").with("ANY3D_VIRTUAL_AMD_MEMORY_MIB", "64");
    // A checkerboard of 2 MiB, whose vertices alone take 71 MiB.
    let values = (0..1_u32 << 21).map(|index| ((index ^ index >> 7 ^ index >> 14) & 1) as u8);
    fs::write(machine.path("board.raw"), Vec::from_iter(values)).unwrap();
    machine
        .any3d("mesh board.raw --size 128 --type u8 --level 0.5 -o board.ply --device hip")
        .expect(1, &["hip:0 is out of memory: it cannot allocate 71.4 MiB", "Free some of its memory"]);
    assert!(!machine.path("board.ply").exists());

    // A small job fits, but a volume as large as the memory does not even upload.
    let machine = with_dot(machine);
    machine.any3d(&format!("{MESH_DOT} --device hip")).expect(0, &["meshed on hip:0"]);
    fs::write(machine.path("full.raw"), vec![0; 64 << 20]).unwrap();
    machine
        .any3d("mesh full.raw --size 512,512,256 --type u8 --level 0.5 -o full.ply --device hip")
        .expect(1, &["hip:0 is out of memory: it cannot allocate 64.0 MiB"]);
}
