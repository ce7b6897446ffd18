//! What the operating system says about GPUs, without asking their drivers.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::Backend;

pub(super) struct Machine {
    /// The folder that holds `dev` and `sys`.
    pub root: PathBuf,
    /// Windows' folder of system libraries, if this is Windows.
    pub system32: Option<PathBuf>,
    pub variables: BTreeMap<String, String>,
}

impl Machine {
    pub fn this() -> Self {
        let text = |value: std::ffi::OsString| value.to_string_lossy().into_owned();
        Self {
            root: "/".into(),
            system32: env::var_os("SystemRoot")
                .filter(|_| cfg!(windows))
                .map(|root| Path::new(&root).join("System32")),
            variables: env::vars_os().map(|(name, value)| (text(name), text(value))).collect(),
        }
    }

    /// The file through which the vendor's kernel driver is reached.
    pub fn control_file(backend: Backend) -> &'static str {
        if backend == Backend::Cuda { "/dev/nvidiactl" } else { "/dev/kfd" }
    }

    pub fn has_kernel_driver(&self, backend: Backend) -> bool {
        // Windows has no such file, but each vendor's display driver brings a library to manage it.
        let library = if backend == Backend::Cuda { "nvapi64.dll" } else { "atiadlxx.dll" };
        let file = self.system32.as_ref().map(|folder| folder.join(library));
        file.unwrap_or_else(|| self.path(Self::control_file(backend))).exists()
    }

    pub fn has_gpu(&self, backend: Backend) -> bool {
        let vendor = if backend == Backend::Cuda { "0x10de" } else { "0x1002" };
        let is_gpu = |device: &PathBuf| {
            let starts =
                |file, start| fs::read_to_string(device.join(file)).is_ok_and(|text| text.starts_with(start));
            // Display controllers, and the processing accelerators that Instinct cards are.
            starts("vendor", vendor) && (starts("class", "0x03") || starts("class", "0x12"))
        };
        self.has_kernel_driver(backend) || self.list("/sys/bus/pci/devices").iter().any(is_gpu)
    }

    /// A device file of the vendor's that this process may not open.
    pub fn forbidden_file(&self, backend: Backend) -> Option<String> {
        let is_forbidden = |path: &Path| {
            let opened = fs::OpenOptions::new().read(true).write(true).open(path);
            opened.is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
        };
        let control = Self::control_file(backend);
        if is_forbidden(&self.path(control)) {
            return Some(control.to_owned());
        }
        let mut render_nodes = self.list("/dev/dri");
        render_nodes.retain(|path| {
            path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("renderD"))
        });
        let needed = backend == Backend::Hip && self.has_kernel_driver(backend) && !render_nodes.is_empty();
        (needed && render_nodes.iter().all(|path| is_forbidden(path))).then(|| "/dev/dri/renderD*".to_owned())
    }

    /// The variables that are set to choose among the vendor's GPUs, as `NAME="value"`.
    pub fn masks(&self, backend: Backend) -> Vec<String> {
        let names: &[&str] = match backend {
            Backend::Cuda => &["CUDA_VISIBLE_DEVICES"],
            _ => {
                &["ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"]
            }
        };
        names.iter().filter_map(|&name| Some(format!("{name}={:?}", self.variables.get(name)?))).collect()
    }

    fn path(&self, absolute: &str) -> PathBuf {
        self.root.join(absolute.trim_start_matches('/'))
    }

    fn list(&self, folder: &str) -> Vec<PathBuf> {
        fs::read_dir(self.path(folder)).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
    }
}
