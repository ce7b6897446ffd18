//! Reads whatever a path holds, for the commands that take any kind of file.

use std::path::Path;

use crate::formats::{self, Capture, Error, ErrorKind, Result, SplatCloud, SplatFormat, Volume};

pub(super) enum Content {
    Splats(SplatCloud, SplatFormat),
    Volume(Volume),
    Capture(Capture),
}

impl Content {
    /// Takes the first reader that knows the name.
    pub fn read(path: &Path) -> Result<Self> {
        let splats: fn(&Path) -> Result<Self> =
            |path| Ok(Self::Splats(formats::read_splats(path)?, SplatFormat::for_reading(path)?));
        let volume = |path: &Path| formats::read_volume(path).map(Self::Volume);
        let capture = |path: &Path| read_capture(path).map(Self::Capture);
        let readers: &[fn(&Path) -> Result<Self>] =
            if path.is_dir() { &[splats, capture] } else { &[splats, volume, capture] };
        let is_known =
            |found: &Result<Self>| !matches!(found, Err(error) if error.kind() == ErrorKind::UnknownFormat);
        readers.iter().map(|read| read(path)).find(is_known).unwrap_or_else(|| {
            let message = if path.is_dir() {
                "this folder has no COLMAP model, no transforms.json and no meta.json of a SOG scene"
            } else {
                "the name is not that of splats (.ply, .splat, .spz, .sog), a volume (.nii, .nrrd, .npy, .vti) \
                 or a capture (its folder, or transforms.json)"
            };
            Err(Error::new(ErrorKind::UnknownFormat, message).in_file(path))
        })
    }

    /// The error of a command that has no use for this content.
    pub fn refusal(&self, path: &Path, command: &str) -> Error {
        let found = match self {
            Self::Splats(..) => "splats",
            Self::Volume(_) => "a volume",
            Self::Capture(_) => "a capture",
        };
        let message = format!("this holds {found}, which `any3d {command}` does not take");
        Error::new(ErrorKind::Unsupported, message).in_file(path)
    }
}

/// Reads a capture, and shows its warnings.
pub(super) fn read_capture(path: &Path) -> Result<Capture> {
    let capture = formats::read_capture(path)?;
    capture.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    Ok(capture)
}
