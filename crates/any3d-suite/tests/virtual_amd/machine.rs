//! Runs programs on a virtual machine, and reads what they did.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

/// The targets on which the whole suite runs: one of each instruction set.
pub const MAIN_TARGETS: [&str; 3] = ["gfx942", "gfx1100", "gfx1201"];

/// What would choose a GPU behind a test's back.
const INHERITED_CHOICES: [&str; 4] =
    ["ANY3D_DEVICE", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "HSA_OVERRIDE_GFX_VERSION"];

/// Virtual GPUs, and a folder in which programs run.
pub struct Machine {
    targets: &'static str,
    variables: Vec<(&'static str, &'static str)>,
    folder: TempDir,
}

/// How a program ended.
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A program that `cargo test` builds.
pub fn built(name: &str) -> PathBuf {
    env::current_exe().unwrap().ancestors().nth(2).unwrap().join(name)
}

/// The program of the tests in `tests/device`.
pub fn device_suite() -> PathBuf {
    env::var_os("ANY3D_DEVICE_SUITE").expect("run these tests with scripts/test-virtual-amd").into()
}

impl Machine {
    pub fn new(targets: &'static str) -> Self {
        Self { targets, variables: Vec::new(), folder: TempDir::new().unwrap() }
    }

    pub fn with(mut self, variable: &'static str, value: &'static str) -> Self {
        self.variables.push((variable, value));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn run(&self, program: &Path, arguments: &str) -> Run {
        let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/on-virtual-amd"));
        command.arg(self.targets).arg(program).args(arguments.split_whitespace()).current_dir(&self.folder);
        for variable in INHERITED_CHOICES {
            command.env_remove(variable);
        }
        // The first hides real NVIDIA GPUs. HIP would obey it too, but for the second.
        let numbers = Vec::from_iter((0..self.targets.split(',').count()).map(|number| number.to_string()));
        command.env("CUDA_VISIBLE_DEVICES", "-1").env("HIP_VISIBLE_DEVICES", numbers.join(","));
        command.env("ANY3D_VIRTUAL_AMD_LOG", self.path("launches"));
        let output = command.envs(self.variables.iter().copied()).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|text| String::from_utf8_lossy(&text).into());
        Run { status: output.status.code(), stdout, stderr }
    }

    pub fn any3d(&self, arguments: &str) -> Run {
        self.run(&built("any3d"), arguments)
    }

    /// The kernels that have run to their end on a target.
    pub fn launched_on(&self, target: &str) -> BTreeSet<String> {
        let log = fs::read_to_string(self.path("launches")).unwrap_or_default();
        log.lines()
            .filter_map(|line| Some(line.strip_prefix(target)?.strip_prefix(' ')?.to_owned()))
            .collect()
    }
}

impl Run {
    /// Checks the exit status, and that the program printed all these words.
    #[track_caller]
    pub fn expect(self, status: i32, words: &[&str]) -> Self {
        let text = format!("{}{}", self.stdout, self.stderr);
        assert!(
            self.status == Some(status) && words.iter().all(|word| text.contains(word)),
            "expected status {status} and {words:?}, but got {:?} and:\n{text}",
            self.status
        );
        self
    }
}
