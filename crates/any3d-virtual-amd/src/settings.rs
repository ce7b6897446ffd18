//! The virtual machine that the environment asks for.

use std::env;
use std::path::PathBuf;
use std::sync::LazyLock;

use crate::fail;

pub static SETTINGS: LazyLock<Settings> = LazyLock::new(Settings::from_environment);

const FIRST_GPU_ID: u32 = 1000;
const FIRST_RENDER_MINOR: usize = 128;

pub struct Settings {
    pub gpus: Vec<Gpu>,
    /// Of each GPU.
    pub memory_bytes: u64,
    /// Where the files of `/dev` and `/sys` go.
    pub folder: PathBuf,
    /// The start of the paths that the process may not open.
    pub forbidden: Option<String>,
    pub launch_log: Option<PathBuf>,
    pub seed: u64,
}

pub struct Gpu {
    pub index: usize,
    pub target: String,
    /// The target as the driver spells it: 110001 for gfx1101.
    pub version: u32,
    pub integrated: bool,
}

impl Settings {
    fn from_environment() -> Self {
        let text =
            |name: &str| env::var(format!("ANY3D_VIRTUAL_AMD_{name}")).ok().filter(|text| !text.is_empty());
        let required =
            |name| text(name).unwrap_or_else(|| fail("start the process with scripts/on-virtual-amd"));
        let number = |name, default: u32| {
            let parsed = text(name).map_or(Ok(default), |text| text.parse());
            u64::from(
                parsed.unwrap_or_else(|_| fail(format!("ANY3D_VIRTUAL_AMD_{name} is not a whole number"))),
            )
        };
        let gpu = |(index, name)| {
            Gpu::parse(index, name).unwrap_or_else(|| {
                fail(format!("{name:?} is not a target such as gfx1100 or gfx90c:integrated"))
            })
        };
        Self {
            gpus: required("TARGETS").split(',').enumerate().map(gpu).collect(),
            memory_bytes: number("MEMORY_MIB", 4096) << 20,
            folder: required("FOLDER").into(),
            forbidden: text("FORBID"),
            launch_log: text("LOG").map(PathBuf::from),
            seed: number("SEED", 0),
        }
    }

    pub fn gpu_with_id(&self, id: u32) -> Option<&Gpu> {
        self.gpus.iter().find(|gpu| gpu.id() == id)
    }
}

impl Gpu {
    fn parse(index: usize, name: &str) -> Option<Self> {
        let target = name.strip_suffix(":integrated").unwrap_or(name);
        let digits = target.strip_prefix("gfx").filter(|digits| digits.len() <= 4)?;
        let (major, rest) = digits.split_at_checked(digits.len().checked_sub(2)?)?;
        let (major, rest) = (major.parse::<u32>().ok()?, u32::from_str_radix(rest, 16).ok()?);
        let version = major * 10_000 + rest / 16 * 100 + rest % 16;
        Some(Self { index, target: target.to_owned(), version, integrated: target != name })
    }

    /// The driver's name for it.
    pub fn id(&self) -> u32 {
        FIRST_GPU_ID + self.index as u32
    }

    pub fn render_minor(&self) -> usize {
        FIRST_RENDER_MINOR + self.index
    }

    pub fn has_waves_of_64(&self) -> bool {
        self.version < 100_000
    }
}
