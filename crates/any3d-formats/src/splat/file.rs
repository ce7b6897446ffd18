//! Picks a splat file's reader or writer by its name.

use std::path::Path;

use super::{SplatCloud, ply};
use crate::Result;
use crate::error::error;
use crate::io::{has_suffix, write_atomically};
use crate::ply::Ply;

/// A file format for splats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SplatFormat {
    /// The PLY layout of the original 3DGS code, which loses nothing.
    Ply,
}

impl SplatFormat {
    /// The format that a file's extension names, in any case. The file need not exist.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let found = has_suffix(path, ".ply").then_some(Self::Ply);
        found.ok_or_else(|| error!(UnknownFormat, "the name does not end in .ply").in_file(path))
    }
}

/// Reads splats in the format that the file's extension names.
pub fn read_splats(path: impl AsRef<Path>) -> Result<SplatCloud> {
    let path = path.as_ref();
    SplatFormat::from_path(path)?;
    Ply::open(path).and_then(ply::read).map_err(|error| error.in_file(path))
}

/// Writes splats in the format that the file's extension names. The file appears complete or not at all.
pub fn write_splats(path: impl AsRef<Path>, cloud: &SplatCloud) -> Result<()> {
    let path = path.as_ref();
    SplatFormat::from_path(path)?;
    let written = cloud.validate().and_then(|()| write_atomically(path, |out| ply::write(out, cloud)));
    written.map_err(|error| error.in_file(path))
}
