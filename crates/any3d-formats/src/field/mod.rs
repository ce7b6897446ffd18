//! Scalar fields of every kind: regular, sparse, unstructured, and in blocks at several levels.

mod amr;
mod cells;
mod nanovdb;
mod sparse;
mod unstructured;

use std::path::Path;

pub use amr::{AmrGrid, AmrGridBlock};
pub use cells::{CellMesh, CellMeshValues};
pub use sparse::{SparseBrick, SparseClass, SparseGrid, SparseTile};

use crate::error::{bail, error, quoted};
use crate::io::{Input, has_suffix};
use crate::volume::{structured_points, vti};
use crate::vtk::Wanted;
use crate::vtk::legacy::Dataset;
use crate::{Result, Volume, read_volume};

/// The scalar field in a file.
#[derive(Clone, Debug, PartialEq)]
pub enum FieldFile {
    /// Samples on a regular grid.
    Regular(Volume),
    /// Bricks and tiles on a background.
    Sparse(SparseGrid),
    /// A mesh of solid cells.
    Unstructured(CellMesh),
    /// Blocks at several levels of refinement.
    Amr(AmrGrid),
}

/// A format that [`read_field`] reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FieldFormat {
    /// `.nii`, `.hdr` and `.img`, each also with `.gz`.
    Nifti,
    /// `.nrrd` and `.nhdr`.
    Nrrd,
    /// `.npy`.
    Npy,
    /// `.raw`, which needs [`read_raw_volume`](crate::read_raw_volume).
    Raw,
    /// `.vti`.
    Vti,
    /// `.vtk`: structured points or an unstructured grid.
    LegacyVtk,
    /// `.vtu`.
    Vtu,
    /// `.vthb`, `.vth`, and the `.vtm` that early versions of VTK gave to AMR.
    VtkAmr,
    /// `.nvdb`.
    NanoVdb,
}

impl FieldFormat {
    const SUFFIXES: [(Self, &[&str]); 9] = [
        (Self::Nifti, &[".nii", ".nii.gz", ".hdr", ".hdr.gz", ".img", ".img.gz"]),
        (Self::Nrrd, &[".nrrd", ".nhdr"]),
        (Self::Npy, &[".npy"]),
        (Self::Raw, &[".raw"]),
        (Self::Vti, &[".vti"]),
        (Self::LegacyVtk, &[".vtk"]),
        (Self::Vtu, &[".vtu"]),
        (Self::VtkAmr, &[".vthb", ".vth", ".vtm"]),
        (Self::NanoVdb, &[".nvdb"]),
    ];

    /// The format that the file's extension names, in any case.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let found = Self::SUFFIXES.iter().find(|row| row.1.iter().any(|suffix| has_suffix(path, suffix)));
        found.map(|row| row.0).ok_or_else(|| {
            let known = Self::SUFFIXES.map(|row| row.1.join(", ")).join(", ");
            error!(UnknownFormat, "the name does not end in one of {known}").in_file(path)
        })
    }
}

/// Reads a scalar field in the [format](FieldFormat) that the file's extension names.
///
/// Of a VTK file's arrays with one component it takes the active point scalars, else the first point array,
/// else the active or first cell array. Of a NanoVDB file it takes the first grid of floats.
pub fn read_field(path: impl AsRef<Path>) -> Result<FieldFile> {
    read(path.as_ref(), None).map_err(|error| error.in_file(path))
}

/// As [`read_field`], but takes the VTK array or the NanoVDB grid of this name.
pub fn read_named_field(path: impl AsRef<Path>, name: &str) -> Result<FieldFile> {
    read(path.as_ref(), Some(name)).map_err(|error| error.in_file(path))
}

fn read(path: &Path, name: Option<&str>) -> Result<FieldFile> {
    let (input, wanted) = (Input::open(path)?, Wanted { name, cells_only: false });
    Ok(match FieldFormat::from_path(path)? {
        FieldFormat::Nifti | FieldFormat::Nrrd | FieldFormat::Npy | FieldFormat::Raw => match name {
            None => FieldFile::Regular(read_volume(path)?),
            Some(name) => bail!(Unsupported, "this format names no arrays, so it has no {}", quoted(name)),
        },
        FieldFormat::Vti => FieldFile::Regular(vti::read(input, wanted)?.0),
        FieldFormat::LegacyVtk => match Dataset::scan(input)? {
            dataset if dataset.kind == structured_points::KIND => {
                FieldFile::Regular(structured_points::read(dataset, wanted)?)
            }
            dataset => FieldFile::Unstructured(unstructured::read_legacy(dataset, wanted)?),
        },
        FieldFormat::Vtu => FieldFile::Unstructured(unstructured::read_xml(input, wanted)?),
        FieldFormat::VtkAmr => FieldFile::Amr(amr::read(input, path, name)?),
        FieldFormat::NanoVdb => FieldFile::Sparse(nanovdb::read(input, name)?),
    })
}
