//! The formats of clouds and meshes, and their encodings.

use std::fmt;
use std::path::Path;

use crate::Result;
use crate::error::error;
use crate::io::has_suffix;

/// A file format for clouds, meshes and line sets. It displays as its extension without the dot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GeometryFormat {
    /// Stanford PLY.
    Ply,
    /// The Point Cloud Library's PCD, which alone keeps an organised cloud's width and height.
    Pcd,
    /// Wavefront OBJ.
    Obj,
    /// STL, which has only triangles.
    Stl,
    /// Binary glTF 2.0. It is only written.
    Glb,
    /// Text that is written as bare positions.
    Xyz,
    /// Text with positions and normals.
    Xyzn,
    /// Text with positions and colours.
    Xyzrgb,
    /// Leica's text, with a count, then positions, intensities and colours.
    Pts,
    /// `.txt` or `.asc`: text that is written with spaces, under a comment that names the columns.
    Txt,
    /// Text that is written with commas, under a header.
    Csv,
    /// Text that is written with tabs, under a header.
    Tsv,
    /// ASPRS LAS. Versions 1.0 to 1.4 are read, and 1.4 is written.
    Las,
    /// Compressed LAS.
    Laz,
}

const EXTENSIONS: [(&str, GeometryFormat); 15] = {
    use GeometryFormat::*;
    [
        (".ply", Ply),
        (".pcd", Pcd),
        (".obj", Obj),
        (".stl", Stl),
        (".glb", Glb),
        (".xyz", Xyz),
        (".xyzn", Xyzn),
        (".xyzrgb", Xyzrgb),
        (".pts", Pts),
        (".txt", Txt),
        (".asc", Txt),
        (".csv", Csv),
        (".tsv", Tsv),
        (".las", Las),
        (".laz", Laz),
    ]
};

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
        let found =
            EXTENSIONS.into_iter().find_map(|(suffix, format)| has_suffix(path, suffix).then_some(format));
        found.ok_or_else(|| {
            let known = EXTENSIONS.map(|(suffix, _)| suffix).join(", ");
            error!(UnknownFormat, "the name does not end in one of {known}").in_file(path)
        })
    }

    /// The encodings in which the format is written, the usual one first.
    pub fn encodings(self) -> &'static [GeometryEncoding] {
        use GeometryEncoding::*;
        match self {
            Self::Ply => &[Binary, Ascii, BigEndian],
            Self::Pcd => &[Binary, Ascii, Compressed],
            Self::Stl => &[Binary, Ascii],
            Self::Glb | Self::Las => &[Binary],
            Self::Laz => &[Compressed],
            Self::Obj
            | Self::Xyz
            | Self::Xyzn
            | Self::Xyzrgb
            | Self::Pts
            | Self::Txt
            | Self::Csv
            | Self::Tsv => &[Ascii],
        }
    }
}

impl fmt::Display for GeometryFormat {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let found = EXTENSIONS.iter().find(|(_, format)| format == self);
        formatter.pad(found.map_or("", |(suffix, _)| &suffix[1..]))
    }
}

impl fmt::Display for GeometryEncoding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Ascii => "ascii",
            Self::Binary => "binary",
            Self::BigEndian => "big-endian",
            Self::Compressed => "compressed",
        })
    }
}
