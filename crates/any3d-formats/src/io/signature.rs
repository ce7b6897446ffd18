//! Recognises a file by its first bytes, to say what a mislabelled one really is.

use crate::Result;
use crate::error::bail;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Signature {
    Gzip,
    Nifti,
    Nrrd,
    Npy,
    Xml,
    Ply,
    Pcd,
    Las,
    Spz,
    Zip,
    Vtk,
    NanoVdb,
    /// Something that is not read, and its description.
    Other(&'static str),
}

const PREFIXES: &[(&[u8], Signature)] = &[
    (b"\x1f\x8b", Signature::Gzip),
    // NIfTI opens with the size of its header, in either byte order.
    (&348u32.to_le_bytes(), Signature::Nifti),
    (&348u32.to_be_bytes(), Signature::Nifti),
    (&540u32.to_le_bytes(), Signature::Nifti),
    (&540u32.to_be_bytes(), Signature::Nifti),
    (b"NRRD", Signature::Nrrd),
    (b"\x93NUMPY", Signature::Npy),
    (b"<!DOCTYPE html", Signature::Other("a web page")),
    (b"<!doctype html", Signature::Other("a web page")),
    (b"<html", Signature::Other("a web page")),
    (b"<", Signature::Xml),
    (b"PK\x03\x04", Signature::Zip),
    (b"NGSP", Signature::Spz),
    (b"# vtk DataFile", Signature::Vtk),
    (b"NanoVDB", Signature::NanoVdb),
    (b"BDV\0", Signature::Other("an OpenVDB file (convert it with `nanovdb_convert`)")),
    (b"ObjectType", Signature::Other("a MetaImage file (.mha, .mhd)")),
    (b"\x89HDF", Signature::Other("an HDF5 file")),
    (b"ply", Signature::Ply),
    (b"# .PCD", Signature::Pcd),
    (b"LASF", Signature::Las),
    (b"glTF", Signature::Other("a GLB file")),
    (b"version https://git-lfs", Signature::Other("a Git LFS pointer (run `git lfs pull`)")),
    (b"\xff\xfe", Signature::Other("UTF-16 text (save it as UTF-8)")),
    (b"\xfe\xff", Signature::Other("UTF-16 text (save it as UTF-8)")),
];

impl Signature {
    pub fn of(head: &[u8]) -> Option<Self> {
        let start = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(head).trim_ascii_start();
        let known = PREFIXES.iter().find(|(prefix, _)| start.starts_with(prefix)).map(|&(_, found)| found);
        known.or_else(|| (head.get(128..132) == Some(b"DICM")).then_some(Self::Other("a DICOM file")))
    }

    /// A clause for the end of a message; empty if the content is unknown.
    pub fn hint(head: &[u8]) -> String {
        Self::of(head).map_or(String::new(), |found| format!("; it looks like {}", found.description()))
    }

    /// Fails unless `head` starts a file of this kind, as the file's name promised.
    pub fn check(self, head: &[u8]) -> Result<()> {
        if head.is_empty() {
            bail!(Truncated, "the file is empty");
        }
        if Self::of(head) != Some(self) {
            bail!(
                Mislabelled,
                "the content is not {}, as the name says{}",
                self.description(),
                Self::hint(head)
            );
        }
        Ok(())
    }

    fn description(self) -> &'static str {
        match self {
            Self::Gzip => "a gzip file (.gz)",
            Self::Nifti => "a NIfTI file (.nii, .hdr)",
            Self::Nrrd => "a NRRD file (.nrrd, .nhdr)",
            Self::Npy => "a NumPy array (.npy)",
            Self::Xml => "an XML file (such as .vti or .urdf)",
            Self::Spz => "an SPZ file",
            Self::Zip => "a zip archive (such as .npz or .sog)",
            Self::Vtk => "a legacy VTK file (.vtk)",
            Self::NanoVdb => "a NanoVDB file (.nvdb)",
            Self::Ply => "a PLY file",
            Self::Pcd => "a PCD file",
            Self::Las => "a LAS or LAZ file",
            Self::Other(description) => description,
        }
    }
}
