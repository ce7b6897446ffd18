//! The GPUs that kernels are compiled for.

use crate::Result;

/// The NVIDIA driver compiles PTX for every later card. sm_80 adds a one-instruction wave sum.
const DEFAULTS: [&str; 11] = [
    "sm_70",
    "sm_80",
    "gfx90a",
    "gfx942",
    "gfx950",
    "gfx1100",
    "gfx1101",
    "gfx1201",
    "gfx10-3-generic",
    "gfx11-generic",
    "gfx12-generic",
];

/// Built only when named, for runtimes too old for generic code objects.
const ON_REQUEST: [&str; 13] = [
    "gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036", "gfx1102", "gfx1103",
    "gfx1150", "gfx1151", "gfx1152", "gfx1200",
];

/// A maker of GPUs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    /// Takes PTX.
    Nvidia,
    /// Takes code objects.
    Amd,
}

impl Vendor {
    /// The name of the vendor's target in rustc and LLVM.
    pub fn triple(self) -> &'static str {
        match self {
            Self::Nvidia => "nvptx64-nvidia-cuda",
            Self::Amd => "amdgcn-amd-amdhsa",
        }
    }
}

/// One instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// LLVM's name for it.
    pub name: &'static str,
}

impl Target {
    /// The targets of an ordinary build.
    pub fn defaults() -> Vec<Self> {
        DEFAULTS.map(|name| Self { name }).to_vec()
    }

    /// Reads the value of `ANY3D_TARGETS`.
    pub fn parse_list(list: &str) -> Result<Vec<Self>> {
        if list.trim() == "none" {
            return Ok(Vec::new());
        }
        let known = [&DEFAULTS[..], &ON_REQUEST[..]].concat();
        let wanted: Vec<_> = list.split([',', ';', ' ']).filter(|name| !name.is_empty()).collect();
        match wanted.iter().find(|name| !known.contains(name)) {
            None if !wanted.is_empty() => {
                Ok(known.into_iter().filter(|name| wanted.contains(name)).map(|name| Self { name }).collect())
            }
            unknown => Err(format!(
                "ANY3D_TARGETS names the unknown target {:?}. Choose from {}, or say none.",
                unknown.unwrap_or(&list),
                known.join(", ")
            )
            .into()),
        }
    }

    /// Who makes it.
    pub fn vendor(self) -> Vendor {
        if self.name.starts_with("sm_") { Vendor::Nvidia } else { Vendor::Amd }
    }

    /// The number of lanes in a wave.
    pub fn wave_width(self) -> u32 {
        if self.name.starts_with("gfx9") { 64 } else { 32 }
    }

    pub(crate) fn features(self) -> &'static str {
        match (self.vendor(), self.wave_width()) {
            // PTX 7.8 loads from driver 520 on.
            (Vendor::Nvidia, _) => "+ptx78",
            (Vendor::Amd, 64) => "+wavefrontsize64",
            (Vendor::Amd, _) => "+wavefrontsize32",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Target;

    #[test]
    fn a_list_is_sorted_and_checked() {
        let names: Vec<_> =
            Target::parse_list("gfx1030, sm_70,sm_70").unwrap().iter().map(|t| t.name).collect();
        assert_eq!(names, ["sm_70", "gfx1030"]);
        assert!(Target::parse_list("none").unwrap().is_empty());
        assert!(Target::parse_list("sm_70,gfx9000").unwrap_err().to_string().contains("\"gfx9000\""));
        assert!(Target::parse_list(",").is_err());
    }
}
