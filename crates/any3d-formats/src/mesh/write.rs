//! Picks a mesh's writer by the file's name.

use std::path::Path;

use super::glb::{self, Extras};
use super::{Mesh, stl};
use crate::error::error;
use crate::geometry::obj::Obj;
use crate::geometry::ply;
use crate::geometry::table::{Column, Table};
use crate::io::{has_suffix, write_unsynced};
use crate::{GeometryEncoding, Result};

/// A file format for meshes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MeshFormat {
    /// Binary little-endian PLY.
    Ply,
    /// Wavefront OBJ.
    Obj,
    /// Binary STL, which keeps neither shared vertices nor their normals.
    Stl,
    /// Binary glTF 2.0, of less than 4 GiB.
    Glb,
}

impl MeshFormat {
    /// The format that a file's extension names, in any case. The file need not exist.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let formats = [(".ply", Self::Ply), (".obj", Self::Obj), (".stl", Self::Stl), (".glb", Self::Glb)];
        let found =
            formats.into_iter().find_map(|(suffix, format)| has_suffix(path, suffix).then_some(format));
        found.ok_or_else(|| {
            error!(UnknownFormat, "the name does not end in .ply, .obj, .stl or .glb").in_file(path)
        })
    }
}

/// Writes a mesh in the format that the file's extension names. The same mesh gives the same bytes.
///
/// The file appears complete or not at all, and an existing one survives any failure. An index out of
/// range, a vertex that is not finite and a mesh too large for the format are errors.
pub fn write_mesh(path: impl AsRef<Path>, mesh: &Mesh) -> Result<()> {
    let path = path.as_ref();
    write(path, mesh, MeshFormat::from_path(path)?).map_err(|error| error.in_file(path))
}

fn write(path: &Path, mesh: &Mesh, format: MeshFormat) -> Result<()> {
    match format {
        MeshFormat::Ply | MeshFormat::Obj => {}
        MeshFormat::Stl => stl::check_size(mesh)?,
        MeshFormat::Glb => glb::check_size(mesh, &Extras::default())?,
    }
    mesh.validate()?;
    write_unsynced(path, |out| match format {
        MeshFormat::Ply => {
            ply::write(out, vertex_table(mesh), Some(&mesh.faces), &[], GeometryEncoding::Binary)
        }
        MeshFormat::Obj => Obj::of_mesh(mesh).write(out),
        MeshFormat::Stl => stl::write(out, mesh),
        MeshFormat::Glb => glb::write(out, mesh, &Extras::default()),
    })
}

fn vertex_table(mesh: &Mesh) -> Table<'_> {
    let mut columns = vec![Column::floats(["x", "y", "z"], &mesh.vertices)];
    columns.extend(mesh.normals.as_ref().map(|normals| Column::floats(["nx", "ny", "nz"], normals)));
    Table { rows: mesh.vertices.len(), columns }
}
