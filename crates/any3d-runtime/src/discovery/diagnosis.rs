//! Finds the cause and the cure when a vendor's driver offers no GPU.
//!
//! The drivers give one error for no GPU, no permission and a masked GPU, so the machine must be asked.

use super::{Failure, Machine};
use crate::{Backend, Problem};

/// The vendor's library, what to install to get it, and the vendor's program that lists GPUs.
fn software(backend: Backend, machine: &Machine) -> [&'static str; 3] {
    match (backend == Backend::Cuda, machine.system32.is_some()) {
        (true, false) => [
            "driver library (libcuda)",
            "NVIDIA's driver, version 520 or later (in a container, pass `--gpus all`)",
            "nvidia-smi",
        ],
        (true, true) => {
            ["driver library (nvcuda.dll)", "NVIDIA's driver, version 520 or later", "nvidia-smi"]
        }
        (false, false) => [
            "HIP runtime library (libamdhip64)",
            "ROCm's HIP runtime, version 6 or later (if it is installed, set ROCM_PATH to its folder)",
            "rocminfo",
        ],
        (false, true) => [
            "HIP runtime library (amdhip64_6.dll or amdhip64_7.dll)",
            "AMD's current Adrenalin driver, or the HIP SDK, version 6 or later",
            "hipInfo",
        ],
    }
}

/// `failure` is `None` if the driver works and lists nothing.
pub(super) fn explain(backend: Backend, failure: Option<Failure>, machine: &Machine) -> Problem {
    let is_nvidia = backend == Backend::Cuda;
    let (vendor, [library, install, lister]) =
        (if is_nvidia { "NVIDIA" } else { "AMD" }, software(backend, machine));
    let gpu_present = machine.has_gpu(backend);
    let control = Machine::control_file(backend);
    let masks = machine.masks(backend);

    let (cause, cure) = match failure {
        Some(Failure::NoLibrary(None)) if gpu_present => (
            format!("the machine has an {vendor} GPU, but no {library} was found"),
            format!("Install {install}"),
        ),
        Some(Failure::NoLibrary(None)) => (
            format!("no {vendor} {library} was found"),
            format!("If the machine has an {vendor} GPU, install {install}"),
        ),
        Some(Failure::NoLibrary(Some(words))) => {
            (format!("the {vendor} {library} does not load: {words}"), format!("Install {install}"))
        }
        Some(Failure::OldLibrary(version)) => {
            (format!("the {vendor} {library} is too old ({version})"), format!("Install {install}"))
        }
        _ if let Some(file) = machine.forbidden_file(backend) => (
            format!("this user has no permission on {file}"),
            if is_nvidia {
                format!("Add the user to the group that owns {file}, and log in again")
            } else {
                "Run `sudo usermod -aG render,video $USER` and log in again (in a container, pass `--group-add render`)".into()
            },
        ),
        _ if gpu_present && !machine.has_kernel_driver(backend) => (
            format!("the machine has an {vendor} GPU, but {control} is missing"),
            if is_nvidia {
                "Load the nvidia kernel module (in a container, pass `--gpus all`)".into()
            } else {
                "Load the amdgpu kernel module (in a container, pass `--device /dev/kfd --device /dev/dri`)"
                    .into()
            },
        ),
        _ if !masks.is_empty() && (gpu_present || failure.is_none()) => {
            let cause = format!("no {vendor} GPU is visible with {}", masks.join(" and "));
            (cause, "Unset that variable, or set it to the number of a GPU".into())
        }
        Some(Failure::Driver(error)) => {
            (error.to_string(), format!("Restart the machine, or reinstall {install}"))
        }
        None if gpu_present => (
            format!("the machine has an {vendor} GPU, but the {library} lists none"),
            format!("Check that `{lister}` lists it"),
        ),
        None => (format!("the {library} finds no {vendor} GPU"), "Choose another device".into()),
    };
    Problem { backend, index: None, cause, cure, gpu_present }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn explained(
        backend: Backend,
        failure: Option<Failure>,
        files: &[(&str, &str)],
        variables: &[(&str, &str)],
    ) -> Problem {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = root.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let variables = variables.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let system32 = Some(root.path().join("System32")).filter(|folder| folder.exists());
        explain(backend, failure, &Machine { root: root.path().into(), system32, variables })
    }

    const RADEON: [(&str, &str); 2] =
        [("sys/bus/pci/devices/a/vendor", "0x1002\n"), ("sys/bus/pci/devices/a/class", "0x030000\n")];

    #[test]
    fn a_card_without_its_library_counts_as_present_for_its_vendor_alone() {
        let amd = explained(Backend::Hip, Some(Failure::NoLibrary(None)), &RADEON, &[]);
        assert!(
            amd.gpu_present && amd.cause.contains("libamdhip64") && amd.cure.contains("Install ROCm"),
            "{amd}"
        );
        let nvidia = explained(Backend::Cuda, Some(Failure::NoLibrary(None)), &RADEON, &[]);
        assert!(!nvidia.gpu_present && nvidia.cause.contains("libcuda"), "{nvidia}");
    }

    #[test]
    fn on_windows_a_display_driver_tells_of_a_card() {
        let files = [("System32/atiadlxx.dll", "")];
        let amd = explained(Backend::Hip, Some(Failure::NoLibrary(None)), &files, &[]);
        assert!(
            amd.gpu_present && amd.cause.contains("amdhip64_6.dll") && amd.cure.contains("Adrenalin"),
            "{amd}"
        );
        assert!(explained(Backend::Hip, None, &files, &[]).cure.contains("hipInfo"));
        assert!(!explained(Backend::Cuda, Some(Failure::NoLibrary(None)), &files, &[]).gpu_present);
    }

    #[test]
    fn a_sound_card_of_the_vendor_is_no_gpu() {
        let files = [RADEON[0], ("sys/bus/pci/devices/a/class", "0x040300\n")];
        assert!(!explained(Backend::Hip, None, &files, &[]).gpu_present);
    }

    #[test]
    fn a_container_without_the_device_file_is_told_to_pass_it() {
        let problem = explained(Backend::Hip, None, &RADEON, &[]);
        assert!(
            problem.cause.contains("/dev/kfd is missing") && problem.cure.contains("--device /dev/kfd"),
            "{problem}"
        );
    }

    #[test]
    fn a_masking_variable_is_named() {
        let problem = explained(Backend::Hip, None, &[("dev/kfd", "")], &[("HIP_VISIBLE_DEVICES", "-1")]);
        assert!(problem.gpu_present && problem.cause.contains("HIP_VISIBLE_DEVICES=\"-1\""), "{problem}");
        let problem =
            explained(Backend::Cuda, None, &[("dev/nvidiactl", "")], &[("HIP_VISIBLE_DEVICES", "-1")]);
        assert!(problem.cure.contains("nvidia-smi"), "{problem}");
    }
}
