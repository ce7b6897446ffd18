//! The targets, and what sets them apart.

use any3d_kernel_build::Target;

use crate::fault::{Result, fail};

/// Targets with one instruction set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    Cdna2,
    Cdna3,
    Rdna3,
    Rdna4,
}

const TARGETS: [(&str, Family); 5] = [
    ("gfx90a", Family::Cdna2),
    ("gfx942", Family::Cdna3),
    ("gfx1100", Family::Rdna3),
    ("gfx1101", Family::Rdna3),
    ("gfx1201", Family::Rdna4),
];

pub(crate) fn find(name: &str) -> Result<(Target, Family)> {
    let Some(&(name, family)) = TARGETS.iter().find(|(known, _)| *known == name) else {
        fail!("cannot interpret {name}: the targets are {}", TARGETS.map(|(name, _)| name).join(", "));
    };
    Ok((Target { name }, family))
}

impl Family {
    pub fn is_cdna(self) -> bool {
        matches!(self, Self::Cdna2 | Self::Cdna3)
    }
}
