//! Picks a splat file's reader or writer by its name.

use std::fmt;
use std::path::Path;

use super::{SplatCloud, compressed_ply, dot_splat, ply, sog, spz};
use crate::Result;
use crate::error::error;
use crate::io::{Input, has_suffix, write_atomically};
use crate::ply::Ply;

/// A file format for splats. It displays as its extension without the first dot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SplatFormat {
    /// `.ply` in the layout of the original 3DGS code, which loses nothing.
    Ply,
    /// PlayCanvas's `.compressed.ply`. Writing it reorders the splats.
    CompressedPly,
    /// antimatter15's `.splat`, which has no view-dependent colour.
    Splat,
    /// Niantic's `.spz`. Versions 1 to 4 are read, and version 2 is written.
    Spz,
    /// PlayCanvas's SOG, versions 1 and 2: a `.sog`, a `meta.json` or a folder with one. It is only read.
    Sog,
}

impl SplatFormat {
    /// The format that a file's extension names, in any case. The file need not exist.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let formats = [Self::CompressedPly, Self::Ply, Self::Splat, Self::Spz, Self::Sog];
        let found = formats.into_iter().find(|format| has_suffix(path, &format!(".{format}")));
        found.or(has_suffix(path, sog::META).then_some(Self::Sog)).ok_or_else(|| {
            error!(UnknownFormat, "the name does not end in .ply, .splat, .spz, .sog or meta.json")
                .in_file(path)
        })
    }

    /// The format in which [`read_splats`] reads an existing file or folder. A PLY's header decides, not its name.
    pub fn for_reading(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if path.metadata().map_err(|cause| crate::Error::from(cause).in_file(path))?.is_dir() {
            let found = path.join(sog::META).exists().then_some(Self::Sog);
            return found
                .ok_or_else(|| error!(UnknownFormat, "this is a folder with no meta.json").in_file(path));
        }
        match Self::from_path(path)? {
            Self::Ply | Self::CompressedPly => {
                let header = Ply::open(path).map_err(|error| error.in_file(path))?.header;
                Ok(if compressed_ply::is_compressed(&header) { Self::CompressedPly } else { Self::Ply })
            }
            format => Ok(format),
        }
    }

    /// The format in which [`write_splats`] writes to this path, or its error if there is none.
    pub fn for_writing(path: impl AsRef<Path>) -> Result<Self> {
        const WRITTEN: &str = ".ply, .compressed.ply, .splat or .spz";
        match Self::from_path(&path) {
            Ok(Self::Sog) => Err(error!(Unsupported, "SOG is only read; write {WRITTEN}").in_file(path)),
            Err(_) => Err(error!(UnknownFormat, "the name does not end in {WRITTEN}").in_file(path)),
            format => format,
        }
    }
}

impl fmt::Display for SplatFormat {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Ply => "ply",
            Self::CompressedPly => "compressed.ply",
            Self::Splat => "splat",
            Self::Spz => "spz",
            Self::Sog => "sog",
        })
    }
}

/// Reads splats in any [`SplatFormat`]. Values that are not finite are kept.
///
/// A PLY file with a mesh or plain points gives [`ErrorKind::Mislabelled`](crate::ErrorKind::Mislabelled).
pub fn read_splats(path: impl AsRef<Path>) -> Result<SplatCloud> {
    let path = path.as_ref();
    let cloud = match SplatFormat::for_reading(path)? {
        SplatFormat::Ply => Ply::open(path).and_then(ply::read),
        SplatFormat::CompressedPly => Ply::open(path).and_then(compressed_ply::read),
        SplatFormat::Splat => Input::open(path).and_then(dot_splat::read),
        SplatFormat::Spz => Input::open(path).and_then(spz::read),
        SplatFormat::Sog => sog::read(path),
    };
    cloud.map_err(|error| error.in_file(path))
}

/// Writes splats in the format that the file's extension names. The same cloud gives the same bytes.
///
/// The file appears complete or not at all, and an existing one survives any failure.
/// [`SplatFormat::losses`] says what the format does not keep.
pub fn write_splats(path: impl AsRef<Path>, cloud: &SplatCloud) -> Result<()> {
    let path = path.as_ref();
    let write = match SplatFormat::for_writing(path)? {
        SplatFormat::Ply => ply::write,
        SplatFormat::CompressedPly => compressed_ply::write,
        SplatFormat::Splat => dot_splat::write,
        SplatFormat::Spz => spz::write,
        SplatFormat::Sog => unreachable!("`for_writing` refuses SOG"),
    };
    cloud.validate().map_err(|error| error.in_file(path))?;
    write_atomically(path, |out| write(out, cloud))
}
