//! Which of this build's images a GPU runs.

use super::Found;

/// The GPU targets whose code this build holds.
pub fn built_targets() -> Vec<&'static str> {
    env!("ANY3D_BUILT_TARGETS").split_terminator(',').collect()
}

/// The best of the `built` targets for a GPU, or the cause and the cure.
pub(super) fn best(gpu: &Found, built: &[&'static str]) -> Result<&'static str, (String, String)> {
    let Found { name, architecture, .. } = gpu;
    let lacking = |wanted: &str| {
        let held = if built.is_empty() { "no GPU code".to_owned() } else { built.join(", ") };
        let cause = format!("{name} is {architecture}, a target that this build lacks (it has {held})");
        (cause, format!("Build any3d with {wanted} in ANY3D_TARGETS, or without that variable"))
    };
    let unsupported = |supported: &str| {
        (
            format!("{name} is {architecture}, which any3d does not support"),
            format!("Use {supported}, or the cpu device"),
        )
    };
    let has = |wanted: &str| built.iter().copied().find(|target| *target == wanted);

    if let Some(capability) = compute_capability(architecture) {
        if capability < 70 {
            return Err(unsupported("a GPU of compute capability 7.0 or later"));
        }
        let runnable = built
            .iter()
            .copied()
            .filter(|target| compute_capability(target).is_some_and(|ptx| ptx <= capability));
        return runnable.max_by_key(|target| compute_capability(target)).ok_or_else(|| lacking("sm_70"));
    }
    if let Some(exact) = has(architecture) {
        return Ok(exact);
    }
    let Some(generic) = generic_target(architecture) else {
        return Err(match architecture.as_str() {
            "gfx90a" | "gfx942" | "gfx950" => lacking(architecture),
            _ => unsupported("a Radeon from RDNA 2 on, an Instinct from MI200 on"),
        });
    };
    match has(generic) {
        Some(generic) if gpu.loads_generic_targets => Ok(generic),
        Some(_) => Err((
            format!("{name} is {architecture}, whose code ({generic}) needs a newer HIP runtime"),
            format!("Install ROCm 6.4 or later, or build any3d with ANY3D_TARGETS={architecture}"),
        )),
        None => Err(lacking(generic)),
    }
}

fn compute_capability(architecture: &str) -> Option<u32> {
    architecture.strip_prefix("sm_")?.parse().ok()
}

fn generic_target(architecture: &str) -> Option<&'static str> {
    match architecture.get(..6).filter(|_| architecture.len() == 7)? {
        "gfx103" => Some("gfx10-3-generic"),
        "gfx110" | "gfx115" => Some("gfx11-generic"),
        "gfx120" => Some("gfx12-generic"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUILT: [&str; 5] = ["sm_70", "sm_80", "gfx942", "gfx1100", "gfx11-generic"];

    fn pick(architecture: &str, loads_generic_targets: bool) -> Result<&'static str, String> {
        let (name, architecture, driver) = ("Card".into(), architecture.into(), String::new());
        let gpu =
            Found { name, architecture, driver, memory_bytes: 0, integrated: false, loads_generic_targets };
        best(&gpu, &BUILT).map_err(|(cause, cure)| format!("{cause}. {cure}"))
    }

    #[test]
    fn nvidia_takes_the_newest_ptx_that_it_can_run() {
        assert_eq!(pick("sm_75", false), Ok("sm_70"));
        assert_eq!(pick("sm_120", false), Ok("sm_80"));
        assert!(pick("sm_61", false).unwrap_err().contains("7.0 or later"));
    }

    #[test]
    fn amd_takes_its_own_code_and_then_its_familys() {
        assert_eq!(pick("gfx1100", true), Ok("gfx1100"));
        assert_eq!(pick("gfx1151", true), Ok("gfx11-generic"));
        assert!(
            pick("gfx1151", false)
                .unwrap_err()
                .contains("ROCm 6.4 or later, or build any3d with ANY3D_TARGETS=gfx1151")
        );
        assert!(pick("gfx1201", true).unwrap_err().contains("with gfx12-generic in ANY3D_TARGETS"));
        assert!(pick("gfx90a", true).unwrap_err().contains("a target that this build lacks"));
        assert!(pick("gfx90c", true).unwrap_err().contains("does not support"));
    }
}
