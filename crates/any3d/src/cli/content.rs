//! Reads whatever a path holds, for the commands that take any kind of file.

use std::path::Path;

use crate::formats::{
    self, Capture, Error, ErrorKind, Geometry, GeometryFormat, Result, SplatCloud, SplatFormat, Volume,
};

pub(super) enum Content {
    Splats(SplatCloud, SplatFormat),
    Geometry(Geometry, GeometryFormat),
    Volume(Volume),
    Capture(Capture),
}

impl Content {
    /// Takes the first reader that knows the name.
    pub fn read(path: &Path) -> Result<Self> {
        let volume = |path: &Path| formats::read_volume(path).map(Self::Volume);
        let capture = |path: &Path| read_capture(path).map(Self::Capture);
        let readers: &[fn(&Path) -> Result<Self>] = if path.is_dir() {
            &[Self::read_splats, capture]
        } else {
            &[Self::read_splats, Self::read_geometry, volume, capture]
        };
        let is_known =
            |found: &Result<Self>| !matches!(found, Err(error) if error.kind() == ErrorKind::UnknownFormat);
        readers.iter().map(|read| read(path)).find(is_known).unwrap_or_else(|| {
            let message = if path.is_dir() {
                "this folder has no COLMAP model, no transforms.json and no meta.json of a SOG scene"
            } else {
                "the name is not that of splats (.ply, .splat, .spz, .sog), a cloud or mesh (.ply, .pcd, .obj, \
                 .stl, .las, .laz, .xyz, .pts, .csv, .txt), a volume (.nii, .nrrd, .npy, .vti, .vtk) \
                 or a capture (its folder, or transforms.json)"
            };
            Err(Error::new(ErrorKind::UnknownFormat, message).in_file(path))
        })
    }

    /// A PLY file holds splats or geometry, by its content.
    fn read_splats(path: &Path) -> Result<Self> {
        match formats::read_splats(path) {
            Err(error)
                if error.kind() == ErrorKind::Mislabelled && GeometryFormat::from_path(path).is_ok() =>
            {
                Self::read_geometry(path)
            }
            cloud => Ok(Self::Splats(cloud?, SplatFormat::for_reading(path)?)),
        }
    }

    fn read_geometry(path: &Path) -> Result<Self> {
        Ok(Self::Geometry(formats::read_geometry(path)?, GeometryFormat::from_path(path)?))
    }

    /// What it is, as a phrase.
    pub fn description(&self) -> &'static str {
        match self {
            Self::Splats(..) => "splats",
            Self::Geometry(geometry, _) if !geometry.faces.is_empty() => "a mesh",
            Self::Geometry(geometry, _) if !geometry.lines.is_empty() => "a line set",
            Self::Geometry(..) => "a point cloud",
            Self::Volume(_) => "a volume",
            Self::Capture(_) => "a capture",
        }
    }

    /// The error of a command that has no use for this content.
    pub fn refusal(&self, path: &Path, command: &str) -> Error {
        let found = self.description();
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
