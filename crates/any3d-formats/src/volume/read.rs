//! Picks a volume's reader by the file's name.

use std::io::BufRead;
use std::path::Path;

use super::{Volume, nifti, npy, nrrd, structured_points, vti};
use crate::Result;
use crate::error::bail;
use crate::io::{Input, Signature, has_suffix};
use crate::vtk::Wanted;
use crate::vtk::legacy::Dataset;

/// Reads a volume in the format that the file's extension names, in any case.
///
/// | Format | Extensions |
/// |---|---|
/// | NIfTI-1 and -2 | `.nii`, or either half of a `.hdr` and `.img` pair; each also with `.gz` |
/// | NRRD | `.nrrd`, `.nhdr` |
/// | NumPy | `.npy` |
/// | VTK image data | `.vti`, or `.vtk` with structured points |
///
/// A `.raw` file gives [`ErrorKind::RawLayoutNeeded`](crate::ErrorKind::RawLayoutNeeded).
pub fn read_volume(path: impl AsRef<Path>) -> Result<Volume> {
    let path = path.as_ref();
    read_by_name(path).map_err(|error| error.in_file(path))
}

fn read_by_name(path: &Path) -> Result<Volume> {
    let mut input = Input::open(path)?;
    let named = |suffixes: &[&str]| suffixes.iter().any(|suffix| has_suffix(path, suffix));
    if named(&[".nii", ".nii.gz", ".hdr", ".hdr.gz"]) {
        nifti::read(input, path)
    } else if named(&[".img", ".img.gz"]) {
        nifti::read_from_image(path)
    } else if named(&[".nrrd", ".nhdr"]) {
        nrrd::read(input, path)
    } else if named(&[".npy"]) {
        npy::read(input)
    } else if named(&[".vti"]) {
        vti::read(input, Wanted::default()).map(|(volume, _)| volume)
    } else if named(&[".vtk"]) {
        structured_points::read(Dataset::scan(input)?, Wanted::default())
    } else if named(&[".raw"]) {
        bail!(RawLayoutNeeded, "a raw volume has no header, so its size and sample type must be given")
    } else {
        bail!(
            UnknownFormat,
            "the name does not end in .nii, .nii.gz, .hdr, .img, .nrrd, .nhdr, .npy, .vti, .vtk or .raw{}",
            Signature::hint(input.fill_buf()?)
        )
    }
}
