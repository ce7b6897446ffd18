//! Picks the reader or writer of a cloud or mesh by the file's name.

use std::fmt;
use std::path::Path;

use super::table::{Style, Table};
use super::{Geometry, ply};
use crate::Result;
use crate::error::{bail, error};
use crate::io::{has_suffix, write_unsynced};

/// A file format for clouds, meshes and line sets. It displays as its extension without the dot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GeometryFormat {
    /// Stanford PLY.
    Ply,
}

/// How a format that has a choice stores its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GeometryEncoding {
    /// Text, with the fewest digits that read back as the same number.
    Ascii,
    /// Little-endian binary.
    Binary,
    /// Big-endian binary, for PLY.
    BigEndian,
    /// Compressed binary, for PCD and LAZ.
    Compressed,
}

/// The choices of [`write_geometry_with`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GeometryWriteOptions {
    /// `None` takes the first of [`GeometryFormat::encodings`].
    pub encoding: Option<GeometryEncoding>,
}

impl From<GeometryEncoding> for GeometryWriteOptions {
    fn from(encoding: GeometryEncoding) -> Self {
        Self { encoding: Some(encoding) }
    }
}

impl GeometryFormat {
    /// The format that a file's extension names, in any case. The file need not exist.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let found = has_suffix(path, ".ply").then_some(Self::Ply);
        found.ok_or_else(|| error!(UnknownFormat, "the name does not end in .ply").in_file(path))
    }

    /// The encodings in which the format is written, the usual one first.
    pub fn encodings(self) -> &'static [GeometryEncoding] {
        &[GeometryEncoding::Binary, GeometryEncoding::Ascii, GeometryEncoding::BigEndian]
    }
}

impl fmt::Display for GeometryFormat {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad("ply")
    }
}

/// Reads a cloud, mesh or line set in the format that the file's extension names.
pub fn read_geometry(path: impl AsRef<Path>) -> Result<Geometry> {
    let path = path.as_ref();
    GeometryFormat::from_path(path)?;
    ply::read(path).map_err(|error| error.in_file(path))
}

/// Writes a cloud, mesh or line set in the format that the file's extension names.
pub fn write_geometry(path: impl AsRef<Path>, geometry: &Geometry) -> Result<()> {
    write_geometry_with(path, geometry, &GeometryWriteOptions::default())
}

/// [`write_geometry`] with a choice of encoding.
pub fn write_geometry_with(
    path: impl AsRef<Path>,
    geometry: &Geometry,
    options: &GeometryWriteOptions,
) -> Result<()> {
    let path = path.as_ref();
    write(path, geometry, GeometryFormat::from_path(path)?, options).map_err(|error| error.in_file(path))
}

fn write(
    path: &Path,
    geometry: &Geometry,
    format: GeometryFormat,
    options: &GeometryWriteOptions,
) -> Result<()> {
    let encoding = options.encoding.unwrap_or(format.encodings()[0]);
    if !format.encodings().contains(&encoding) {
        bail!(Unsupported, ".{format} has no encoding {encoding:?}");
    }
    geometry.validate()?;
    let table = Table::of(geometry, Style::Ply)?;
    let faces = (!geometry.faces.is_empty()).then_some(&geometry.faces[..]);
    write_unsynced(path, |out| ply::write(out, table, faces, &geometry.lines, encoding))
}
