//! Which devices there are, why others cannot be used, and which one a name means.

mod choice;
mod diagnosis;
mod info;
mod machine;
mod target;

pub(crate) use choice::choose;
pub use choice::set_warning_handler;
pub use info::{Backend, DeviceInfo, Problem, Survey};
use machine::Machine;
pub use target::built_targets;

use crate::{Error, cpu, gpu};

/// What a vendor's driver says: its GPUs in order, or why it cannot say.
pub(crate) type Report = Result<Vec<Found>, Failure>;

/// A GPU as its driver describes it.
pub(crate) struct Found {
    pub name: String,
    pub architecture: String,
    pub driver: String,
    pub memory_bytes: usize,
    pub integrated: bool,
    pub loads_generic_targets: bool,
}

#[derive(Debug)]
pub(crate) enum Failure {
    /// With the loader's words, if there is a library that does not load.
    NoLibrary(Option<String>),
    /// With its version.
    OldLibrary(String),
    Driver(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Driver(error)
    }
}

/// Lists every device, the CPU first, and gives the cause and the cure for each GPU or vendor that is missing.
pub fn survey() -> Survey {
    let mut all = Survey { devices: vec![cpu::info()], problems: Vec::new() };
    for backend in [Backend::Cuda, Backend::Hip] {
        let vendor = survey_vendor(backend);
        all.devices.extend(vendor.devices);
        all.problems.extend(vendor.problems);
    }
    all
}

/// One vendor's GPUs. With none that is usable, there is at least one problem.
fn survey_vendor(backend: Backend) -> Survey {
    let report = if backend == Backend::Cuda { gpu::cuda::report() } else { gpu::hip::report() };
    let found = match report {
        Ok(found) if !found.is_empty() => found,
        other => {
            let problem = diagnosis::explain(backend, other.err(), &Machine::this());
            return Survey { devices: Vec::new(), problems: vec![problem] };
        }
    };
    let mut survey = Survey::default();
    for (gpu, index) in found.into_iter().zip(0..) {
        match target::best(&gpu, &built_targets()) {
            Ok(target) => {
                let Found { name, architecture, driver, memory_bytes, integrated, .. } = gpu;
                let memory_bytes = Some(memory_bytes);
                survey.devices.push(DeviceInfo {
                    backend,
                    index,
                    name,
                    architecture,
                    target,
                    driver: Some(driver),
                    memory_bytes,
                    integrated,
                });
            }
            Err((cause, cure)) => {
                survey.problems.push(Problem { backend, index: Some(index), cause, cure, gpu_present: true });
            }
        }
    }
    survey
}
