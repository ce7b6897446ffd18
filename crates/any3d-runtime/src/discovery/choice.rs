//! Which device a name means.

use std::cmp::Reverse;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Machine, survey, survey_vendor};
use crate::{Backend, DeviceInfo, Error, Problem, Result, Survey, cpu, lock};

static WARNING_HANDLER: Mutex<fn(&str)> = Mutex::new(|warning| eprintln!("warning: {warning}"));

/// Sends any3d's warnings to `handler` instead of standard error.
pub fn set_warning_handler(handler: fn(&str)) {
    *lock(&WARNING_HANDLER) = handler;
}

pub(crate) fn choose(name: &str) -> Result<DeviceInfo> {
    let unknown = || Error::UnknownDevice(name.to_owned());
    let lowercase = name.trim().to_ascii_lowercase();
    let (kind, index) = match lowercase.split_once(':') {
        Some((kind, index)) => (kind, Some(index.parse().map_err(|_| unknown())?)),
        None => (lowercase.as_str(), None),
    };
    let backend = match (kind, index) {
        ("auto", None) => return Ok(best_with_warning()),
        ("cpu", None | Some(0)) => return Ok(cpu::info()),
        ("cuda", _) => Backend::Cuda,
        ("hip", _) => Backend::Hip,
        _ => return Err(unknown()),
    };
    of_vendor(backend, index, survey_vendor(backend)).map_err(|problem| Error::Unavailable(Box::new(problem)))
}

fn best_with_warning() -> DeviceInfo {
    static WARNED: AtomicBool = AtomicBool::new(false);
    let (device, warning) = best(survey());
    if let Some(warning) = warning
        && !WARNED.swap(true, Ordering::Relaxed)
    {
        let handler = *lock(&WARNING_HANDLER);
        handler(&warning);
    }
    device
}

/// The discrete GPU with the most memory, else an integrated one, else the CPU with any warning that is due.
fn best(Survey { devices, problems }: Survey) -> (DeviceInfo, Option<String>) {
    let rank = |device: &DeviceInfo| {
        (device.backend == Backend::Cpu, device.integrated, Reverse(device.memory_bytes))
    };
    let device = devices.into_iter().min_by_key(rank).unwrap_or_else(cpu::info);
    let unusable: Vec<_> =
        problems.iter().filter(|problem| problem.gpu_present).map(Problem::to_string).collect();
    let is_due = device.backend == Backend::Cpu && !unusable.is_empty();
    (
        device,
        is_due.then(|| format!("any3d runs on the CPU, because it cannot use {}", unusable.join(" Nor "))),
    )
}

/// The GPU with this index, or without one the first that is usable, integrated GPUs last.
fn of_vendor(
    backend: Backend,
    index: Option<u32>,
    survey: Survey,
) -> std::result::Result<DeviceInfo, Problem> {
    let usable = survey.devices.iter().filter(|device| index.is_none_or(|index| index == device.index));
    if let Some(device) = usable.min_by_key(|device| device.integrated) {
        return Ok(device.clone());
    }
    let applies = |problem: &&Problem| index.is_none() || problem.index.is_none() || problem.index == index;
    Err(survey.problems.iter().find(applies).cloned().unwrap_or_else(|| {
        let count = survey.devices.len() + survey.problems.len();
        let masks: String =
            Machine::this().masks(backend).iter().map(|mask| format!(" with {mask}")).collect();
        let cause =
            format!("only {count} {backend} GPU{} visible{masks}", if count == 1 { " is" } else { "s are" });
        Problem {
            backend,
            index,
            cause,
            cure: "`any3d devices` lists their numbers".into(),
            gpu_present: true,
        }
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gpu(backend: Backend, index: u32, gibibytes: usize, integrated: bool) -> DeviceInfo {
        DeviceInfo { backend, index, memory_bytes: Some(gibibytes << 30), integrated, ..cpu::info() }
    }

    fn problem(index: Option<u32>, gpu_present: bool) -> Problem {
        Problem {
            backend: Backend::Hip,
            index,
            cause: "the cause".into(),
            cure: "The cure".into(),
            gpu_present,
        }
    }

    #[test]
    fn auto_prefers_a_discrete_gpu_and_then_more_memory() {
        let devices = vec![
            cpu::info(),
            gpu(Backend::Cuda, 0, 8, false),
            gpu(Backend::Hip, 0, 64, true),
            gpu(Backend::Hip, 1, 24, false),
        ];
        let (device, warning) = best(Survey { devices, problems: vec![problem(Some(2), true)] });
        assert_eq!((device.id().as_str(), warning), ("hip:1", None));
    }

    #[test]
    fn auto_warns_only_when_it_passes_over_a_gpu() {
        let warning =
            |present| best(Survey { devices: vec![cpu::info()], problems: vec![problem(None, present)] }).1;
        assert_eq!(
            warning(true).unwrap(),
            "any3d runs on the CPU, because it cannot use hip: the cause. The cure."
        );
        assert_eq!(warning(false), None);
    }

    #[test]
    fn an_index_means_that_gpu_or_an_error() {
        let devices = vec![gpu(Backend::Hip, 1, 2, true), gpu(Backend::Hip, 2, 16, false)];
        let survey = Survey { devices, problems: vec![problem(Some(0), true)] };
        let pick = |index| of_vendor(Backend::Hip, index, survey.clone());
        assert_eq!(pick(None).unwrap().index, 2);
        assert_eq!(pick(Some(1)).unwrap().index, 1);
        assert_eq!(pick(Some(0)).unwrap_err().cause, "the cause");
        assert!(pick(Some(3)).unwrap_err().cause.starts_with("only 3 hip GPUs are visible"));
    }

    #[test]
    fn other_names_are_refused() {
        for name in ["", "gpu", "cuda:", "cuda:-1", "cpu:1", "auto:0"] {
            assert!(matches!(choose(name), Err(Error::UnknownDevice(_))), "{name}");
        }
        assert_eq!(choose(" CPU ").unwrap().backend, Backend::Cpu);
    }
}
