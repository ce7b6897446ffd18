//! Picks the reader or writer of a cloud or mesh by the file's name.

use std::path::Path;

use super::GeometryFormat::{self, *};
use super::table::{Style, Table};
use super::{Geometry, GeometryEncoding, GeometryWriteOptions, glb, las, obj, pcd, ply, stl, text};
use crate::error::{bail, error};
use crate::io::{Input, write_unsynced};
use crate::{Mesh, Result, write_mesh};

/// Reads a cloud, mesh or line set in the format that the file's extension names.
///
/// Vertices keep their order and count, also those that are not finite. Polygons become triangles.
pub fn read_geometry(path: impl AsRef<Path>) -> Result<Geometry> {
    let path = path.as_ref();
    let geometry = match GeometryFormat::from_path(path)? {
        Ply => ply::read(path),
        Pcd => Input::open(path).and_then(pcd::read),
        Obj => Input::open(path).and_then(obj::read),
        Stl => Input::open(path).and_then(stl::read),
        Las | Laz => Input::open(path).and_then(las::read),
        Glb => Err(error!(Unsupported, "GLB is only written; export the mesh as PLY, OBJ or STL")),
        format @ (Xyz | Xyzn | Xyzrgb | Pts | Txt | Csv | Tsv) => {
            Input::open(path).and_then(|input| text::read(input, format))
        }
    };
    geometry.map_err(|error| error.in_file(path))
}

/// Writes a cloud, mesh or line set in the format that the file's extension names. The same geometry gives the
/// same bytes.
///
/// The file appears complete or not at all, and an existing one survives any failure.
/// [`GeometryFormat::losses`] says what the format does not keep.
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
        let known = Vec::from_iter(format.encodings().iter().map(ToString::to_string)).join(" or ");
        bail!(Unsupported, ".{format} is written as {known}, not as {encoding}");
    }
    geometry.validate()?;
    let Geometry { positions, faces, lines, .. } = geometry;
    match format {
        Ply => {
            let (table, faces) =
                (Table::of(geometry, Style::Ply)?, (!faces.is_empty()).then_some(&faces[..]));
            write_unsynced(path, |out| ply::write(out, table, faces, lines, encoding))
        }
        Pcd => pcd::write(path, geometry, encoding),
        Obj => write_unsynced(path, |out| obj::Obj::of_geometry(geometry).write(out)),
        Stl if faces.is_empty() && !geometry.is_empty() => {
            bail!(Invalid, "STL holds only triangles, and there are none; write .ply")
        }
        Stl if encoding == GeometryEncoding::Ascii => {
            write_unsynced(path, |out| stl::write_text(out, geometry))
        }
        Stl => write_mesh(path, &Mesh::new(positions.to_f32().into_owned(), faces.clone())),
        Glb => glb::write(path, geometry),
        Las | Laz => las::write(path, geometry, format == Laz),
        Xyz | Xyzn | Xyzrgb | Pts | Txt | Csv | Tsv => text::write(path, geometry, format),
    }
}
